/* Derivatives of a call. reproduce_gradient.c writes the same calls in Python. */
#ifndef RK_PYTORCH_AUTOGRAD_H
#define RK_PYTORCH_AUTOGRAD_H

#include "operator.h"

#ifdef __cplusplus
#include <ATen/core/ivalue.h>

#include <vector>

/* What rk_derivative_mode describes, with an undefined tensor for NULL. It throws what the library throws. */
std::vector<c10::IValue> rk_torch_differentiate(const rk_torch_operator &op,
                                                const std::vector<c10::IValue> &arguments,
                                                const rk_derivative &derivative);

extern "C" {
#endif

/* Whether autograd has a kernel for it, and it takes no `out=` tensor. The kernel may yet say that no
 * derivative is implemented. */
bool rk_torch_is_differentiable(const rk_torch_operator *op);
/* Whether the parameter is a Hermitian matrix, of which the operator reads one triangle. Its derivatives hold
 * only among such matrices, so the function that is differentiated takes the Hermitian part of it. */
bool rk_torch_is_hermitian(const rk_torch_operator *op, size_t parameter);

#ifdef __cplusplus
}
#endif
#endif
