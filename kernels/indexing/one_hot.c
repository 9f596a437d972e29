/* A new axis of `depth` items, which hold values[1] at the index and values[0] elsewhere. An index outside
 * [-depth, depth) marks none of them. */
#include "kernels/shape/dims.h"

/* Truncates, and saturates. */
static int64_t whole_number(const rk_tensor *tensor, int64_t offset) {
    rk_scalar value = rk_get(tensor, offset);
    if (rk_dtype_in(tensor->dtype, RK_FLOATS))
        return rk_scalar_from_real(RK_INT64, value.real).sint;
    return tensor->dtype == RK_UINT64 && value.uint > INT64_MAX ? INT64_MAX : value.sint;
}

rk_status rk_kernel_one_hot(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, "axis"));
    const rk_tensor *indices = &call->inputs[0], *values = &call->inputs[2];
    RK_TRY(rk_expect_dtype(call, indices, "indices", RK_NUMBERS));
    RK_TRY(rk_expect_single(call, &call->inputs[1], "depth", RK_NUMBERS));
    RK_TRY(rk_expect_dtype(call, values, "values", RK_REALS));
    RK_TRY(rk_expect_shape(call, values, "values", RK_SHAPE(2)));
    int64_t given = -1, depth = whole_number(&call->inputs[1], 0);
    RK_REQUIRE(call, depth > 0, "depth is %" PRId64 "; it must be positive", depth);
    int axis;
    RK_TRY(rk_attr_int(call, "axis", &given));
    RK_TRY(rk_resolve_axis(call, given, indices->shape.rank + 1, &axis));
    rk_shape shape = indices->shape;
    shape.rank = axis;
    RK_TRY(rk_append_dims(call, &shape, &depth, 0, 1));
    RK_TRY(rk_append_dims(call, &shape, indices->shape.dims, axis, indices->shape.rank));

    rk_tensor out;
    RK_TRY(rk_output(call, values->dtype, shape, &out));
    RK_WALK (walk, &shape, NULL) {
        int64_t where[RK_MAX_RANK];
        for (int i = 0; i < indices->shape.rank; i++)
            where[i] = walk.index[i + (i >= axis)];
        int64_t index = whole_number(indices, rk_offset(indices, where));
        bool hot = (index < 0 ? index + depth : index) == walk.index[axis];
        rk_move(&out, walk.position, values, hot ? values->strides[0] : 0);
    }
    return RK_OK;
}
