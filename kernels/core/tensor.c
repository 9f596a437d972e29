/* Views of tensors. */
#include "kernels/core/walk.h"

#include <string.h>

rk_tensor rk_tensor_dense(rk_dtype dtype, rk_shape shape, void *data) {
    rk_tensor tensor = {.dtype = dtype, .shape = shape, .data = data};
    int64_t stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        tensor.strides[axis] = stride;
        /* Only an empty tensor can overflow here, and its strides are never followed. */
        if (shape.dims[axis] > 1 && __builtin_mul_overflow(stride, shape.dims[axis], &stride))
            stride = 0;
    }
    return tensor;
}

bool rk_tensor_is_contiguous(const rk_tensor *tensor) {
    if (rk_shape_count(&tensor->shape) == 0)
        return true;
    int64_t stride = 1;
    for (int axis = tensor->shape.rank - 1; axis >= 0; axis--) {
        if (tensor->shape.dims[axis] != 1 && tensor->strides[axis] != stride)
            return false;
        stride *= tensor->shape.dims[axis];
    }
    return true;
}

void rk_tensor_copy(const rk_tensor *to, const rk_tensor *from) {
    int64_t count = rk_shape_count(&to->shape);
    if (count > 0 && rk_tensor_is_contiguous(to) && rk_tensor_is_contiguous(from)) {
        memcpy(to->data, from->data, (size_t)count * rk_dtype_size(to->dtype));
        return;
    }
    RK_WALK (walk, &to->shape, to, from)
        rk_move(to, walk.at[0], from, walk.at[1]);
}
