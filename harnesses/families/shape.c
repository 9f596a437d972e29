#include "harnesses/families/shape.h"

rk_dtype rk_add_movable(rk_draft *draft, rk_shape shape) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_REALS);
    if (dtype == RK_BFLOAT16)
        rk_need_opset(draft, 13);
    rk_add_array(draft, dtype, shape);
    return dtype;
}

int rk_draw_axis_attr(rk_draft *draft, int rank, int64_t preset) {
    int64_t axis = rk_pick_axis(draft, rank);
    if (axis != preset || rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, draft->item, "axis", axis);
    return (int)(axis < 0 ? axis + rank : axis);
}

void rk_draw_distinct_axes(rk_draft *draft, int rank, int count, int64_t *axes, int64_t *written) {
    rk_pick_order(draft, axes, rank);
    for (int i = 0; i < count; i++)
        written[i] = rk_one_in(draft, 3) ? axes[i] - rank : axes[i];
}

bool rk_input_ints(const rk_case *item, size_t index, rk_ints *list) {
    const rk_array *array = rk_case_input(item, index);
    if (!array || !rk_dtype_in(array->dtype, RK_INDICES) || array->shape.rank != 1 ||
        array->shape.dims[0] > (int64_t)RK_COUNT(list->items))
        return false;
    list->count = (int)array->shape.dims[0];
    for (int i = 0; i < list->count; i++)
        list->items[i] = rk_array_int(array, i);
    return true;
}

bool rk_input_axes(const rk_case *item, size_t index, int count, rk_ints *axes) {
    const rk_array *data = rk_case_input(item, 0);
    for (axes->count = 0; axes->count < count; axes->count++)
        axes->items[axes->count] = axes->count;
    if (!data || (rk_case_input(item, index) && !rk_input_ints(item, index, axes)) || axes->count != count)
        return false;
    for (int i = 0; i < count; i++) {
        if (axes->items[i] < 0)
            axes->items[i] += data->shape.rank;
        if (axes->items[i] < 0 || axes->items[i] >= data->shape.rank)
            return false;
    }
    return true;
}

bool rk_keep_inputs(rk_case *native, size_t count) {
    if (native->input_count < count)
        return false;
    native->input_count = count;
    return true;
}

void rk_append_int(rk_arena *arena, rk_case *native, int64_t value) {
    rk_array array = rk_array_of_ints(arena, RK_INT64, RK_SCALAR_SHAPE, &value);
    rk_case_add_input(arena, native, &array);
}

void rk_append_ints(rk_arena *arena, rk_case *native, const rk_ints *list) {
    rk_array array = rk_array_of_ints(arena, RK_INT64, RK_SHAPE(list->count), list->items);
    rk_case_add_input(arena, native, &array);
}

bool rk_pass_ints_as_attr(rk_arena *arena, rk_case *native, const char *name, const rk_ints *list) {
    rk_case_set_ints(arena, native, name, list->items, (size_t)list->count);
    return rk_keep_inputs(native, 1);
}

bool rk_pass_scalar_as_attr(rk_arena *arena, rk_case *native, const char *name, const rk_array *value) {
    if (!value || rk_array_count(value) != 1 || !rk_dtype_in(value->dtype, RK_REALS))
        return false;
    rk_scalar scalar = rk_array_get(value, 0);
    if (rk_dtype_in(value->dtype, RK_FLOATS))
        rk_case_set_real(arena, native, name, scalar.real);
    else
        rk_case_set_int(arena, native, name, scalar.sint);
    return value->dtype != RK_UINT64 || scalar.uint <= INT64_MAX;
}
