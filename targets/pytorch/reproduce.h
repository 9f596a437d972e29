/* The parts of a script that makes a call from Python. */
#ifndef RK_PYTORCH_REPRODUCE_H
#define RK_PYTORCH_REPRODUCE_H

#include "call.h"

#include <stdio.h>

/* Names that the scripts use themselves, for rk_write_variable. */
#define RK_TORCH_TAKEN "torch function inputs tree_flatten weights"

/* A statement for each tensor argument, at the start of a line. */
void rk_torch_write_inputs(FILE *out, const rk_torch_binding *binding);
/* The overload itself: "torch.ops.aten.add.Tensor". */
void rk_torch_write_function(FILE *out, const rk_torch_operator *op);
/* What goes between its brackets. */
void rk_torch_write_arguments(FILE *out, const rk_torch_binding *binding);
/* The call by the operator's own name in torch, which may not exist. False, with nothing written, if it
 * cannot.
 */
bool rk_torch_write_public_call(FILE *out, const rk_torch_binding *binding);

void rk_torch_write_tensor(FILE *out, const rk_tensor *tensor);
/* The same, with its layout in memory. */
void rk_torch_write_operand(FILE *out, const rk_operand *operand);
/* A sparse or quantised tensor. */
void rk_torch_write_parts(FILE *out, rk_value_kind kind, const rk_operand *parts);
/* A line that makes `result` what the plug-in hands over, unless it is that already. */
void rk_torch_write_dense_result(FILE *out, const rk_torch_binding *binding);

#endif
