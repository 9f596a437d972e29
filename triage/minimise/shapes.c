/* The minimiser's passes over sizes and ranks. */
#include "triage/minimise/shrinker.h"

static bool offer_sizes(rk_shrinker *shrinker, rk_resizing resizing) {
    resizing.item = &shrinker->best;
    for (int integers = 1; integers >= 0 && !rk_attempts_spent(shrinker->attempts); integers--) {
        resizing.integers = integers;
        rk_case *draft = rk_shrinker_draft(shrinker);
        rk_edit_sizes(&shrinker->scratch, draft, &resizing);
        if (rk_shrinker_offer(shrinker))
            return true;
    }
    return false;
}

static int64_t capped(const rk_resizing *resizing, int64_t size) {
    return MIN(size, resizing->to);
}

/* The least sizes that compare with each other as the old ones did. */
static int64_t ranked(const rk_resizing *resizing, int64_t size) {
    int64_t rank = MIN(size, 1);
    for (int64_t at = rk_case_next_size(resizing->item, 1); at && at <= size;
         at = rk_case_next_size(resizing->item, at))
        rank++;
    return rank;
}

void rk_shrink_all_sizes(rk_shrinker *shrinker) {
    static const int64_t caps[] = {1, 2, 3, 0, 17, 64};
    for (size_t i = 0; i < (shrinker->options->keeps_sizes ? 1 : G_N_ELEMENTS(caps)); i++)
        if (offer_sizes(shrinker, (rk_resizing){.size_for = caps[i] ? capped : ranked, .to = caps[i]}))
            return;
}

/* Multiples and sums follow too, as in the weights of a recurrent cell: [inputs + cells, 4 * cells]. */
static int64_t derived(const rk_resizing *resizing, int64_t size) {
    enum { MOST_GATES = 8 };
    int64_t from = resizing->from;
    if (size >= from && size % from == 0 && size / from <= MOST_GATES)
        return size / from * resizing->to;
    return rk_case_has_size(resizing->item, size - from) ? size - from + resizing->to : size;
}

static int64_t summed(const rk_resizing *resizing, int64_t size) {
    bool is_sum = size != 2 * resizing->from && rk_case_has_size(resizing->item, size - resizing->from);
    return is_sum ? size - resizing->from + resizing->to : rk_size_swapped(resizing, size);
}

static bool shrink_size(rk_shrinker *shrinker, int64_t from) {
    for (int64_t to = 0; (to = rk_shrinker_rung(shrinker, from, to)) >= 0;)
        if (offer_sizes(shrinker, (rk_resizing){.size_for = rk_size_swapped, .from = from, .to = to}) ||
            (to <= 2 && (offer_sizes(shrinker, (rk_resizing){.size_for = derived, .from = from, .to = to}) ||
                         offer_sizes(shrinker, (rk_resizing){.size_for = summed, .from = from, .to = to}))))
            return true;
    return !shrinker->options->keeps_sizes && offer_sizes(shrinker, (rk_resizing){.size_for = rk_size_swapped,
                                                                                  .from = from,
                                                                                  .to = from - from / 2,
                                                                                  .keeps_tail = true});
}

void rk_shrink_linked_sizes(rk_shrinker *shrinker) {
    for (int64_t size = 1; (size = rk_case_next_size(&shrinker->best, size));)
        shrink_size(shrinker, size);
}

static bool offer_dim(rk_shrinker *shrinker, size_t field, int axis, int64_t size, bool keeps_tail) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    rk_edit_dim(&shrinker->scratch, draft, field, axis, size, keeps_tail);
    return rk_shrinker_offer(shrinker);
}

/* Equal sizes may be linked in pairs, and not all together. */
static bool offer_pairs(rk_shrinker *shrinker, size_t field, int axis) {
    enum { NEIGHBOURS = 4 };
    rk_shape own = rk_field_get(&shrinker->best, field).shape;
    size_t tensors = rk_case_tensor_count(&shrinker->best);
    for (size_t other = field + 1; other < MIN(tensors, field + NEIGHBOURS); other++) {
        rk_shape shape = rk_field_get(&shrinker->best, other).shape;
        for (int at = 0; at < shape.rank; at++) {
            if (shape.dims[at] != own.dims[axis])
                continue;
            rk_case *draft = rk_shrinker_draft(shrinker);
            rk_edit_dim(&shrinker->scratch, draft, field, axis, 1, false);
            rk_edit_dim(&shrinker->scratch, draft, other, at, 1, false);
            if (rk_shrinker_offer(shrinker))
                return true;
        }
    }
    return false;
}

/* Tensors of one rank that agree on an axis, as on a batch, whatever else has that size by chance. */
static bool offer_in_step(rk_shrinker *shrinker, size_t field, int axis) {
    rk_shape own = rk_field_get(&shrinker->best, field).shape;
    rk_case *draft = rk_shrinker_draft(shrinker);
    for (size_t other = field, tensors = rk_case_tensor_count(draft); other < tensors; other++) {
        rk_shape shape = rk_field_get(draft, other).shape;
        if (shape.rank == own.rank && shape.dims[axis] == own.dims[axis])
            rk_edit_dim(&shrinker->scratch, draft, other, axis, 1, false);
    }
    return rk_shrinker_offer(shrinker);
}

static void shrink_dim(rk_shrinker *shrinker, size_t field, int axis) {
    int64_t size = rk_field_get(&shrinker->best, field).shape.dims[axis];
    if (size < 2 || offer_in_step(shrinker, field, axis))
        return;
    for (int64_t to = 0; (to = rk_shrinker_rung(shrinker, size, to)) >= 0;)
        if (offer_dim(shrinker, field, axis, to, false))
            return;
    if (!shrinker->options->keeps_sizes && !offer_dim(shrinker, field, axis, size - size / 2, true) &&
        rk_shrinker_is_exact(shrinker, size) && !offer_dim(shrinker, field, axis, size - 1, true))
        offer_pairs(shrinker, field, axis);
}

void rk_shrink_each_size(rk_shrinker *shrinker) {
    for (size_t field = 0; field < rk_case_tensor_count(&shrinker->best); field++)
        for (int axis = 0; axis < rk_field_get(&shrinker->best, field).shape.rank; axis++)
            shrink_dim(shrinker, field, axis);
}

/* Takes one size to 0, and as much off each other size that may be a sum with it. */
static bool offer_empty(rk_shrinker *shrinker, size_t field, int axis, int sum_axis) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    int64_t size = rk_field_get(draft, field).shape.dims[axis];
    rk_edit_dim(&shrinker->scratch, draft, field, axis, 0, false);
    for (size_t other = 0; sum_axis >= 0 && other < rk_case_tensor_count(draft); other++) {
        rk_shape shape = rk_field_get(draft, other).shape;
        if (shape.rank > MAX(sum_axis, 1) && shape.dims[sum_axis] > size)
            rk_edit_dim(&shrinker->scratch, draft, other, sum_axis, shape.dims[sum_axis] - size, false);
    }
    return rk_case_elements(draft) + 1 < rk_case_elements(&shrinker->best) && rk_shrinker_offer(shrinker);
}

void rk_shrink_to_empty(rk_shrinker *shrinker) {
    size_t tensors = rk_case_tensor_count(&shrinker->best);
    for (size_t field = 0; shrinker->options->may_empty && field < tensors; field++)
        for (int axis = 0; axis < rk_field_get(&shrinker->best, field).shape.rank; axis++)
            for (int sum_axis = 1; sum_axis >= -1 && rk_case_elements(&shrinker->best) > (int64_t)tensors + 1;
                 sum_axis--)
                offer_empty(shrinker, field, axis, sum_axis);
}

static bool is_permutation(const rk_array *list, int rank) {
    unsigned seen = 0;
    for (int i = 0; i < rank; i++)
        seen |= (uint64_t)rk_array_int(list, i) < (uint64_t)rank ? 1U << rk_array_int(list, i) : 0;
    return seen == (1U << rank) - 1;
}

/* Takes the axis out of a list with an item, or two, for each axis, and out of the numbering of axes. */
static void follow_axis(rk_arena *arena, rk_case *item, size_t field, int rank, int axis) {
    rk_array list = rk_field_get(item, field);
    int64_t count = rk_array_count(&list), values[2 * RK_MAX_RANK], kept = 0;
    if (!rk_dtype_in(list.dtype, RK_INDICES) || list.shape.rank > 1 ||
        (count != 1 && count != rank && count != 2 * rank))
        return;
    bool permutes = count == rank && is_permutation(&list, rank);
    for (int64_t i = 0; i < count; i++) {
        int64_t value = rk_array_int(&list, i);
        if (count == 1 || permutes)
            values[kept] = value - (value > axis && value < rank) + (value < axis - rank && value >= -rank);
        else
            values[kept] = value;
        kept += count == 1 || (permutes ? value != axis : i % rank != axis);
    }
    rk_array shorter = rk_array_of_ints(arena, list.dtype, count == 1 ? list.shape : RK_SHAPE(kept), values);
    shorter.constant = list.constant;
    rk_field_set(arena, item, field, shorter);
}

/* From every tensor that has it, with axes lined up as broadcasting does. */
static bool offer_without_axis(rk_shrinker *shrinker, int rank, int axis, bool follows) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    for (size_t field = 0, tensors = rk_case_tensor_count(draft); field < rk_field_count(draft); field++) {
        rk_array array = rk_field_get(draft, field);
        bool is_parameter =
            field >= tensors || (array.shape.rank < 2 && rk_dtype_in(array.dtype, RK_INDICES));
        if (is_parameter && follows)
            follow_axis(&shrinker->scratch, draft, field, rank, axis);
        else if (!is_parameter && axis >= rank - array.shape.rank)
            rk_edit_drop_axis(&shrinker->scratch, draft, field, axis - (rank - array.shape.rank));
    }
    return rk_shrinker_offer(shrinker);
}

static int greatest_rank(const rk_case *item) {
    int rank = 0;
    for (size_t field = 0; field < rk_case_tensor_count(item); field++)
        rank = MAX(rank, rk_field_get(item, field).shape.rank);
    return rank;
}

/* Where only the number of elements matters, no one axis of several can be cut without losing too many. A
 * strided tensor becomes every other element of a row. */
static void offer_flat(rk_shrinker *shrinker) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    for (size_t field = 0; field < rk_case_tensor_count(draft); field++) {
        rk_array array = rk_field_get(draft, field);
        if (array.shape.rank < 2 || rk_array_count(&array) < 2)
            continue;
        array.shape = RK_SHAPE(rk_array_count(&array));
        array.strides[0] = array.has_strides ? 2 : 0;
        rk_field_set(&shrinker->scratch, draft, field, array);
    }
    rk_shrinker_offer(shrinker);
}

void rk_shrink_ranks(rk_shrinker *shrinker) {
    for (int axis = greatest_rank(&shrinker->best);
         axis-- > 0 && greatest_rank(&shrinker->best) > MAX(axis, 1);) {
        int rank = greatest_rank(&shrinker->best);
        if (!offer_without_axis(shrinker, rank, axis, true))
            offer_without_axis(shrinker, rank, axis, false);
    }
    if (shrinker->fine)
        offer_flat(shrinker);
    /* A scalar is as likely to take the blame as an empty tensor, so the last axis stays. */
    for (size_t field = 0; field < rk_case_tensor_count(&shrinker->best); field++)
        for (int axis = rk_field_get(&shrinker->best, field).shape.rank;
             axis-- > 0 && rk_field_get(&shrinker->best, field).shape.rank > 1;) {
            rk_case *draft = rk_shrinker_draft(shrinker);
            rk_edit_drop_axis(&shrinker->scratch, draft, field, axis);
            rk_shrinker_offer(shrinker);
        }
}
