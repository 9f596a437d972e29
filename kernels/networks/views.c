#include "kernels/networks/views.h"

rk_status rk_view_heads(rk_call *call, const rk_tensor *tensor, const char *role, int64_t heads,
                        rk_tensor *view) {
    RK_TRY(rk_expect_rank(call, tensor, role, 3, 4));
    const int64_t *dims = tensor->shape.dims, *strides = tensor->strides;
    *view = *tensor;
    if (tensor->shape.rank == 4) {
        RK_REQUIRE(call, heads == 0 || heads == dims[1],
                   "%s has %" PRId64 " heads, but the attribute says %" PRId64, role, dims[1], heads);
        return RK_OK;
    }
    RK_REQUIRE(call, heads > 0 && dims[2] % heads == 0,
               "%s has %" PRId64 " features, which %" PRId64 " heads cannot share", role, dims[2], heads);
    int64_t size = dims[2] / heads;
    /* An empty tensor's strides are arbitrary, and their product may overflow. */
    int64_t head_stride = rk_shape_count(&tensor->shape) ? size * strides[2] : 0;
    *view = (rk_tensor){tensor->dtype,
                        RK_SHAPE(dims[0], heads, dims[1], size),
                        {strides[0], head_stride, strides[1], strides[2]},
                        tensor->data};
    return RK_OK;
}

rk_tensor rk_view_swapped(rk_tensor tensor, int first, int second) {
    rk_tensor view = tensor;
    view.shape.dims[first] = tensor.shape.dims[second];
    view.shape.dims[second] = tensor.shape.dims[first];
    view.strides[first] = tensor.strides[second];
    view.strides[second] = tensor.strides[first];
    return view;
}

rk_tensor rk_view_broadcast(const rk_tensor *tensor, rk_shape shape) {
    rk_tensor view = {.dtype = tensor->dtype, .shape = shape, .data = tensor->data};
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        if (tensor->shape.dims[axis] != 1)
            view.strides[axis + shape.rank - tensor->shape.rank] = tensor->strides[axis];
    return view;
}
