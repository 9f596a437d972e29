/* The same elements, in row-major order, under another shape. */
#include "kernels/shape/dims.h"

/* Replaces the zeros that stand for a dimension of `from`, and a -1. */
static rk_status complete(rk_call *call, const rk_shape *from, bool allow_zero, rk_shape *shape) {
    int open = -1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] == -1) {
            RK_REQUIRE(call, open < 0, "shape holds -1 more than once");
            open = axis;
            shape->dims[axis] = 1;
        } else if (shape->dims[axis] == 0 && !allow_zero) {
            RK_REQUIRE(call, axis < from->rank, "shape copies axis %d, but data has rank %d", axis,
                       from->rank);
            shape->dims[axis] = from->dims[axis];
        }
    }
    if (open >= 0) {
        int64_t known = rk_shape_count(shape);
        RK_REQUIRE(call, known > 0, "the -1 in shape cannot be inferred: the rest is empty or overflows");
        shape->dims[open] = rk_shape_count(from) / known;
    }
    return RK_OK;
}

rk_status rk_kernel_reshape(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "allowzero"));
    const rk_tensor *data = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_REALS));
    bool allow_zero = false;
    RK_TRY(rk_attr_flag(call, "allowzero", &allow_zero));
    rk_shape shape;
    RK_TRY(rk_read_shape(call, &call->inputs[1], "shape", -1, &shape));
    RK_TRY(complete(call, &data->shape, allow_zero, &shape));
    RK_REQUIRE(call, rk_shape_count(&shape) == rk_shape_count(&data->shape),
               "shapes %s and %s differ in their number of elements", rk_shape_format(&data->shape).text,
               rk_shape_format(&shape).text);

    rk_tensor out;
    RK_TRY(rk_output(call, data->dtype, shape, &out));
    rk_tensor as_data = rk_tensor_dense(data->dtype, data->shape, out.data);
    rk_tensor_copy(&as_data, data);
    return RK_OK;
}
