/* The nodes of a graph that fail on their own. */
#ifndef RK_TRIAGE_FAILING_NODES_H
#define RK_TRIAGE_FAILING_NODES_H

#include "triage/replay.h"

/* Both last for the call. False ends the search, with `error` set. */
typedef bool rk_failing_node_visitor(void *context, const rk_case *call, const rk_replayed *replayed,
                                     GError **error);

/* Replays each node as a Case of its own, with the inputs that the nodes before it give. */
bool rk_visit_failing_nodes(rk_worker *worker, const rk_case *graph, const rk_run_options *options,
                            rk_failing_node_visitor *visit, void *context, GError **error);

#endif
