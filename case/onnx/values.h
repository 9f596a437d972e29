/* ONNX's tensors, declared types and attributes in Rankle's terms. Each conversion that fails gives
 * RK_UNSUPPORTED, with a reason that reads after the value's name. Results may point into the protobuf. */
#ifndef RK_CASE_ONNX_VALUES_H
#define RK_CASE_ONNX_VALUES_H

#include "case/case.h"

#include "onnx.pb-c.h"

/* Of a model's file and its external data together. */
#define RK_ONNX_MAX_BYTES ((size_t)2 << 30)

bool rk_onnx_is_external(const Onnx__TensorProto *tensor);
/* What its shape and dtype need; SIZE_MAX if Rankle cannot hold it. */
size_t rk_onnx_tensor_bytes(const Onnx__TensorProto *tensor);
/* The dtype and shape of a dense tensor, and the bytes that they need. */
rk_status rk_onnx_layout(const Onnx__TensorProto *tensor, rk_array *array, size_t *bytes, rk_message *why);
rk_status rk_onnx_tensor(rk_arena *arena, const Onnx__TensorProto *tensor, rk_array *array, rk_message *why);
/* Leaves the name unset. */
rk_status rk_onnx_attr(rk_arena *arena, const Onnx__AttributeProto *proto, rk_attr *attr, rk_message *why);
/* The output of a Constant node. */
rk_status rk_onnx_constant(rk_arena *arena, const Onnx__NodeProto *node, rk_array *array, rk_message *why);

/* Whether a declared type is that of a dense tensor with one of Rankle's dtypes. */
rk_status rk_onnx_type_check(const Onnx__TypeProto *type, rk_message *why);
bool rk_onnx_is_fixed(const Onnx__TensorShapeProto__Dimension *dimension);
/* Whether `type`, which may be NULL, gives every dimension as a number. */
bool rk_onnx_type_is_static(const Onnx__TypeProto *type);
/* Values that most operators accept, which depend on `seed` and the type alone. What it allocates comes off
 * `*bytes_left`; a tensor that does not fit there is a fill. */
rk_status rk_onnx_make_up(rk_arena *arena, const Onnx__TypeProto *type, uint64_t seed, size_t *bytes_left,
                          rk_array *array, rk_message *why);

#endif
