/* ONNX's strings, coded dtypes, sequences and optionals as the inputs of a Case. Failures are as in values.h.
 */
#ifndef RK_CASE_ONNX_KINDS_H
#define RK_CASE_ONNX_KINDS_H

#include "case/onnx/values.h"

#include "container.pb-c.h"

/* RK_VALUE_DENSE too for NULL, and for a type that a Case cannot say, such as a sequence of strings. */
rk_value_kind rk_onnx_declared_kind(const Onnx__TypeProto *type);

/* A tensor of strings or of a coded dtype. */
rk_status rk_onnx_other_tensor(rk_arena *arena, const Onnx__TensorProto *tensor, rk_input *input,
                               rk_message *why);
/* `kind` is the declared one. */
rk_status rk_onnx_container(rk_arena *arena, rk_value_kind kind, const Rankle__Onnx__Container *proto,
                            rk_input *input, rk_message *why);
/* As rk_onnx_make_up, for a type with a declared kind. Each string or coded element is 1, and a container
 * holds one tensor. */
rk_status rk_onnx_make_up_other(rk_arena *arena, const Onnx__TypeProto *type, uint64_t seed,
                                size_t *bytes_left, rk_input *input, rk_message *why);

#endif
