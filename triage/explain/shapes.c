/* What a failure needs of its tensors' shapes. */
#include "harnesses/operator.h"
#include "triage/explain/variants.h"

#include <inttypes.h>

static const char *name_of(rk_variants *variants, size_t field) {
    return rk_field_name(variants->arena, variants->minimal, field);
}

static const char *axis_text(rk_variants *variants, const rk_shape *shape, int axis) {
    return axis == shape->rank - 1 ? "its last axis" : rk_variants_text(variants, "axis %d", axis);
}

static rk_attempt test_dim(rk_variants *variants, size_t field, int axis, int64_t size, const char *need) {
    rk_edit_dim(variants->arena, rk_variants_draft(variants), field, axis, size, false);
    return rk_variants_test_shape(variants, field, need);
}

static void explain_emptiness(rk_variants *variants, size_t field) {
    rk_shape shape = rk_field_get(variants->minimal, field).shape;
    if (rk_shape_count(&shape) != 0)
        return;
    const char *need = rk_variants_text(variants, "%s empty", name_of(variants, field));
    rk_case *draft = rk_variants_draft(variants);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] == 0)
            rk_edit_dim(variants->arena, draft, field, axis, 1, false);
    rk_variants_test_shape(variants, field, need);
}

/* Lines the tensor's axes up with another's from the end, and makes one pair of them equal. */
static bool explain_difference(rk_variants *variants, size_t field, size_t other, bool broadcasts) {
    rk_shape own = rk_field_get(variants->minimal, field).shape,
             theirs = rk_field_get(variants->minimal, other).shape;
    /* The length of a list of pads or axes is no measure for the data. */
    bool is_parameter = !broadcasts && theirs.rank == 1 &&
                        rk_dtype_in(rk_field_get(variants->minimal, other).dtype, RK_INDICES) &&
                        !rk_dtype_in(rk_field_get(variants->minimal, field).dtype, RK_INDICES);
    for (int axis = MAX(own.rank - theirs.rank, 0); axis < own.rank; axis++) {
        int64_t size = own.dims[axis], wanted = theirs.dims[axis + theirs.rank - own.rank];
        if (size == 0 || size >= wanted)
            continue;
        rk_edit_dim(variants->arena, rk_variants_draft(variants), field, axis, wanted, false);
        if (rk_variants_try(variants) != RK_ACCEPTED)
            continue;
        const char *name = name_of(variants, field), *where = axis_text(variants, &own, axis);
        rk_variants_test_shape(
            variants, field,
            broadcasts && size == 1 ? rk_variants_text(variants, "%s broadcast on %s", name, where)
            : is_parameter
                ? rk_variants_text(variants, "%s shorter than %" PRId64 " on %s", name, wanted, where)
                : rk_variants_text(variants, "%s shorter than %s on %s", name, name_of(variants, other),
                                   where));
        return true;
    }
    return false;
}

static bool explain_broadcast(rk_variants *variants, size_t field, size_t other) {
    rk_array array = rk_field_get(variants->minimal, field), theirs = rk_field_get(variants->minimal, other);
    rk_shape shape;
    if (!rk_shape_broadcast(&array.shape, &theirs.shape, &shape) || !rk_shape_equal(&shape, &theirs.shape) ||
        rk_shape_count(&shape) <= rk_array_count(&array))
        return false;
    rk_field_set(variants->arena, rk_variants_draft(variants), field,
                 rk_array_expanded(variants->arena, &array, shape));
    return rk_variants_try(variants) == RK_ACCEPTED &&
           rk_variants_test_shape(variants, field,
                                  rk_variants_text(variants, "%s broadcast against %s",
                                                   name_of(variants, field), name_of(variants, other))) ==
               RK_ACCEPTED;
}

/* Axes at the front renumber the others, and axes at the end change what is broadcast. A rank is only to
 * blame if the failure goes away with both. The draft is left with those at the front. */
static rk_attempt try_raised(rk_variants *variants, size_t first, size_t end, int rank) {
    rk_attempt result = RK_UNTRIED;
    for (int at_end = 1; at_end >= 0 && result != RK_FAILS_ALIKE; at_end--) {
        rk_case *draft = rk_variants_draft(variants);
        for (size_t field = first; field < end; field++)
            rk_edit_raise_rank(variants->arena, draft, field, rank, at_end);
        result = rk_variants_try(variants);
    }
    return result;
}

/* All ranks rise together for as long as it fails, which spares a dying process for each tensor. A higher
 * rank that is refused shows nothing: attributes may have an item for each axis. */
static void explain_low_ranks(rk_variants *variants) {
    enum { GREATEST_RANK = 5 };
    size_t tensors = rk_case_tensor_count(variants->minimal);
    int rank = 1;
    while (rank <= GREATEST_RANK && try_raised(variants, 0, tensors, rank) == RK_FAILS_ALIKE)
        rank++;
    if (rank > GREATEST_RANK)
        return;
    unsigned noted = variants->needs->len;
    for (size_t field = 0; field < tensors; field++) {
        const char *name = name_of(variants, field);
        int raised = MAX(rank, rk_field_get(variants->minimal, field).shape.rank + 1);
        if (try_raised(variants, field, field + 1, MIN(raised, RK_MAX_RANK)) == RK_ACCEPTED)
            rk_variants_test_shape(variants, field,
                                   raised == 1
                                       ? rk_variants_text(variants, "%s of rank 0", name)
                                       : rk_variants_text(variants, "%s of a rank below %d", name, raised));
    }
    if (noted == variants->needs->len && try_raised(variants, 0, tensors, rank) == RK_ACCEPTED)
        rk_variants_test(
            variants, rk_variants_text(variants, "an input of a rank below %d", rank),
            rk_variants_text(variants, "leading axes of size 1 bring every input up to rank %d", rank));
}

static void explain_high_rank(rk_variants *variants, size_t field) {
    rk_shape shape = rk_field_get(variants->minimal, field).shape;
    for (int axis = 0; axis < shape.rank && shape.rank > 1; axis++) {
        rk_edit_drop_axis(variants->arena, rk_variants_draft(variants), field, axis);
        if (shape.dims[axis] != 1 || rk_variants_try(variants) != RK_ACCEPTED)
            continue;
        rk_variants_test_shape(
            variants, field,
            rk_variants_text(variants, "%s of a rank above %d", name_of(variants, field), shape.rank - 1));
        return;
    }
}

static void explain_size(rk_variants *variants, int64_t size) {
    size_t places = 0, field = 0;
    int axis = 0;
    for (size_t i = 0; i < rk_case_tensor_count(variants->minimal); i++) {
        rk_shape shape = rk_field_get(variants->minimal, i).shape;
        for (int at = 0; at < shape.rank; at++)
            if (shape.dims[at] == size && places++ == 0) {
                field = i;
                axis = at;
            }
    }
    rk_shape shape = rk_field_get(variants->minimal, field).shape;
    const char *name = name_of(variants, field);
    if (places == 1) {
        test_dim(variants, field, axis, size - 1,
                 shape.rank == 1 ? rk_variants_text(variants, "%s longer than %" PRId64, name, size - 1)
                                 : rk_variants_text(variants, "%s longer than %" PRId64 " on %s", name,
                                                    size - 1, axis_text(variants, &shape, axis)));
        return;
    }
    rk_edit_sizes(variants->arena, rk_variants_draft(variants),
                  &(rk_resizing){.size_for = rk_size_swapped, .from = size, .to = size - 1});
    rk_variants_test(variants, rk_variants_text(variants, "sizes above %" PRId64, size - 1),
                     rk_variants_text(variants, "every size of %" PRId64 " is %" PRId64, size, size - 1));
}

void rk_explain_shapes(rk_variants *variants) {
    enum { MOST_COMPARED = 6 };
    size_t tensors = rk_case_tensor_count(variants->minimal);
    const rk_operator *described = rk_operator_find(variants->minimal->op);
    bool differs = false, broadcasts = described && (described->traits & RK_ELEMENTWISE);
    for (size_t field = 0; field < tensors; field++) {
        explain_emptiness(variants, field);
        for (size_t other = 0; other < MIN(tensors, MOST_COMPARED) && !differs; other++)
            differs = explain_difference(variants, field, other, broadcasts) ||
                      (broadcasts && explain_broadcast(variants, field, other));
    }
    if (!differs)
        explain_low_ranks(variants);
    /* That a difference takes its axis, and a size of 2, to show goes without saying. */
    for (size_t field = 0; field < tensors && !differs; field++)
        explain_high_rank(variants, field);
    for (int64_t size = differs ? 2 : 1; (size = rk_case_next_size(variants->minimal, size));)
        explain_size(variants, size);
}
