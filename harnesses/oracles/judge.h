/* The oracles for wrong results. docs/oracles.md says what each one compares. */
#ifndef RK_HARNESSES_JUDGE_H
#define RK_HARNESSES_JUDGE_H

#include "harnesses/oracles/oracle.h"
#include "harnesses/oracles/transformations.h"

/* Judges an accepted case. `outcome` is what rk_execute gave for rk_transformed(item). The chosen oracles run
 * up to the first that objects, and may call the library again. A wrong result that depends on the poison is
 * "uninitialized", whichever oracle saw it. Deterministic. */
void rk_judge_case(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                   rk_judgement *judgement);

#endif
