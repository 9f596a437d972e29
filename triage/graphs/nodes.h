/* The nodes of a graph, each run as a Case of its own. */
#ifndef RK_TRIAGE_GRAPHS_NODES_H
#define RK_TRIAGE_GRAPHS_NODES_H

#include "triage/replay.h"

/* What the nodes gave. Zero it before use. */
typedef struct rk_node_values {
    GHashTable *arrays; /* an output's name -> rk_array, for those that were made, up to 1 GiB in all */
    bool are_valid;     /* the library took every node, and the specification forbids none */
    rk_arena arena;
} rk_node_values;
void rk_node_values_clear(rk_node_values *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_node_values, rk_node_values_clear)

/* Both last for the call. False ends the run, with `error` set. */
typedef bool rk_failing_node_visitor(void *context, const rk_case *call, const rk_replayed *replayed,
                                     GError **error);

/* Replays each node with the inputs that the nodes before it give, and replaces `values`. `visit` may be
 * NULL.
 */
bool rk_run_nodes(rk_worker *worker, const rk_case *graph, const rk_run_options *options,
                  rk_failing_node_visitor *visit, void *context, rk_node_values *values, GError **error);

#endif
