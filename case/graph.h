/* A Case of several nodes: its names, the order of its nodes, and running it one node at a time. */
#ifndef RK_CASE_GRAPH_H
#define RK_CASE_GRAPH_H

#include "case/case.h"

/* Where a name gets its value: from an input of the case, or from an output of a node. */
typedef struct rk_definition {
    const char *name;
    const rk_input *input; /* or NULL */
    size_t node;           /* without an `input` */
} rk_definition;

typedef struct rk_definitions {
    rk_definition *items; /* sorted by name, and then in the order of the case */
    size_t count;
} rk_definitions;

/* Every input of the graph has a name. */
rk_definitions rk_graph_definitions(rk_arena *arena, const rk_case *item);
/* NULL for a name that is NULL or unknown. */
const rk_definition *rk_definition_of(const rk_definitions *definitions, const char *name);

typedef struct rk_node_label {
    char text[200];
} rk_node_label;
/* `node "y" (onnx::Gemm)`, on one line: by its own name, or else its first output's. */
rk_node_label rk_node_label_of(const rk_node *node);

/* Its own opset; or else the case's, for an operator of ONNX's default domain. 0 means the newest. */
int64_t rk_node_opset(const rk_case *item, const rk_node *node);

/* Puts each node after those whose outputs it uses, and otherwise keeps their order. It fails on a cycle, and
 * leaves other faults for the gate. */
rk_status rk_graph_sort(rk_arena *arena, rk_case *item, rk_message *message);
/* Makes the outputs that no node uses the results. */
void rk_graph_choose_results(rk_arena *arena, rk_case *item);

/* Runs `call`: a node with the inputs that it gets in the graph, as a Case of its own that has passed the
 * gate. `arena`, and with it `call`, lasts until the next node. It may leave `outputs` empty. */
typedef rk_status rk_node_runner(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                                 rk_arrays *outputs, rk_message *message);

/* Gives each node to `run` in turn, up to the first that fails. A node that lacks an input is passed over,
 * and the status is then RK_UNSUPPORTED. A failure's message names the node. `results` may be NULL. */
rk_status rk_graph_run(rk_arena *arena, const rk_case *item, rk_node_runner *run, void *context,
                       rk_arrays *results, rk_message *message);

#endif
