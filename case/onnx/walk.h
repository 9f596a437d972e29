/* Going through a model's nodes as it runs, into its functions, its Ifs, Loops and Scans. */
#ifndef RK_CASE_ONNX_WALK_H
#define RK_CASE_ONNX_WALK_H

#include "case/onnx/model.h"

typedef struct rk_onnx_step {
    const char *name;    /* after those of the nodes that it is inside, as in "loop/quotient" */
    const rk_case *item; /* NULL if the node is skipped */
    const char *why_skipped;
    bool made_up;               /* as in rk_onnx_node */
    const rk_onnx_graph *graph; /* where the node's names have their meaning */
    const Onnx__NodeProto *node;
} rk_onnx_step;

/* The same for every visit of one node of the file, whatever the call, turn or run. */
static inline const void *rk_onnx_origin(const rk_onnx_step *step) {
    return step->node->output;
}

/* Sets `results`, which may live in `scratch`, if it has run the node. False ends the walk. */
typedef bool rk_onnx_visitor(void *context, rk_arena *scratch, const rk_onnx_step *step, rk_arrays *results);

/* Hands the results of each node to those that follow. An If takes the branch that its condition chooses, or
 * both if that was made up. A Constant that only feeds other nodes is not visited. False if it was ended. */
bool rk_onnx_walk(rk_onnx_model *model, rk_onnx_visitor *visit, void *context);

/* Whether the walk would visit more than the model's one node. */
bool rk_onnx_is_compound(const rk_onnx_model *model);

/* The nodes that walks could visit, each once: in both branches, and in the functions that are called. */
size_t rk_onnx_count_nodes(const rk_onnx_model *model);
/* Whether the call draws random numbers, so that two runs need not agree. */
bool rk_onnx_is_random(const rk_case *call);

#endif
