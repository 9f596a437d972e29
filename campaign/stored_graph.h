/* A graph that the user has put into a corpus. The engines fuzz single calls, so it is replayed instead. */
#ifndef RK_CAMPAIGN_STORED_GRAPH_H
#define RK_CAMPAIGN_STORED_GRAPH_H

#include "campaign/turn.h"

/* A graph that cannot be tested is an error, which starts with `path`. */
bool rk_triage_stored_graph(rk_turn *turn, const char *path, const rk_case *graph, GError **error);

#endif
