/* Between a Case's tolerance, which is two numbers, and a bound for each element. */
#ifndef RK_HARNESSES_ORACLES_CLOSENESS_H
#define RK_HARNESSES_ORACLES_CLOSENESS_H

#include "harnesses/oracles/comparison/compare.h"

/* One that is not set follows from each output's dtype. `relative` is for floats alone. */
rk_arrays rk_bounds_of_closeness(rk_arena *arena, const rk_arrays *expected, rk_closeness closeness);
/* Makes the judgement's `wrong` expect the answer of a claim that is known to be right, and has its `bounds`.
 */
void rk_expect_answer(const rk_trial *trial, const rk_claim *claim);

#endif
