/* The nodes of an ONNX model, each with the inputs that it gets when the model runs. */
#ifndef RK_TRIAGE_MODEL_H
#define RK_TRIAGE_MODEL_H

#include "case/onnx/walk.h"
#include "triage/replay.h"

/* `replayed` is NULL if the node was not run. False ends the walk, with `error` set. */
typedef bool rk_node_visitor(void *context, const rk_onnx_step *node, const rk_replayed *replayed,
                             GError **error);

/* Runs the nodes in order, and hands the results of each to those that follow. With no worker, none is run.
 */
bool rk_model_walk(rk_onnx_model *model, rk_worker *worker, const rk_run_options *options,
                   rk_node_visitor *visit, void *context, GError **error);

/* Gets the model with one set of its test data, or with a NULL `set` if it has none; or else a NULL `model`,
 * and why that cannot be read. False ends the series, with `error` set. */
typedef bool rk_set_visitor(void *context, const char *set, rk_onnx_model *model, const char *why_unreadable,
                            GError **error);
bool rk_model_each_set(const char *path, rk_set_visitor *visit, void *context, GError **error);

#endif
