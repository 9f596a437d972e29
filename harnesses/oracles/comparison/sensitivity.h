/* Bounds for an operator that nothing describes, measured by calling it again with inputs that are moved as
 * rounding might move them. */
#ifndef RK_HARNESSES_ORACLES_SENSITIVITY_H
#define RK_HARNESSES_ORACLES_SENSITIVITY_H

#include "harnesses/oracles/trial.h"

/* Two results that should agree, and the call that is measured to tell how well. */
typedef struct rk_disagreement {
    const rk_case *item;
    const rk_arrays *outputs;           /* of `item`, in any precision */
    const rk_arrays *expected, *actual; /* with the shapes of `outputs` */
} rk_disagreement;

/* Widens `bounds`, which has an array for each of `outputs`, by what rounding in the trial's precision can
 * explain. True if the two results still differ then, and both `item` and the trial repeat. It stops at the
 * first sign that they do not, so results that are close cost no call. */
bool rk_exceeds_rounding(const rk_trial *trial, const rk_disagreement *between, rk_arrays *bounds);
/* The same question with no call: false if the least of those bounds covers the difference. */
bool rk_may_exceed_rounding(const rk_trial *trial, const rk_disagreement *between);

#endif
