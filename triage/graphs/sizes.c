#include "triage/graphs/sizes.h"

#include "triage/graphs/parts.h"

#include <rankle/names.h>

/* A longer list is data, and a greater number stands for "to the end". */
enum { LONGEST_LIST = 2 * RK_MAX_RANK, GREATEST_SIZE = 1 << 24 };

static int64_t mapped(int64_t size, int64_t from, int64_t to) {
    return size > 0 && size <= GREATEST_SIZE && size % from == 0 ? size / from * to : size;
}

static bool is_list_of_sizes(const rk_array *array) {
    return rk_dtype_in(array->dtype, RK_INDICES) && array->shape.rank <= 1 &&
           rk_array_count(array) <= LONGEST_LIST;
}

static void resize_array(rk_arena *arena, rk_array *array, int64_t from, int64_t to) {
    bool is_list = is_list_of_sizes(array);
    rk_shape shape = array->shape;
    for (int axis = 0; axis < shape.rank && !is_list; axis++)
        shape.dims[axis] = mapped(shape.dims[axis], from, to);
    int64_t count = rk_shape_count(&shape);
    if (count >= 0 && count <= MAX(rk_array_count(array), GREATEST_SIZE) &&
        !rk_shape_equal(&shape, &array->shape))
        *array = rk_array_resized(arena, array, shape);
    if (!rk_dtype_in(array->dtype, RK_INDICES))
        return;
    *array = rk_array_unshared(arena, array);
    for (int64_t i = 0, end = rk_array_count(array); i < end; i++) {
        int64_t value = rk_array_int(array, i);
        bool is_index = value >= to && value < from && !(is_list && array->constant && array->shape.rank);
        rk_array_set(array, i,
                     rk_scalar_from_int(array->dtype, is_index  ? value % to
                                                      : is_list ? mapped(value, from, to)
                                                                : value));
    }
}

static rk_attr *resized_attrs(rk_arena *arena, const rk_attr *given, size_t count, int64_t from, int64_t to) {
    static const char no_sizes[] = "axes axis bits block_size dilations dtype kernel_shape output_datatype "
                                   "output_dtype pads perm stash_type strides to";
    rk_attr *attrs = rk_arena_copy(arena, given, count * sizeof *attrs);
    for (rk_attr *attr = attrs; attr < attrs + count; attr++) {
        if (attr->kind != RK_ATTR_INT || rk_name_in(no_sizes, attr->name))
            continue;
        int64_t *values = RK_NEW(arena, int64_t, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            values[i] = mapped(attr->ints[i], from, to);
        attr->ints = values;
    }
    return attrs;
}

rk_case rk_resized(rk_arena *arena, const rk_case *item, int64_t from, int64_t to) {
    rk_case resized = rk_case_copy(arena, item);
    for (size_t i = 0; i < resized.input_count; i++)
        for (size_t k = 0; k < resized.inputs[i].count; k++)
            resize_array(arena, &resized.inputs[i].items[k], from, to);
    resized.attrs = resized_attrs(arena, item->attrs, item->attr_count, from, to);
    rk_node *nodes = NULL;
    for (size_t i = 0, count = item->graph ? rk_graph_unshare(arena, &resized, &nodes)->node_count : 0;
         i < count; i++)
        nodes[i].attrs = resized_attrs(arena, nodes[i].attrs, nodes[i].attr_count, from, to);
    return resized;
}

int64_t rk_size_below(const rk_case *item, int64_t limit) {
    rk_array *arrays[RK_MAX_INPUTS];
    int64_t greatest = 0;
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        bool is_list = is_list_of_sizes(arrays[i]);
        for (int64_t k = 0, end = is_list ? rk_array_count(arrays[i]) : arrays[i]->shape.rank; k < end; k++) {
            int64_t size = is_list ? rk_array_int(arrays[i], k) : arrays[i]->shape.dims[k];
            greatest = size < limit && size <= GREATEST_SIZE ? MAX(greatest, size) : greatest;
        }
    }
    return greatest;
}

/* It keeps as much of a size's factors of 2 as it can, since heads, groups and strides divide sizes. */
int64_t rk_small_size(int64_t size, int64_t largest) {
    int64_t power = size & -size;
    return power >= largest ? largest : MAX(largest / 2 / power, 1) * power + (power == 1);
}
