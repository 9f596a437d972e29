#ifndef RK_KERNELS_MATMUL_H
#define RK_KERNELS_MATMUL_H

#include "kernels/core/kernel.h"

/* NumPy's matmul of two tensors of one dtype. `allocate` is rk_output or rk_scratch. */
rk_status rk_multiply(rk_call *call, rk_tensor a, rk_tensor b,
                      rk_status (*allocate)(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *tensor),
                      rk_tensor *out);

#endif
