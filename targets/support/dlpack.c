#include <rankle/plugin.h>

static uint8_t code_of(rk_dtype dtype) {
    if (dtype == RK_BOOL)
        return RK_DLPACK_BOOL;
    if (dtype == RK_BFLOAT16)
        return kDLBfloat;
    if (rk_dtype_in(dtype, RK_INTEGERS))
        return rk_dtype_in(dtype, RK_SIGNED) ? kDLInt : kDLUInt;
    return rk_dtype_in(dtype, RK_COMPLEX) ? kDLComplex : kDLFloat;
}

DLTensor rk_dlpack_from(const rk_tensor *tensor) {
    return (DLTensor){.data = tensor->data,
                      .device = {kDLCPU, 0},
                      .ndim = tensor->shape.rank,
                      .dtype = {code_of(tensor->dtype), (uint8_t)(8 * rk_dtype_size(tensor->dtype)), 1},
                      .shape = (int64_t *)tensor->shape.dims,
                      .strides = (int64_t *)tensor->strides};
}

static rk_dtype dtype_of(DLDataType type) {
    for (int dtype = 1; type.bits && type.lanes == 1 && dtype < RK_DTYPE_END; dtype++)
        if (8 * rk_dtype_size((rk_dtype)dtype) == type.bits && code_of((rk_dtype)dtype) == type.code)
            return (rk_dtype)dtype;
    return RK_NO_DTYPE;
}

rk_tensor rk_dlpack_to(const DLTensor *tensor) {
    rk_dtype dtype = dtype_of(tensor->dtype);
    if (dtype == RK_NO_DTYPE || tensor->ndim < 0 || tensor->ndim > RK_MAX_RANK)
        return (rk_tensor){.dtype = RK_NO_DTYPE};
    rk_shape shape = {.rank = tensor->ndim};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = tensor->shape[axis];
    rk_tensor view =
        rk_tensor_dense(dtype, shape, tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL);
    for (int axis = 0; tensor->strides && axis < shape.rank; axis++)
        view.strides[axis] = tensor->strides[axis];
    return view;
}
