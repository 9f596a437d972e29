/* How far a model's results may be from those of its nodes run one at a time, though both are right. */
#ifndef RK_HARNESSES_ORACLES_GRAPHS_PROPAGATED_H
#define RK_HARNESSES_ORACLES_GRAPHS_PROPAGATED_H

#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/survey.h"

/* The graph's results when each node's outputs are moved by their errors before the next node takes them.
 * Each `round` moves them in other directions. False if a node then refuses, or gives another shape. */
bool rk_run_moved(const rk_survey *survey, rk_arena *arena, int round, rk_arrays *results);

/* A `bound` for a claim whose `context` is the survey of its graph: a multiple of how far each element moves
 * in those rounds. It stops as soon as that covers the trial's results. */
bool rk_bound_propagated(rk_trial *trial, rk_claim *claim, rk_arrays *bounds);

#endif
