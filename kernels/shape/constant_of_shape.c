/* A tensor of a given shape that holds one value. */
#include "kernels/shape/dims.h"

rk_status rk_kernel_constant_of_shape(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, "value"));
    rk_tensor zero = rk_tensor_dense(RK_FLOAT32, RK_SHAPE(1), &(float){0});
    const rk_tensor *value = &zero;
    RK_TRY(rk_attr_tensor(call, "value", &value));
    RK_TRY(rk_expect_dtype(call, value, "value", RK_REALS));
    RK_REQUIRE(call, rk_shape_count(&value->shape) == 1, "value has shape %s; it must hold one element",
               rk_shape_format(&value->shape).text);
    rk_shape shape;
    RK_TRY(rk_read_shape(call, &call->inputs[0], "input", 0, &shape));

    rk_tensor out;
    RK_TRY(rk_output(call, value->dtype, shape, &out));
    int64_t count = rk_shape_count(&shape);
    for (int64_t i = 0; i < count; i++)
        rk_move(&out, i, value, 0);
    return RK_OK;
}
