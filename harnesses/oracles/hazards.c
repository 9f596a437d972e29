#include "harnesses/oracles/hazards.h"

#include "harnesses/families/elementwise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VAST = 1 << 24 };

static const rk_case *native_of(const rk_trial *trial) {
    return &trial->outcome->lowered.native;
}

static bool any_float(const rk_case *item, bool (*test)(rk_dtype dtype, double value)) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++) {
        rk_dtype part = rk_dtype_part(arrays[k]->dtype);
        int64_t parts = rk_array_stored(arrays[k]) * (part == arrays[k]->dtype ? 1 : 2);
        for (int64_t i = 0; rk_dtype_in(part, RK_FLOATS) && i < parts; i++)
            if (test(part, rk_load(part, arrays[k]->values, i).real))
                return true;
    }
    for (const rk_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++)
        for (size_t i = 0; attr->kind == RK_ATTR_FLOAT && i < attr->count; i++)
            if (test(RK_FLOAT32, attr->floats[i]))
                return true;
    return false;
}

static bool is_nan(rk_dtype dtype, double value) {
    (void)dtype;
    return isnan(value);
}

static bool is_extreme(rk_dtype dtype, double value) {
    double size = fabs(value), tiny = rk_dtype_tiny(dtype);
    return size > sqrt(rk_dtype_huge(dtype)) / 4 ||
           (size > 0 && size < (dtype == RK_FLOAT16 ? 4 * tiny : sqrt(tiny)));
}

bool rk_has_nan(const rk_trial *trial) {
    return any_float(native_of(trial), is_nan);
}

bool rk_has_denormals(const rk_trial *trial) {
    return any_float(native_of(trial), rk_is_denormal);
}

bool rk_has_extremes(const rk_trial *trial) {
    return any_float(native_of(trial), is_extreme);
}

static int by_value(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static bool has_equals(double *values, size_t size) {
    qsort(values, size, sizeof *values, by_value);
    for (size_t i = 1; i < size; i++)
        if (values[i] == values[i - 1])
            return true;
    return false;
}

bool rk_has_ties(const rk_trial *trial) {
    if (rk_has_nan(trial))
        return true;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(native_of(trial), arrays); k < count; k++) {
        size_t size = (size_t)rk_array_count(arrays[k]);
        if (arrays[k]->is_fill && size > 1)
            return true;
        double *values = RK_NEW(trial->arena, double, size);
        for (size_t i = 0; i < size; i++)
            values[i] = rk_array_real(arrays[k], (int64_t)i);
        if (has_equals(values, size))
            return true;
    }
    return false;
}

bool rk_may_repeat_index(const rk_trial *trial) {
    enum { MOST_INDICES = 1024 };
    double indices[MOST_INDICES];
    size_t size = 0;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(native_of(trial), arrays); k < count; k++) {
        if (!rk_dtype_in(arrays[k]->dtype, RK_INTEGERS))
            continue;
        /* Tuples of no coordinates all name the whole tensor. */
        int64_t length = rk_array_count(arrays[k]);
        if (length == 0)
            return true;
        for (int64_t i = 0; i < length; i++) {
            if (size == MOST_INDICES || rk_array_real(arrays[k], i) < 0)
                return true;
            indices[size++] = rk_array_real(arrays[k], i);
        }
    }
    return has_equals(indices, size);
}

static bool is_not_finite(rk_dtype dtype, double value) {
    (void)dtype;
    return !isfinite(value);
}

static bool is_negative(rk_dtype dtype, double value) {
    (void)dtype;
    return value < 0;
}

static bool is_positive(rk_dtype dtype, double value) {
    (void)dtype;
    return value > 0;
}

bool rk_may_cancel(const rk_trial *trial) {
    const rk_case *call = native_of(trial);
    return any_float(call, is_not_finite) || (any_float(call, is_negative) && any_float(call, is_positive));
}

static bool is_vast_and_empty(const rk_array *array) {
    for (int axis = 0; axis < array->shape.rank; axis++)
        if (array->shape.dims[axis] > VAST && rk_array_count(array) == 0)
            return true;
    return false;
}

static bool has_vast_window(const rk_case *item) {
    static const char *const names[] = {"strides", "dilations", "pads", "kernel_shape"};
    for (size_t k = 0; k < RK_COUNT(names); k++) {
        const rk_attr *attr = rk_case_attr(item, names[k]);
        for (size_t i = 0; attr && attr->kind == RK_ATTR_INT && i < attr->count; i++)
            if (attr->ints[i] > VAST)
                return true;
    }
    return false;
}

bool rk_has_vast_extents(const rk_trial *trial) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(native_of(trial), arrays); k < count; k++)
        if (is_vast_and_empty(arrays[k]))
            return true;
    for (size_t k = 0; trial->shown.described && k < trial->shown.reference.count; k++)
        if (is_vast_and_empty(&trial->shown.reference.items[k]))
            return true;
    return has_vast_window(&trial->shown.item);
}

bool rk_is_written(const rk_schema *schema, size_t input) {
    return schema && input < schema->input_count && (schema->inputs[input].flags & (RK_WRITTEN | RK_RESULT));
}

bool rk_has_zero_stride(const rk_array *array) {
    for (int axis = 0; array->has_strides && axis < array->shape.rank; axis++)
        if (array->strides[axis] == 0)
            return true;
    return false;
}

bool rk_writes_to_overlap(const rk_trial *trial) {
    const rk_case *native = native_of(trial);
    for (size_t i = 0; i < native->input_count; i++)
        for (size_t k = 0; k < native->inputs[i].count; k++)
            if (rk_is_written(trial->outcome->lowered.schema, i) &&
                rk_has_zero_stride(&native->inputs[i].items[k]))
                return true;
    return false;
}

bool rk_resizes_in_place(const rk_trial *trial) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    const rk_array *first = rk_case_input(native_of(trial), 0);
    const rk_arrays *outputs = &trial->outcome->outputs;
    size_t length = strcspn(native_of(trial)->op, ".");
    if (!first || !rk_is_written(schema, 0) || native_of(trial)->op[length - 1] != '_' || outputs->count != 1)
        return false;
    /* An operator of one tensor may be meant to change its shape, as a transposition is. */
    return native_of(trial)->input_count > 1 ? !rk_shape_equal(&outputs->items->shape, &first->shape)
                                             : rk_array_count(outputs->items) != rk_array_count(first);
}
