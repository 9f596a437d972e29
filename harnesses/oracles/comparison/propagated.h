/* How far a model's results may be from those of its nodes run one at a time, though both are right. */
#ifndef RK_HARNESSES_ORACLES_PROPAGATED_H
#define RK_HARNESSES_ORACLES_PROPAGATED_H

#include "harnesses/oracles/comparison/compare.h"

/* A `bound` for a claim that expects the nodes' results of a graph whose operators are all described. An
 * optimiser may round anywhere else than the nodes do, so the nodes run again with each output moved by its
 * own error bound, and the bound is a multiple of how far the results then move. False where that shows
 * nothing: a value is not finite or has no bound, or a move changes a shape. */
bool rk_bound_propagated(rk_trial *trial, rk_claim *claim, rk_arrays *bounds);

#endif
