/* Makes a failing graph one of few nodes. Small tensors are left to the minimiser. */
#ifndef RK_TRIAGE_GRAPHS_REDUCE_H
#define RK_TRIAGE_GRAPHS_REDUCE_H

#include "triage/graphs/nodes.h"
#include "triage/minimise/attempts.h"

typedef struct rk_reduction {
    rk_attempts *attempts;
    rk_worker *worker; /* for the values that nodes give */
    const rk_run_options *limits;
    rk_node_values *values; /* those of the graph, and afterwards of the result */
} rk_reduction;

/* Drops and bypasses nodes, and then drops results, attributes and optional inputs, and makes any node that
 * only stands by an absolute value, for as long as the attempts give RK_FAILS_ALIKE. A graph whose nodes are
 * valid stays so. `reduced` lives in `arena`, and has no `expected`. */
bool rk_reduce_graph(const rk_reduction *reduction, rk_arena *arena, const rk_case *item, rk_case *reduced,
                     GError **error);

#endif
