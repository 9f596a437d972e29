/* The kernels' answer to a case, and error bounds built from it. */
#ifndef RK_HARNESSES_REFERENCE_H
#define RK_HARNESSES_REFERENCE_H

#include "harnesses/operator.h"

/* Runs the kernel for `item->op`, within `budget` bytes and steps (0 for the default). */
rk_status rk_reference_run(rk_arena *arena, const rk_case *item, size_t budget, rk_arrays *outputs,
                           rk_message *message);

/* Adds `ulps` x epsilon x (|result| + `floor`) to the bound of every float result. A `floor` of 1 suits a
 * function that libraries compute to an absolute accuracy. */
void rk_tolerate_ulps(rk_tolerance *query, double ulps, double floor);

/* How many of a sum's terms add to its bound. In the worst case each does, but that would excuse any result
 * of a float32 sum of millions. So the allowance stops at 1/32 of the sum, which any method with blocks
 * meets. */
static inline double rk_counted_terms(double terms) {
    return terms < 0x1p18 ? terms : 0x1p18;
}

/* For sums of `terms` products of the inputs, in any order. The operator is run on the inputs' magnitudes,
 * which gives the size of what may cancel; `terms` x epsilon x that is added to the bound. Where that size
 * overflows the dtype the element is not compared. Float attributes are taken by magnitude too. */
void rk_tolerate_sums(rk_tolerance *query, double terms);

#endif
