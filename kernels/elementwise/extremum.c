/* The elementwise least of any number of tensors. NaN wins. */
#include "kernels/core/kernel.h"

#include <math.h>

rk_status rk_kernel_min(rk_call *call) {
    RK_TRY(rk_expect(call, call->input_count ? call->input_count : 1, RK_MAX_INPUTS, ""));
    rk_dtype dtype = call->inputs[0].dtype;
    rk_shape shape = RK_SCALAR_SHAPE;
    for (size_t i = 0; i < call->input_count; i++) {
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], "data", i ? RK_ONLY(dtype) : RK_NUMBERS));
        RK_TRY(rk_join_shape(call, &call->inputs[i], &shape));
    }
    RK_TRY(rk_spend(call, rk_shape_count(&shape), (int64_t)call->input_count - 1));
    rk_tensor out;
    RK_TRY(rk_output(call, dtype, shape, &out));
    for (size_t i = 0; i < call->input_count; i++)
        RK_WALK (walk, &shape, &call->inputs[i]) {
            rk_scalar value = rk_get(&call->inputs[i], walk.at[0]);
            if (i == 0 || (rk_dtype_in(dtype, RK_FLOATS) && isnan(value.real)) ||
                rk_scalar_less(dtype, value, rk_get(&out, walk.position)))
                rk_put(&out, walk.position, value);
        }
    return RK_OK;
}
