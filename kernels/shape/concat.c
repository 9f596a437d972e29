/* Tensors joined along one axis. */
#include "kernels/shape/dims.h"

rk_status rk_kernel_concat(rk_call *call) {
    RK_TRY(rk_expect(call, call->input_count ? call->input_count : 1, RK_MAX_INPUTS, "axis"));
    RK_REQUIRE(call, rk_has_attr(call, "axis"), "axis is required");
    rk_dtype dtype = call->inputs[0].dtype;
    rk_shape shape = call->inputs[0].shape;
    int64_t given = 0, total = 0;
    int axis;
    RK_TRY(rk_attr_int(call, "axis", &given));
    RK_TRY(rk_resolve_axis(call, given, shape.rank, &axis));
    for (size_t i = 0; i < call->input_count; i++) {
        const rk_tensor *input = &call->inputs[i];
        RK_TRY(rk_expect_dtype(call, input, "an input", i ? RK_ONLY(dtype) : RK_REALS));
        RK_TRY(rk_expect_rank(call, input, "an input", shape.rank, shape.rank));
        shape.dims[axis] = input->shape.dims[axis];
        RK_TRY(rk_expect_shape(call, input, "an input", shape));
        RK_TRY(rk_add_extent(call, &total, input->shape.dims[axis]));
    }
    shape.dims[axis] = total;

    rk_tensor out;
    RK_TRY(rk_output(call, dtype, shape, &out));
    int64_t start = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        rk_tensor part = rk_narrow(&out, axis, start, call->inputs[i].shape.dims[axis]);
        rk_tensor_copy(&part, &call->inputs[i]);
        start += part.shape.dims[axis];
    }
    return RK_OK;
}
