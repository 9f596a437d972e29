#include "triage/minimise/edits.h"

#include "case/formats/wire.h"
#include "harnesses/term.h"

#include <glib.h>

enum { MOST_GROWN = 1 << 16, LONGEST_SHAPE_TENSOR = 2 * RK_MAX_RANK };

rk_case rk_case_clone(rk_arena *arena, const rk_case *item) {
    RK_SCOPED_ARENA(packing);
    rk_case clone;
    if (rk_case_unpack(arena, rk_case_pack(&packing, item), &clone, NULL) != RK_OK)
        g_error("a case of %s does not survive being stored", item->op);
    return clone;
}

size_t rk_case_tensor_count(const rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    return rk_case_arrays(item, arrays);
}

size_t rk_field_count(const rk_case *item) {
    return rk_case_tensor_count(item) + item->attr_count;
}

rk_array rk_field_get(const rk_case *item, size_t field) {
    rk_array *arrays[RK_MAX_INPUTS];
    size_t tensors = rk_case_arrays(item, arrays);
    return field < tensors ? *arrays[field] : rk_attr_numbers(&item->attrs[field - tensors]);
}

void rk_field_set(rk_arena *arena, rk_case *item, size_t field, rk_array array) {
    rk_array *arrays[RK_MAX_INPUTS];
    size_t tensors = rk_case_arrays(item, arrays);
    if (field < tensors) {
        *arrays[field] = array;
        return;
    }
    rk_attr attr = item->attrs[field - tensors];
    if (attr.kind == RK_ATTR_TENSOR) {
        rk_case_set_tensor(arena, item, attr.name, &array);
        return;
    }
    array = rk_array_unshared(arena, &array);
    attr.count = (size_t)rk_array_count(&array);
    attr.floats = attr.kind == RK_ATTR_FLOAT ? array.values : NULL;
    attr.ints = attr.kind == RK_ATTR_FLOAT ? NULL : array.values;
    rk_case_set(arena, item, attr);
}

const char *rk_field_name(rk_arena *arena, const rk_case *item, size_t field) {
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count; k++)
            if (item->inputs[i].items[k].dtype != RK_NO_DTYPE && field-- == 0) {
                g_autofree char *input = item->graph ? g_strdup_printf("tensor \"%s\"", item->inputs[i].name)
                                                     : g_strdup_printf("input %zu", i);
                g_autofree char *name =
                    item->inputs[i].is_list ? g_strdup_printf("item %zu of %s", k, input) : g_strdup(input);
                return rk_arena_string(arena, name);
            }
    return item->attrs[field].name;
}

void rk_edit_fill(rk_arena *arena, rk_case *item, size_t field, rk_scalar value) {
    rk_array array = rk_field_get(item, field);
    if (rk_array_count(&array) == 0)
        return;
    array.values = rk_array_filled(arena, array.dtype, array.shape, value).values;
    array.is_fill = true;
    rk_field_set(arena, item, field, array);
}

/* The first position that shares memory with this one, along strides of 0. */
static int64_t sharer(const rk_array *array, int64_t position) {
    int64_t step = 1;
    for (int axis = array->shape.rank; array->has_strides && axis-- > 0; step *= array->shape.dims[axis])
        if (array->strides[axis] == 0)
            position -= position / step % array->shape.dims[axis] * step;
    return position;
}

void rk_edit_count_up(rk_arena *arena, rk_case *item, size_t field, double first, double step) {
    rk_array array = rk_field_get(item, field);
    int64_t count = rk_array_count(&array);
    if (count == 0 || (array.is_fill && count > MOST_GROWN))
        return;
    array.values = rk_array_new(arena, array.dtype, array.shape).values;
    array.is_fill = false;
    for (int64_t i = 0; i < count; i++)
        rk_array_set(&array, i,
                     rk_scalar_from_real(array.dtype, first + step * (double)(sharer(&array, i) % 100)));
    rk_field_set(arena, item, field, array);
}

void rk_edit_dtype(rk_arena *arena, rk_case *item, rk_dtype from, rk_dtype to) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++)
        if (arrays[i]->dtype == from)
            *arrays[i] = rk_array_cast(arena, arrays[i], to);
    for (size_t i = 0; i < item->attr_count; i++)
        if (rk_dtype_parse(rk_case_string(item, item->attrs[i].name, "")) == from)
            rk_case_set_string(arena, item, item->attrs[i].name, rk_dtype_name(to));
}

void rk_edit_dense(rk_array *array) {
    *array = (rk_array){.dtype = array->dtype,
                        .shape = array->shape,
                        .values = array->values,
                        .is_fill = array->is_fill,
                        .constant = array->constant};
}

/* The axes stay in their order in memory, a gap stays a gap, and a stride of 0 stays 0. */
static void lay_out_like(rk_array *array, const rk_array *old) {
    array->has_strides = old->has_strides;
    array->offset = old->offset;
    array->constant = old->constant;
    bool placed[RK_MAX_RANK] = {0};
    uint64_t reach = 1, old_reach = 1;
    for (int step = 0; old->has_strides && step < old->shape.rank; step++) {
        int axis = -1;
        for (int other = old->shape.rank - 1; other >= 0; other--)
            if (!placed[other] && (axis < 0 || old->strides[other] < old->strides[axis]))
                axis = other;
        placed[axis] = true;
        uint64_t stride = (uint64_t)old->strides[axis];
        array->strides[axis] = (int64_t)(stride ? reach + (stride > old_reach) : 0);
        if (stride) {
            reach = (uint64_t)array->strides[axis] * (uint64_t)MAX(array->shape.dims[axis], 1);
            old_reach = stride * (uint64_t)MAX(old->shape.dims[axis], 1);
        }
    }
}

static rk_array reshaped(rk_arena *arena, const rk_array *array, rk_shape shape, bool keeps_tail) {
    int64_t count = rk_shape_count(&shape), old_count = rk_array_count(array);
    if (rk_shape_equal(&shape, &array->shape) || count < 0 || count > MAX(old_count, MOST_GROWN))
        return *array;
    rk_tensor view = rk_array_view(array);
    bool only_cuts = !array->is_fill && count > 0;
    for (int axis = 0; axis < shape.rank; axis++)
        only_cuts &= shape.dims[axis] <= array->shape.dims[axis];
    for (int axis = 0; only_cuts && keeps_tail && axis < shape.rank; axis++)
        view.data = (char *)view.data + (array->shape.dims[axis] - shape.dims[axis]) * view.strides[axis] *
                                            (int64_t)rk_dtype_size(array->dtype);
    view.shape = shape;
    rk_array result = only_cuts ? rk_array_of_tensor(arena, &view) : rk_array_resized(arena, array, shape);
    lay_out_like(&result, array);
    return result;
}

void rk_edit_dim(rk_arena *arena, rk_case *item, size_t field, int axis, int64_t size, bool keeps_tail) {
    rk_array array = rk_field_get(item, field);
    rk_shape shape = array.shape;
    shape.dims[axis] = size;
    rk_field_set(arena, item, field, reshaped(arena, &array, shape, keeps_tail));
}

void rk_edit_drop_axis(rk_arena *arena, rk_case *item, size_t field, int axis) {
    rk_edit_dim(arena, item, field, axis, 1, false);
    rk_array array = rk_field_get(item, field);
    if (array.shape.dims[axis] != 1)
        return;
    array.shape.rank--;
    for (int at = axis; at < array.shape.rank; at++) {
        array.shape.dims[at] = array.shape.dims[at + 1];
        array.strides[at] = array.strides[at + 1];
    }
    rk_field_set(arena, item, field, array);
}

void rk_edit_raise_rank(rk_arena *arena, rk_case *item, size_t field, int rank, bool at_end) {
    rk_array array = rk_field_get(item, field), old = array;
    if (rank <= old.shape.rank)
        return;
    array.shape.rank = rank;
    for (int at = 0; at < rank; at++) {
        int from = at_end ? at : at - (rank - old.shape.rank);
        bool is_new = from < 0 || from >= old.shape.rank;
        array.shape.dims[at] = is_new ? 1 : old.shape.dims[from];
        /* A stride of 0 would look like broadcasting. */
        array.strides[at] = is_new ? old.has_strides : old.strides[from];
    }
    rk_field_set(arena, item, field, array);
}

int64_t rk_case_next_size(const rk_case *item, int64_t size) {
    int64_t next = 0;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++)
        for (int axis = 0; axis < arrays[i]->shape.rank; axis++)
            if (arrays[i]->shape.dims[axis] > size && (!next || arrays[i]->shape.dims[axis] < next))
                next = arrays[i]->shape.dims[axis];
    return next;
}

bool rk_case_has_size(const rk_case *item, int64_t size) {
    return size > 0 && rk_case_next_size(item, size - 1) == size;
}

int64_t rk_size_swapped(const rk_resizing *resizing, int64_t size) {
    return size == resizing->from ? resizing->to : size;
}

static void resize_integers(rk_arena *arena, rk_case *item, size_t field, const rk_resizing *resizing) {
    rk_array array = rk_field_get(item, field);
    int64_t stored = rk_array_stored(&array);
    if (!rk_dtype_in(array.dtype, RK_INTEGERS) || !rk_array_count(&array) || stored > LONGEST_SHAPE_TENSOR)
        return;
    array.values = rk_arena_copy(arena, array.values, (size_t)stored * rk_dtype_size(array.dtype));
    for (int64_t i = 0; i < stored; i++) {
        int64_t value = rk_array_int(&array, i), sign = value < 0 ? -1 : 1;
        if (value != INT64_MIN && rk_case_has_size(resizing->item, sign * value))
            rk_array_set(&array, i,
                         rk_scalar_from_int(array.dtype, sign * resizing->size_for(resizing, sign * value)));
    }
    rk_field_set(arena, item, field, array);
}

void rk_edit_sizes(rk_arena *arena, rk_case *item, const rk_resizing *resizing) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        rk_shape shape = arrays[i]->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = resizing->size_for(resizing, shape.dims[axis]);
        *arrays[i] = reshaped(arena, arrays[i], shape, resizing->keeps_tail);
    }
    for (size_t field = 0; resizing->integers && field < rk_field_count(item); field++)
        resize_integers(arena, item, field, resizing);
}
