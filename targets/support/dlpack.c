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

rk_dtype rk_dlpack_dtype(const DLTensor *tensor) {
    /* By code, and then for 1, 2, 4, 8 and 16 bytes. */
    static const rk_dtype dtypes[RK_DLPACK_BOOL + 1][5] = {
        [kDLInt] = {RK_INT8, RK_INT16, RK_INT32, RK_INT64},
        [kDLUInt] = {RK_UINT8, RK_UINT16, RK_UINT32, RK_UINT64},
        [kDLFloat] = {[1] = RK_FLOAT16, RK_FLOAT32, RK_FLOAT64},
        [kDLBfloat] = {[1] = RK_BFLOAT16},
        [kDLComplex] = {[3] = RK_COMPLEX64, RK_COMPLEX128},
        [RK_DLPACK_BOOL] = {RK_BOOL}};
    DLDataType type = tensor->dtype;
    bool known =
        type.lanes == 1 && type.code <= RK_DLPACK_BOOL && type.bits >= 8 && !(type.bits & (type.bits - 1));
    return known ? dtypes[type.code][__builtin_ctz(type.bits) - 3] : RK_NO_DTYPE;
}

rk_tensor rk_dlpack_to(const DLTensor *tensor) {
    rk_dtype dtype = rk_dlpack_dtype(tensor);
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
