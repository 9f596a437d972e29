/* The nodes of an ONNX model, each with the inputs that it gets when the model runs. */
#ifndef RK_TRIAGE_MODEL_H
#define RK_TRIAGE_MODEL_H

#include "case/onnx/model.h"
#include "triage/replay.h"

typedef struct rk_visited_node {
    const char *name;
    const rk_case *item; /* NULL if the node is skipped */
    const char *why_skipped;
    const rk_replayed *replayed; /* NULL if it was not run */
} rk_visited_node;

/* False ends the walk, with `error` set. */
typedef bool rk_node_visitor(void *context, const rk_visited_node *node, GError **error);

/* Errors start with the path. */
bool rk_model_read(rk_arena *arena, const char *path, rk_onnx_model *model, GError **error);
/* Runs the nodes in order, and hands the results of each to those that follow. With no worker, none is run.
 */
bool rk_model_walk(rk_onnx_model *model, rk_worker *worker, const rk_run_options *options,
                   rk_node_visitor *visit, void *context, GError **error);

#endif
