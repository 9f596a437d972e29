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
    bool is_valid;        /* as in rk_node_values */
    rk_blame blame;
} rk_graph_fault;

/* For each of that many nodes. Rankle's own kernels take some 30 ns a step, which a real model's convolutions
 * would turn into minutes. Past the budget the other references judge. */
size_t rk_reference_budget(size_t nodes);
/* The least, which is enough for nodes that have been judged before. */
#define RK_LEAST_REFERENCE_BUDGET ((size_t)1 << 21)
/* The limits for a graph: the time that one call may take, and more for many nodes or a large model. */
rk_run_options rk_graph_limits(const rk_triage_options *options, const rk_case *item);
/* The end of a refusal's signature, from its colon on, which has the gist of the library's message; or "". */
const char *rk_refusal_words(const rk_replayed *replayed);
/* Whether two failures are of one kind, and differ at most in their graphs' operators, dtypes and values. */
bool rk_graphs_fail_alike(const rk_replayed *one, const rk_replayed *other);

/* Replaces the fault's graph by one of fewer nodes. `values` are those of its nodes, and are used up. */
bool rk_fault_reduce(const rk_graph_lab *lab, rk_graph_fault *fault, rk_node_values *values, GError **error);
/* Sets its `blame`. */
bool rk_fault_blame(const rk_graph_lab *lab, rk_graph_fault *fault, GError **error);

#endif
