/* One call of a model's function, or of a node's subgraph, as a model of its own. Each that fails gives
 * RK_UNSUPPORTED, and why the node is skipped. */
#ifndef RK_CASE_ONNX_BODY_H
#define RK_CASE_ONNX_BODY_H

#include "case/onnx/graph.h"

/* The function of the model that the node calls, or NULL. */
const rk_onnx_symbol *rk_onnx_callee(const rk_onnx_graph *graph, const Onnx__NodeProto *node);
/* Its inputs and attributes are the node's. */
rk_status rk_onnx_enter_function(const rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_onnx_model *body,
                                 rk_message *why);
/* The caller gives its inputs their values. */
rk_status rk_onnx_enter_subgraph(const rk_onnx_graph *graph, const Onnx__NodeProto *node,
                                 const char *attribute, rk_onnx_model *body, rk_message *why);

#endif
