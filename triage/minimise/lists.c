/* The minimiser's passes over lists of sizes: a shape to ask for, or the lengths of parts. */
#include "triage/minimise/shrinker.h"

static bool is_size_list(const rk_array *list) {
    return rk_dtype_in(list->dtype, RK_INDICES) && list->shape.rank == 1 && list->shape.dims[0] > 0;
}

/* A shape asks for as many elements with its last items multiplied into one. */
static bool offer_folded(rk_shrinker *shrinker, size_t field, int64_t length) {
    rk_array list = rk_field_get(&shrinker->best, field);
    int64_t values[RK_MAX_RANK];
    for (int64_t i = 0; i < list.shape.dims[0]; i++)
        if (i < length)
            values[i] = rk_array_int(&list, i);
        else if (__builtin_mul_overflow(values[length - 1], rk_array_int(&list, i), &values[length - 1]))
            return false;
    rk_case *draft = rk_shrinker_draft(shrinker);
    rk_array folded = rk_array_of_ints(&shrinker->scratch, list.dtype, RK_SHAPE(length), values);
    folded.constant = list.constant;
    rk_field_set(&shrinker->scratch, draft, field, folded);
    return rk_shrinker_offer(shrinker);
}

void rk_shrink_shape_tensors(rk_shrinker *shrinker) {
    for (size_t field = 0; field < rk_case_tensor_count(&shrinker->best); field++) {
        rk_array list = rk_field_get(&shrinker->best, field);
        if (is_size_list(&list) && list.shape.dims[0] <= RK_MAX_RANK)
            for (int64_t length = 1; length < MIN(list.shape.dims[0], 4); length++)
                if (offer_folded(shrinker, field, length))
                    break;
    }
}

void rk_shrink_to_products(rk_shrinker *shrinker) {
    for (size_t field = 0; shrinker->options->keeps_sizes && field < rk_case_tensor_count(&shrinker->best);
         field++) {
        rk_array list = rk_field_get(&shrinker->best, field);
        if (is_size_list(&list) && list.shape.dims[0] > 1)
            offer_folded(shrinker, field, 1);
    }
}

/* Whether the list is a shape for the elements of `data`. A 0 copies a size, and a -1 takes what is left. */
static bool regroups(const rk_array *list, const rk_shape *data) {
    int64_t left = rk_shape_count(data);
    bool is_open = false;
    for (int64_t i = 0; left > 0 && i < list->shape.dims[0]; i++) {
        int64_t size = rk_array_int(list, i);
        size = size == 0 && i < data->rank ? data->dims[i] : size;
        if (size == -1)
            is_open = true;
        else
            left = size > 0 && left % size == 0 ? left / size : 0;
    }
    return is_open ? left > 0 : left == 1;
}

static int64_t common_divisor(int64_t left, int64_t right) {
    return right ? common_divisor(right, left % right) : left;
}

/* Each size keeps those of its factors that the count still has. The rest go to a -1, or to the last. */
static void share_factors(rk_array *list, int64_t count) {
    bool is_open = false;
    for (int64_t i = 0, last = list->shape.dims[0] - 1; i <= last; i++) {
        int64_t old = rk_array_int(list, i);
        is_open |= old == -1;
        if (old == -1)
            continue;
        int64_t size = i == last && !is_open ? count : common_divisor(count, MAX(old, 1));
        rk_array_set(list, i, (rk_scalar){.sint = size});
        count /= size;
    }
}

/* Whether the list cuts `extent` items into parts. */
static bool partitions(const rk_array *list, int64_t extent) {
    for (int64_t i = 0; i < list->shape.dims[0]; i++) {
        int64_t length = rk_array_int(list, i);
        if (length < 0 || length > extent)
            return false;
        extent -= length;
    }
    return extent == 0;
}

/* No part grows but the last, and each leaves an item for those after it while there are enough. */
static void share_items(rk_array *list, int64_t extent) {
    for (int64_t i = 0, last = list->shape.dims[0] - 1; i <= last; i++) {
        int64_t length = i == last ? extent : CLAMP(rk_array_int(list, i), 0, MAX(extent - (last - i), 0));
        rk_array_set(list, i, (rk_scalar){.sint = length});
        extent -= length;
    }
}

/* Brings `list` back to the total that `old` had, where the data has gone `from` one shape `to` another. */
static bool follow_total(const rk_array *old, const rk_shape *from, const rk_shape *to, rk_array *list) {
    if (rk_shape_count(to) > 0 && regroups(old, from) && !regroups(list, to)) {
        share_factors(list, rk_shape_count(to));
        return true;
    }
    for (int axis = 0; from->rank == to->rank && axis < to->rank; axis++)
        if (to->dims[axis] != from->dims[axis] && partitions(old, from->dims[axis]) &&
            !partitions(list, to->dims[axis])) {
            share_items(list, to->dims[axis]);
            return true;
        }
    return false;
}

bool rk_shrinker_follow_totals(rk_shrinker *shrinker) {
    const rk_case *best = &shrinker->best;
    rk_case *draft = &shrinker->draft;
    size_t tensors = rk_case_tensor_count(best);
    if (!tensors || rk_case_tensor_count(draft) != tensors || draft->attr_count != best->attr_count)
        return false;
    rk_shape from = rk_field_get(best, 0).shape, to = rk_field_get(draft, 0).shape;
    bool followed = false;
    for (size_t field = 1; !rk_shape_equal(&from, &to) && field < rk_field_count(best); field++) {
        rk_array old = rk_field_get(best, field), list = rk_field_get(draft, field);
        if (!is_size_list(&old) || !is_size_list(&list) || old.shape.dims[0] > RK_MAX_OUTPUTS)
            continue;
        list = rk_array_unshared(&shrinker->scratch, &list);
        if (follow_total(&old, &from, &to, &list)) {
            rk_field_set(&shrinker->scratch, draft, field, list);
            followed = true;
        }
    }
    return followed;
}
