/* The parts of a script that makes a call from Python. */
#ifndef RK_PYTORCH_REPRODUCE_H
#define RK_PYTORCH_REPRODUCE_H

#include "call.h"

#include <stdio.h>

/* A statement for each tensor argument, at the start of a line. */
void rk_torch_write_inputs(FILE *out, const rk_torch_binding *binding);
/* The overload itself: "torch.ops.aten.add.Tensor". */
void rk_torch_write_function(FILE *out, const rk_torch_operator *op);
/* What goes between its brackets. */
void rk_torch_write_arguments(FILE *out, const rk_torch_binding *binding);
void rk_torch_write_variable(FILE *out, const rk_torch_parameter *parameter);
/* The call by the operator's own name in torch, which may not exist. False, with nothing written, if it
 * cannot.
 */
bool rk_torch_write_public_call(FILE *out, const rk_torch_binding *binding);

#endif
