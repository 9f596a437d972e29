/* How far apart two results of a model are, where no bound on its rounding is at hand. */
#ifndef RK_TRIAGE_MODELS_GAP_H
#define RK_TRIAGE_MODELS_GAP_H

#include "case/case.h"

typedef struct rk_gap {
    /* More than rounding is likely to explain: another shape, dtype or integer, a value that is finite on one
     * side only, or a float that is off by over 0.1% of its output's greatest value; 2% for 16 bits. */
    bool matters;
    bool is_of_form; /* the shape or the dtype */
    double share;    /* the greatest difference between floats, over their output's greatest value */
    size_t output;   /* where it matters */
    rk_message text; /* "is 1.5 at element 3, and not 2.5", of `actual` */
} rk_gap;

/* An output that either lacks, or has as RK_NO_DTYPE, is passed over. */
rk_gap rk_gap_between(const rk_arrays *actual, const rk_arrays *other);

#endif
