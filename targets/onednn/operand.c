#include "operand.h"

rk_tensor rk_dnnl_with_axis(rk_tensor tensor, int axis) {
    for (int i = tensor.shape.rank++; i > axis; i--) {
        tensor.shape.dims[i] = tensor.shape.dims[i - 1];
        tensor.strides[i] = tensor.strides[i - 1];
    }
    tensor.shape.dims[axis] = 1;
    return tensor;
}

rk_tensor rk_dnnl_with_rank(rk_tensor tensor, int rank) {
    while (tensor.shape.rank < rank)
        tensor = rk_dnnl_with_axis(tensor, 0);
    return tensor;
}

/* oneDNN takes strides that nest: each is positive, and steps over the whole of every smaller one. */
static bool strides_nest(const rk_tensor *tensor) {
    const int64_t *dims = tensor->shape.dims, *strides = tensor->strides;
    for (int outer = 0; outer < tensor->shape.rank; outer++)
        for (int inner = 0; dims[outer] > 1 && inner < tensor->shape.rank; inner++)
            if (strides[outer] < 1 ||
                (inner != outer && dims[inner] > 1 && strides[inner] <= strides[outer] &&
                 strides[inner] * dims[inner] > strides[outer]))
                return false;
    return true;
}

rk_status rk_dnnl_describe(rk_call *call, int role, rk_tensor tensor, operand *described) {
    static const dnnl_data_type_t types[RK_DTYPE_END] = {
        [RK_FLOAT32] = dnnl_f32, [RK_BFLOAT16] = dnnl_bf16, [RK_INT8] = dnnl_s8, [RK_UINT8] = dnnl_u8};
    tensor = rk_dnnl_with_rank(tensor, 1);
    if (tensor.shape.rank > DNNL_MAX_NDIMS)
        return differs(call, "has no tensors of so many axes");
    for (int axis = 0; axis < tensor.shape.rank; axis++)
        if (tensor.shape.dims[axis] > INT32_MAX)
            return differs(call, "counts along an axis in 32 bits");
    bool dense = rk_shape_count(&tensor.shape) == 0 || rk_tensor_is_contiguous(&tensor);
    if (!dense && !strides_nest(&tensor)) {
        rk_tensor given = tensor;
        RK_TRY(rk_scratch(call, given.dtype, given.shape, &tensor));
        rk_tensor_copy(&tensor, &given);
        dense = true;
    }
    /* Any stride is right for an axis of one element, but oneDNN orders the axes by them. */
    int64_t span = 1;
    for (int axis = 0; !dense && axis < tensor.shape.rank; axis++)
        if (tensor.shape.dims[axis] > 1 && tensor.strides[axis] * tensor.shape.dims[axis] > span)
            span = tensor.strides[axis] * tensor.shape.dims[axis];
    for (int axis = 0; axis < tensor.shape.rank; axis++)
        tensor.strides[axis] = tensor.shape.dims[axis] == 1 ? span : tensor.strides[axis];
    *described = (operand){.role = role, .data = tensor.data};
    return status_of(call, dnnl_memory_desc_init_by_strides(&described->layout, tensor.shape.rank,
                                                            tensor.shape.dims, types[tensor.dtype],
                                                            dense ? NULL : tensor.strides));
}

rk_status rk_dnnl_describe_pair(rk_call *call, rk_tensor source, rk_tensor result, operand *pair) {
    RK_TRY(rk_dnnl_describe(call, DNNL_ARG_SRC, source, &pair[0]));
    return rk_dnnl_describe(call, DNNL_ARG_DST, result, &pair[1]);
}

dnnl_memory_desc_t rk_dnnl_in_any_layout(const operand *given) {
    dnnl_memory_desc_t any = {0};
    dnnl_memory_desc_init_by_tag(&any, given->layout.ndims, given->layout.dims, given->layout.data_type,
                                 dnnl_format_tag_any);
    return any;
}
