#include "kernels/shape/dims.h"

rk_status rk_append_dims(rk_call *call, rk_shape *shape, const int64_t *from, int first, int end) {
    if (shape->rank + end - first > RK_MAX_RANK)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "the result's rank is above %d", RK_MAX_RANK);
    for (int axis = first; axis < end; axis++)
        shape->dims[shape->rank++] = from[axis];
    return RK_OK;
}

rk_status rk_read_shape(rk_call *call, const rk_tensor *tensor, const char *role, int64_t least,
                        rk_shape *shape) {
    rk_ints dims = {0};
    RK_TRY(rk_read_ints(call, tensor, role, RK_ONLY(RK_INT64), &dims));
    for (int i = 0; i < dims.count; i++)
        RK_REQUIRE(call, dims.items[i] >= least, "%s holds %" PRId64 "; the least allowed is %" PRId64, role,
                   dims.items[i], least);
    *shape = RK_SCALAR_SHAPE;
    return rk_append_dims(call, shape, dims.items, 0, dims.count);
}

rk_status rk_read_axes(rk_call *call, const rk_tensor *tensor, int rank, int preset, rk_ints *axes) {
    for (axes->count = 0; axes->count < preset; axes->count++)
        axes->items[axes->count] = axes->count;
    RK_TRY(rk_read_ints(call, tensor, "axes", RK_INDICES, axes));
    bool seen[RK_MAX_RANK] = {0};
    for (int i = 0; i < axes->count; i++) {
        int axis;
        RK_TRY(rk_resolve_axis(call, axes->items[i], rank, &axis));
        RK_REQUIRE(call, !seen[axis], "axis %d is named twice", axis);
        seen[axis] = true;
        axes->items[i] = axis;
    }
    return RK_OK;
}

rk_status rk_expect_single(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed) {
    RK_TRY(rk_expect_dtype(call, tensor, role, allowed));
    RK_REQUIRE(call, !tensor || (tensor->shape.rank <= 1 && rk_shape_count(&tensor->shape) == 1),
               "%s has shape %s; it must be a scalar", role, rk_shape_format(&tensor->shape).text);
    return RK_OK;
}

rk_status rk_add_extent(rk_call *call, int64_t *extent, int64_t more) {
    int64_t before = *extent;
    RK_REQUIRE(call, !__builtin_add_overflow(before, more, extent),
               "the extent %" PRId64 " + %" PRId64 " overflows", before, more);
    return RK_OK;
}

rk_status rk_scale_extent(rk_call *call, int64_t *extent, int64_t times) {
    int64_t before = *extent;
    RK_REQUIRE(call, !__builtin_mul_overflow(before, times, extent),
               "the extent %" PRId64 " x %" PRId64 " overflows", before, times);
    return RK_OK;
}

rk_tensor rk_narrow(const rk_tensor *tensor, int axis, int64_t start, int64_t length) {
    rk_tensor part = *tensor;
    part.shape.dims[axis] = length;
    /* The strides of an empty view may be anything, and its data may be NULL. */
    if (rk_shape_count(&part.shape) > 0)
        part.data = (char *)part.data + start * part.strides[axis] * (int64_t)rk_dtype_size(part.dtype);
    return part;
}

rk_status rk_output_copy(rk_call *call, const rk_tensor *view) {
    rk_tensor out;
    RK_TRY(rk_output(call, view->dtype, view->shape, &out));
    rk_tensor_copy(&out, view);
    return RK_OK;
}
