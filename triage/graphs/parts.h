/* Edits that make a smaller graph of a graph. A result shares with the original, and may fail the gate. */
#ifndef RK_TRIAGE_GRAPHS_PARTS_H
#define RK_TRIAGE_GRAPHS_PARTS_H

#include "case/case.h"

#include <glib.h>

typedef struct rk_cut {
    const bool *kept;   /* for each node */
    GHashTable *values; /* the names of nodes' outputs -> rk_array */
    bool all_constant;  /* otherwise a value that is cut is constant if it comes from constants alone */
} rk_cut;

/* The nodes that are kept. What they got from the others becomes a tensor, and what they gave only to the
 * others becomes a result. False if one of those values is not known, or no node is kept. */
bool rk_graph_part(rk_arena *arena, const rk_case *item, const rk_cut *cut, rk_case *part);
/* The graph without a node: those that used its first output use that input of it instead. False if another
 * of its outputs is used. */
bool rk_graph_bypass(rk_arena *arena, const rk_case *item, size_t node, size_t input, rk_case *bypassed);

/* Whether some node has the value as an input. */
bool rk_graph_takes(const rk_graph *graph, const char *name);

/* A copy whose nodes and results, which it gives, can be replaced. */
rk_graph *rk_graph_unshare(rk_arena *arena, rk_case *item, rk_node **nodes);
/* Leaves out the tensors that nothing uses. */
void rk_graph_drop_unused(rk_arena *arena, rk_case *item);

/* "Gemm, Transpose": each operator once and without its dialect, in the graph's order or `sorted`. A long
 * list ends in "...". */
const char *rk_graph_operators(rk_arena *arena, const rk_graph *graph, bool sorted);

#endif
