/* The values that a model keeps in files beside it. */
#ifndef RK_CASE_ONNX_EXTERNAL_H
#define RK_CASE_ONNX_EXTERNAL_H

#include "case/onnx/graph.h"

/* Reads the external data of every tensor in a part of the model into that tensor. It opens only files in the
 * model's folder or below, and follows no link. RK_UNSUPPORTED has a reason that reads after a value's name.
 */
rk_status rk_onnx_load_external(const rk_onnx_graph *graph, ProtobufCMessage *part, rk_message *why);

/* Whether all of the model's external data could be read so, and a library may be given the model's path.
 * `bytes` becomes the size of the model with that data. */
rk_status rk_onnx_check_external(const rk_onnx_model *model, size_t *bytes, rk_message *why);

/* Calls `visit` with the location of each external tensor, as the model spells it. */
typedef void rk_onnx_location_visitor(void *context, const char *location);
void rk_onnx_each_location(const rk_onnx_model *model, rk_onnx_location_visitor *visit, void *context);

#endif
