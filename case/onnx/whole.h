/* A whole ONNX model as one Case, and back. RK_UNSUPPORTED is what the other form cannot say. */
#ifndef RK_CASE_ONNX_WHOLE_H
#define RK_CASE_ONNX_WHOLE_H

#include "case/onnx/model.h"

/* A call for a model of one node, and otherwise a graph. It has passed the gate. Values are found as in
 * rk_onnx_node_case, but an initializer that is only the default of an input is not `constant`. */
rk_status rk_onnx_to_case(rk_onnx_model *model, rk_case *item, rk_message *message);

/* The model's bytes. A tensor that is not `constant` is an input, with its values as the default. A container
 * is an input without values. Operators have their exact names. */
rk_status rk_onnx_from_case(rk_arena *arena, const rk_case *item, rk_bytes *bytes, rk_message *message);
/* The members of the case that a model has no place for, as `"threads", "expected"`; or "". */
rk_message rk_onnx_leaves_out(const rk_case *item);

#endif
