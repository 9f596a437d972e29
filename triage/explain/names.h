/* The names that a library's schemas give to the arguments of a case, which may be in another dialect. */
#ifndef RK_TRIAGE_EXPLAIN_NAMES_H
#define RK_TRIAGE_EXPLAIN_NAMES_H

#include "host/worker.h"
#include "triage/explain/explanation.h"

/* In the arena. NULL if the schema has none, or the argument has no counterpart in the library's own call. */
const char *rk_argument_name(rk_worker *worker, rk_arena *arena, const rk_case *item,
                             rk_argument_id argument);
/* "Clip", or "the second Mul" where the graph has several. */
const char *rk_node_name(rk_arena *arena, const rk_graph *graph, const rk_node *node);

#endif
