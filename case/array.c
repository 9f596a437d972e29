#include "case/array.h"

#include "kernels/core/walk.h"

rk_array rk_array_new(rk_arena *arena, rk_dtype dtype, rk_shape shape) {
    size_t bytes = (size_t)rk_shape_count(&shape) * rk_dtype_size(dtype);
    return (rk_array){.dtype = dtype, .shape = shape, .values = rk_arena_take(arena, bytes)};
}

rk_array rk_array_filled(rk_arena *arena, rk_dtype dtype, rk_shape shape, rk_scalar value) {
    rk_array array = rk_array_new(arena, dtype, RK_SCALAR_SHAPE);
    rk_array_set(&array, 0, value);
    array.shape = shape;
    array.is_fill = true;
    return array;
}

rk_array rk_array_of_ints(rk_arena *arena, rk_dtype dtype, rk_shape shape, const int64_t *values) {
    rk_array array = rk_array_new(arena, dtype, shape);
    for (int64_t i = 0, count = rk_array_count(&array); i < count; i++)
        rk_array_set(&array, i, rk_scalar_from_int(dtype, values[i]));
    return array;
}

rk_array rk_array_of_tensor(rk_arena *arena, const rk_tensor *tensor) {
    if (tensor->dtype == RK_NO_DTYPE)
        return (rk_array){.dtype = RK_NO_DTYPE};
    rk_array array = rk_array_new(arena, tensor->dtype, tensor->shape);
    rk_tensor view = rk_array_view(&array);
    rk_tensor_copy(&view, tensor);
    return array;
}

rk_tensor rk_array_view(const rk_array *array) {
    if (array->is_fill)
        return (rk_tensor){.dtype = array->dtype, .shape = array->shape, .data = array->values};
    return rk_tensor_dense(array->dtype, array->shape, array->values);
}

int64_t rk_array_count(const rk_array *array) {
    return array->dtype == RK_NO_DTYPE ? 0 : rk_shape_count(&array->shape);
}

int64_t rk_array_stored(const rk_array *array) {
    return array->is_fill ? 1 : rk_array_count(array);
}

rk_scalar rk_array_get(const rk_array *array, int64_t position) {
    return rk_load(array->dtype, array->values, array->is_fill ? 0 : position);
}

double rk_array_real(const rk_array *array, int64_t position) {
    return rk_scalar_to_real(array->dtype, rk_array_get(array, position));
}

int64_t rk_array_int(const rk_array *array, int64_t position) {
    rk_scalar value = rk_array_get(array, position);
    return rk_dtype_in(array->dtype, RK_FLOATS | RK_COMPLEX) ? rk_scalar_from_real(RK_INT64, value.real).sint
                                                             : value.sint;
}

void rk_array_set(rk_array *array, int64_t position, rk_scalar value) {
    rk_store(array->dtype, array->values, position, value);
}

static rk_array dense_like(rk_arena *arena, const rk_array *array, const rk_tensor *view) {
    rk_array result = rk_array_of_tensor(arena, view);
    result.constant = array->constant;
    return result;
}

rk_array rk_array_unshared(rk_arena *arena, const rk_array *array) {
    rk_tensor view = rk_array_view(array);
    rk_array result = *array;
    result.values = rk_array_of_tensor(arena, &view).values;
    result.is_fill = false;
    return result;
}

rk_array rk_array_cast(rk_arena *arena, const rk_array *array, rk_dtype dtype) {
    rk_array result = *array;
    if (dtype == array->dtype)
        return result;
    int64_t count = rk_array_stored(array);
    result.dtype = dtype;
    result.values = rk_arena_take(arena, (size_t)count * rk_dtype_size(dtype));
    if (rk_dtype_in(dtype, RK_COMPLEX) && rk_dtype_in(array->dtype, RK_COMPLEX)) {
        for (int64_t i = 0; i < 2 * count; i++)
            rk_store(rk_dtype_part(dtype), result.values, i,
                     rk_load(rk_dtype_part(array->dtype), array->values, i));
        return result;
    }
    bool integers = rk_dtype_in(dtype, RK_INTEGERS) && rk_dtype_in(array->dtype, RK_INTEGERS);
    for (int64_t i = 0; i < count; i++)
        rk_array_set(&result, i,
                     integers ? rk_array_get(array, i) : rk_scalar_from_real(dtype, rk_array_real(array, i)));
    return result;
}

void rk_bytes_repeat(void *to, size_t size, const void *from, size_t filled) {
    memcpy(to, from, filled < size ? filled : size);
    for (; filled < size; filled *= 2)
        memcpy((char *)to + filled, to, filled < size - filled ? filled : size - filled);
}

/* The two have one rank, and neither is empty. */
static void repeat_rows(const rk_tensor *to, const rk_tensor *from) {
    int last = to->shape.rank - 1;
    size_t size = rk_dtype_size(to->dtype), length = (size_t)to->shape.dims[last] * size;
    rk_shape rows = to->shape;
    rows.rank = last;
    RK_WALK (walk, &rows, NULL) {
        int64_t offset = 0;
        for (int axis = 0; axis < last; axis++)
            offset += walk.index[axis] % from->shape.dims[axis] * from->strides[axis];
        rk_bytes_repeat((char *)to->data + (size_t)walk.position * length, length,
                        (const char *)from->data + (size_t)offset * size,
                        (size_t)from->shape.dims[last] * size);
    }
}

rk_array rk_array_resized(rk_arena *arena, const rk_array *array, rk_shape shape) {
    int64_t count = rk_array_count(array);
    rk_array result = {
        .dtype = array->dtype, .shape = shape, .values = array->values, .is_fill = array->is_fill};
    if (count == 0 && !array->is_fill) {
        result = rk_array_filled(arena, array->dtype, shape, rk_scalar_from_int(array->dtype, 0));
    } else if (!array->is_fill) {
        result = rk_array_new(arena, array->dtype, shape);
        rk_tensor from = rk_array_view(array), to = rk_array_view(&result);
        size_t size = rk_dtype_size(array->dtype), wanted = (size_t)rk_shape_count(&shape);
        if (wanted && shape.rank == from.shape.rank && shape.rank > 1)
            repeat_rows(&to, &from);
        else
            rk_bytes_repeat(to.data, wanted * size, from.data, (size_t)count * size);
    }
    result.constant = array->constant;
    return result;
}

rk_array rk_array_transposed(rk_arena *arena, const rk_array *array, const int *order) {
    rk_tensor from = rk_array_view(array), view = from;
    for (int axis = 0; axis < from.shape.rank; axis++) {
        view.shape.dims[axis] = from.shape.dims[order[axis]];
        view.strides[axis] = from.strides[order[axis]];
    }
    return dense_like(arena, array, &view);
}

rk_array rk_array_expanded(rk_arena *arena, const rk_array *array, rk_shape shape) {
    rk_tensor from = rk_array_view(array),
              view = {.dtype = array->dtype, .shape = shape, .data = array->values};
    for (int axis = 0; axis < from.shape.rank; axis++)
        if (from.shape.dims[axis] != 1)
            view.strides[axis + shape.rank - from.shape.rank] = from.strides[axis];
    return dense_like(arena, array, &view);
}

int64_t rk_array_span(const rk_array *array) {
    int64_t count = rk_array_count(array), span = array->has_strides && count ? 1 : count;
    if (count < 0 || array->offset < 0)
        return -1;
    for (int axis = 0; array->has_strides && axis < array->shape.rank; axis++) {
        int64_t reach;
        if (array->strides[axis] < 0)
            return -1;
        if (count && (__builtin_mul_overflow(array->shape.dims[axis] - 1, array->strides[axis], &reach) ||
                      __builtin_add_overflow(span, reach, &span)))
            return -1;
    }
    return __builtin_add_overflow(span, array->offset, &span) ? -1 : span;
}
