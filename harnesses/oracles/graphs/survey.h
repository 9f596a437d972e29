/* A graph's nodes run one at a time, and how far an optimiser may rightly move what each of them gives. */
#ifndef RK_HARNESSES_ORACLES_GRAPHS_SURVEY_H
#define RK_HARNESSES_ORACLES_GRAPHS_SURVEY_H

#include "case/graph.h"
#include "harnesses/executor.h"

/* An element of a node's output may be off by its `listed` error, plus `relative` x its magnitude, plus
 * `absolute`. */
typedef struct rk_node_error {
    rk_arrays listed; /* none, or a float64 array for each output */
    double relative;
    double absolute;
    bool is_quantised; /* the integers that it gives may be one step off */
    /* These hold for a node if they do for any that it depends on. */
    bool is_rounded;
    bool is_open; /* any value is right, as for a random operator */
    /* These are of a dequantised value, and pass through nodes that only move it. */
    double quantum; /* its greatest scale; 0 for any other value */
    bool is_wide;   /* it came from an int8 beyond ±64 */
} rk_node_error;

typedef struct rk_survey {
    const rk_executor *executor;
    const rk_case *item;
    rk_definitions definitions;
    rk_node_error *errors; /* one for each node */
    rk_arrays results;
    bool is_defined;  /* the oracles' gate lets every node through */
    bool is_strained; /* some node computes with an infinity, or with a number whose square is out of range */
} rk_survey;

/* Runs a node with the least that an optimiser could act on: no constants and no declared shapes. */
void rk_execute_plainly(const rk_executor *executor, rk_arena *arena, const rk_node *node,
                        const rk_case *call, rk_outcome *outcome);

/* False if the library refuses a node, or the specification forbids one. */
bool rk_survey_graph(const rk_executor *executor, rk_arena *arena, const rk_case *item, rk_survey *survey);
/* That of the node which gives a value. A tensor of the case has no error. */
const rk_node_error *rk_error_of(const rk_survey *survey, const char *name);

#endif
