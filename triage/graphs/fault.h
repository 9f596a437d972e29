/* What a graph's failure comes down to: a few nodes, and the passes that go wrong on them. */
#ifndef RK_TRIAGE_GRAPHS_FAULT_H
#define RK_TRIAGE_GRAPHS_FAULT_H

#include "triage/graphs/blame.h"
#include "triage/graphs/nodes.h"
#include "triage/options.h"
#include "triage/reproduce/runner.h"

/* Where graphs are tried. What is found lives in the arena. */
typedef struct rk_graph_lab {
    const rk_triage_options *options;
    rk_worker *worker;
    rk_runner *runner; /* turns passes off where only the library's scripts can */
    rk_arena *arena;
} rk_graph_lab;

typedef struct rk_graph_fault {
    rk_case item;
    rk_replayed replayed; /* how it fails */
    bool is_valid;        /* the library takes each of its nodes alone */
    rk_blame blame;
} rk_graph_fault;

/* The limits for a graph: the time that one call may take, and more for many nodes or a large model. */
rk_run_options rk_graph_limits(const rk_triage_options *options, const rk_case *item);
/* Whether two failures are of one kind, and differ at most in their graphs' operators, dtypes and values. */
bool rk_graphs_fail_alike(const rk_replayed *one, const rk_replayed *other);

/* Replaces the fault's graph by one of fewer nodes. `values` are those of its nodes, and are used up. */
bool rk_fault_reduce(const rk_graph_lab *lab, rk_graph_fault *fault, rk_node_values *values, GError **error);
/* Sets its `blame`. */
bool rk_fault_blame(const rk_graph_lab *lab, rk_graph_fault *fault, GError **error);

#endif
