#include "triage/reproduce/magnify.h"

#include "triage/minimise/edits.h"

#include <rankle/source.h>

#include <glib.h>
#include <string.h>

/* A longer axis must reach past all of a Python process's heap. */
enum { LONG_BYTES = 128 << 20 };

static bool has_same_values(const rk_array *left, const rk_array *right) {
    size_t size = rk_dtype_size(left->dtype);
    for (int64_t i = 0; i < rk_array_count(left); i++)
        if (memcmp((char *)left->values + (left->is_fill ? 0 : (size_t)i * size),
                   (char *)right->values + (right->is_fill ? 0 : (size_t)i * size), size) != 0)
            return false;
    return true;
}

static bool magnify_values(rk_arena *arena, rk_array *array, const rk_array *passing) {
    if (array->has_strides || (array->dtype != RK_INT32 && array->dtype != RK_INT64))
        return false;
    /* It fits an int32, so that no overflow makes another bug of it. */
    const int64_t far = 1000000000;
    *array = rk_array_unshared(arena, array);
    for (int64_t i = 0; i < rk_array_count(array); i++) {
        int64_t value = rk_array_int(array, i), fine = rk_array_int(passing, i);
        /* Nothing lies further that way from a size that is too small. */
        if (value != fine && (value == 0 || (value > 0) != (value > fine) || value >= far || value <= -far))
            return false;
        if (value != fine)
            rk_array_set(array, i, (rk_scalar){.sint = value > 0 ? far : -far});
    }
    return true;
}

static bool magnify_axis(rk_array *array, const rk_array *passing) {
    rk_tensor view = rk_array_view(array);
    int longer = -1;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        int64_t size = array->shape.dims[axis], fine = passing->shape.dims[axis];
        if (size < fine || (size > fine && longer >= 0))
            return false;
        longer = size > fine ? axis : longer;
    }
    /* A constant would go into a model whole. */
    if (array->has_strides || array->constant || !rk_tensor_is_uniform(&view))
        return false;
    int64_t slice = rk_array_count(array) / array->shape.dims[longer] * (int64_t)rk_dtype_size(array->dtype);
    array->shape.dims[longer] = MAX(LONG_BYTES / slice, array->shape.dims[longer]);
    array->is_fill = true;
    return true;
}

bool rk_magnify(rk_arena *arena, const rk_case *failing, const rk_case *passing, rk_case *magnified) {
    size_t count = rk_field_count(failing), changed = 0;
    if (count != rk_field_count(passing) || rk_case_tensor_count(failing) != rk_case_tensor_count(passing))
        return false;
    *magnified = rk_case_clone(arena, failing);
    for (size_t field = 0; field < count; field++) {
        rk_array array = rk_field_get(failing, field), fine = rk_field_get(passing, field);
        if (array.dtype != fine.dtype || array.shape.rank != fine.shape.rank)
            return false;
        bool same_shape = rk_shape_equal(&array.shape, &fine.shape);
        if (array.dtype == RK_NO_DTYPE || (same_shape && has_same_values(&array, &fine)))
            continue;
        if (changed++ || !(same_shape ? magnify_values(arena, &array, &fine)
                                      : field < rk_case_tensor_count(failing) && magnify_axis(&array, &fine)))
            return false;
        rk_field_set(arena, magnified, field, array);
    }
    rk_message why;
    return changed && rk_case_check(magnified, &why) == RK_OK;
}
