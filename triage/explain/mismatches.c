/* Failures that need two tensors to disagree in size. */
#include "harnesses/generate/roles.h"
#include "harnesses/operator.h"
#include "triage/explain/variants.h"

#include <inttypes.h>

/* A short overrun may end in the padding that alignment adds. */
enum { MOST_COMPARED = 8, PAST_ANY_PADDING = 66 };

/* One axis of one tensor. */
typedef struct extent {
    size_t field;
    int axis;
} extent;

static rk_array array_of(const rk_variants *variants, size_t field) {
    return rk_field_get(&variants->failing, field);
}

static size_t compared_count(const rk_variants *variants) {
    return MIN(rk_case_tensor_count(&variants->failing), MOST_COMPARED);
}

static bool broadcasts(const rk_variants *variants) {
    const rk_operator *described = rk_operator_find(variants->failing.op);
    return described && (described->traits & RK_ELEMENTWISE);
}

/* Then two axes are not linked, and only the number of elements counts. */
static bool may_grow_elsewhere(rk_variants *variants, extent own) {
    rk_case working = variants->draft;
    rk_shape shape = array_of(variants, own.field).shape;
    int64_t grown = rk_field_get(&working, own.field).shape.dims[own.axis];
    bool works = false;
    for (int axis = 0; axis < shape.rank && !works; axis++) {
        rk_edit_dim(variants->arena, rk_variants_draft(variants), own.field, axis, shape.dims[axis] * grown,
                    false);
        works = axis != own.axis && rk_variants_works(variants);
    }
    variants->draft = working;
    return works;
}

static bool note_shorter(rk_variants *variants, extent own, extent other) {
    rk_shape shape = array_of(variants, own.field).shape, theirs = array_of(variants, other.field).shape;
    const char *name = rk_variants_field_name(variants, own.field),
               *partner = rk_variants_field_name(variants, other.field),
               *key = rk_variants_field_key(variants, "shape", own.field);
    if (broadcasts(variants) && shape.dims[own.axis] == 1)
        return rk_variants_note(variants, RK_NEEDS_MISMATCH, "broadcast", "%s is broadcast along %s", name,
                                own.axis == shape.rank - 1 ? "its last axis"
                                                           : rk_variants_text(variants, "axis %d", own.axis));
    if (shape.rank == 1 && theirs.rank == 1)
        return rk_variants_note(variants, RK_NEEDS_MISMATCH, key, "%s is shorter than %s", name, partner);
    if (shape.rank > 1 && own.axis == other.axis)
        return rk_variants_note(variants, RK_NEEDS_MISMATCH, key, "%s is shorter than %s on axis %d", name,
                                partner, own.axis);
    if (shape.rank > 1 && own.field != other.field && variants->options->form == RK_FORM_BAD_ACCESS &&
        may_grow_elsewhere(variants, own))
        return rk_variants_note(variants, RK_NEEDS_MISMATCH, key, "%s has too few elements for %s", name,
                                partner);
    return rk_variants_note(
        variants, RK_NEEDS_MISMATCH, key, "%s is shorter than %s",
        shape.rank > 1 ? rk_variants_text(variants, "axis %d of %s", own.axis, name) : name,
        theirs.rank > 1 ? rk_variants_text(variants, "axis %d of %s", other.axis, partner) : partner);
}

/* The axes that tensors share are mostly lined up, from the end or from the front; a vector may go with any.
 */
static bool may_be_linked(const rk_variants *variants, extent own, extent other) {
    int rank = array_of(variants, own.field).shape.rank, theirs = array_of(variants, other.field).shape.rank;
    return own.field != other.field &&
           (own.axis - rank == other.axis - theirs ||
            (!broadcasts(variants) && (rank == 1 || theirs == 1 || own.axis == other.axis)));
}

/* The length of a list of pads or axes is no measure for the data. */
static bool is_parameter(const rk_variants *variants, size_t field, size_t data) {
    rk_array array = array_of(variants, field);
    return !broadcasts(variants) && array.shape.rank == 1 && rk_dtype_in(array.dtype, RK_INDICES) &&
           !rk_dtype_in(array_of(variants, data).dtype, RK_INDICES) && variants->options->is_valid;
}

/* A list of integers often has a fixed length, which another tensor may have by chance. */
static bool is_measured_by(rk_variants *variants, extent own, extent other) {
    rk_array array = array_of(variants, own.field);
    rk_case working = variants->draft;
    if (array.shape.rank != 1 || !rk_dtype_in(array.dtype, RK_INDICES) ||
        !rk_variants_guide(variants, own.field))
        return true;
    int64_t size = array_of(variants, other.field).shape.dims[other.axis] + 1;
    rk_edit_dim(variants->arena, rk_variants_draft(variants), own.field, 0, size - 1, false);
    rk_edit_dim(variants->arena, &variants->draft, other.field, other.axis, size + PAST_ANY_PADDING, false);
    bool is_independent = rk_variants_works(variants);
    variants->draft = working;
    return !is_independent;
}

/* An axis that keeps its size in the anchor, which is as small as can be, has that size by some rule, as the
 * four corners of a box do. Another's equals it only by chance. */
static bool has_fixed_size(const rk_variants *variants, extent other) {
    const rk_array *guide = rk_variants_guide(variants, other.field);
    rk_shape shape = array_of(variants, other.field).shape;
    return guide && guide->shape.rank == shape.rank &&
           guide->shape.dims[other.axis] == shape.dims[other.axis];
}

/* Whether the failure comes back when the other axis grows, and goes again when its own follows. */
static bool grow_together(rk_variants *variants, extent own, extent other) {
    rk_case working = variants->draft;
    int64_t size = array_of(variants, other.field).shape.dims[other.axis] + PAST_ANY_PADDING;
    variants->draft = rk_case_copy(variants->arena, &working);
    rk_edit_dim(variants->arena, &variants->draft, other.field, other.axis, size, false);
    bool comes_back = rk_variants_try(variants) >= RK_FAILS_ALIKE;
    rk_edit_dim(variants->arena, &variants->draft, own.field, own.axis, size, false);
    bool follows = comes_back && rk_variants_works(variants);
    variants->draft = working;
    return follows;
}

static bool explain_short_axis(rk_variants *variants, extent own) {
    int64_t size = array_of(variants, own.field).shape.dims[own.axis];
    for (extent other = {0}; other.field < compared_count(variants); other.field++) {
        rk_shape theirs = array_of(variants, other.field).shape;
        for (other.axis = theirs.rank; other.axis-- > 0;) {
            if (theirs.dims[other.axis] <= MAX(size, 1) || !may_be_linked(variants, own, other) ||
                is_parameter(variants, other.field, own.field) ||
                rk_variants_is_result(variants, other.field))
                continue;
            rk_edit_dim(variants->arena, rk_variants_draft(variants), own.field, own.axis,
                        theirs.dims[other.axis], false);
            if (rk_variants_works(variants) && is_measured_by(variants, own, other) &&
                (!has_fixed_size(variants, other) || grow_together(variants, own, other)))
                return note_shorter(variants, own, other);
        }
    }
    return false;
}

/* A vector may have an item for each of a list among the attributes, and then grows with it. */
static bool explain_short_for_list(rk_variants *variants, size_t field) {
    const rk_case *failing = &variants->failing;
    rk_shape shape = array_of(variants, field).shape;
    for (size_t i = 0, tensors = rk_case_tensor_count(failing); shape.rank == 1 && i < failing->attr_count;
         i++) {
        int64_t length = (int64_t)failing->attrs[i].count;
        if (failing->attrs[i].kind != RK_ATTR_INT || !failing->attrs[i].is_list || length <= shape.dims[0] ||
            !shape.dims[0])
            continue;
        rk_edit_dim(variants->arena, rk_variants_draft(variants), tensors + i, 0, shape.dims[0], false);
        if (!rk_variants_works(variants))
            continue;
        rk_edit_dim(variants->arena, rk_variants_draft(variants), field, 0, length, false);
        if (rk_variants_works(variants))
            return note_shorter(variants, (extent){field, 0}, (extent){tensors + i, 0});
    }
    return false;
}

/* On several axes at once, or on axes that it lacks. */
static bool explain_smaller(rk_variants *variants, size_t field, size_t other) {
    rk_array array = array_of(variants, field), theirs = array_of(variants, other);
    rk_shape shape;
    if (!rk_shape_broadcast(&array.shape, &theirs.shape, &shape) || !rk_shape_equal(&shape, &theirs.shape) ||
        rk_shape_count(&shape) <= rk_array_count(&array) || rk_shape_count(&shape) > 1 << 16)
        return false;
    rk_variants_draft_with(variants, field, rk_array_expanded(variants->arena, &array, shape));
    return rk_variants_works(variants) &&
           rk_variants_note(
               variants, RK_NEEDS_MISMATCH,
               broadcasts(variants) ? "broadcast" : rk_variants_field_key(variants, "shape", field),
               broadcasts(variants) ? "%s is broadcast against %s" : "%s has fewer elements than %s",
               rk_variants_field_name(variants, field), rk_variants_field_name(variants, other));
}

bool rk_explain_too_short(rk_variants *variants, size_t field) {
    rk_array array = array_of(variants, field);
    const rk_array *guide = rk_variants_guide(variants, field);
    /* A valid call's tensors may differ as they like, and a change of size only changes what is computed. */
    if (variants->options->is_valid && !broadcasts(variants) && rk_operator_find(variants->failing.op))
        return false;
    for (int axis = array.shape.rank; axis-- > 0;)
        if ((!guide || guide->shape.rank != array.shape.rank ||
             guide->shape.dims[axis] > array.shape.dims[axis] || variants->suspects.count > 1) &&
            explain_short_axis(variants, (extent){field, axis}))
            return true;
    for (size_t other = 0; other < compared_count(variants) && !guide; other++)
        if ((broadcasts(variants) || !array.shape.rank) && explain_smaller(variants, field, other))
            return true;
    return !variants->options->is_valid && explain_short_for_list(variants, field);
}

enum { VECTORS = 1, SAME_RANK = 2, MOST_MEMBERS = 16 };

/* The axes of size `from` that would go with `long_one` in this way. */
static size_t group_of(const rk_variants *variants, const rk_case *item, extent long_one, int64_t from,
                       unsigned way, extent *members) {
    rk_array leader = rk_field_get(item, long_one.field);
    size_t count = 0;
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing) && count < MOST_MEMBERS;
         field++) {
        rk_shape shape = rk_field_get(item, field).shape;
        int axis = way & SAME_RANK && shape.rank == leader.shape.rank ? long_one.axis
                   : way & VECTORS && shape.rank == 1                 ? 0
                                                                      : -1;
        if (field != long_one.field && axis >= 0 && shape.dims[axis] == from)
            members[count++] = (extent){field, axis};
    }
    return count;
}

static void resize_all(rk_variants *variants, const extent *members, size_t count, int64_t size) {
    for (size_t i = 0; i < count; i++)
        rk_edit_dim(variants->arena, &variants->draft, members[i].field, members[i].axis, size, false);
}

/* Several tensors may be short. All grow, and then one shrinks again, so that the case breaks one rule. */
static bool explain_long_axis(rk_variants *variants, extent long_one, int64_t from, unsigned way) {
    int64_t size = array_of(variants, long_one.field).shape.dims[long_one.axis];
    extent members[MOST_MEMBERS];
    size_t count = group_of(variants, &variants->failing, long_one, from, way, members);
    rk_variants_draft(variants);
    resize_all(variants, members, count, size);
    if (!count || !rk_variants_works(variants))
        return false;
    rk_case working = variants->draft;
    for (size_t i = 0; i < count; i++) {
        variants->draft = rk_case_copy(variants->arena, &working);
        resize_all(variants, &members[i], 1, from);
        if (count > 1 && !rk_variants_adopt(variants))
            continue;
        variants->draft = working;
        return note_shorter(variants, members[i], long_one);
    }
    return false;
}

/* Any one other axis, its own tensor's too, as in a matrix that must be square. */
static bool explain_any_short_axis(rk_variants *variants, extent long_one, int64_t from) {
    enum { MOST_TRIED = 8 };
    int64_t size = array_of(variants, long_one.field).shape.dims[long_one.axis];
    unsigned tried = 0;
    for (extent own = {0}; own.field < compared_count(variants); own.field++) {
        rk_shape shape = array_of(variants, own.field).shape;
        for (own.axis = shape.rank; own.axis-- > 0;) {
            if (shape.dims[own.axis] != from || rk_variants_is_result(variants, own.field) ||
                tried++ >= MOST_TRIED)
                continue;
            rk_edit_dim(variants->arena, rk_variants_draft(variants), own.field, own.axis, size, false);
            if (rk_variants_works(variants) && grow_together(variants, own, long_one))
                return note_shorter(variants, own, long_one);
        }
    }
    return false;
}

/* A list among the attributes may hold a number for each item along the axis. */
static bool explain_short_list(rk_variants *variants, extent long_one, int64_t from) {
    const rk_case *failing = &variants->failing;
    rk_shape shape = array_of(variants, long_one.field).shape;
    for (size_t i = 0, tensors = rk_case_tensor_count(failing); i < failing->attr_count; i++) {
        rk_array list = array_of(variants, tensors + i);
        if (!list.dtype || !failing->attrs[i].is_list || rk_array_count(&list) != from)
            continue;
        rk_variants_draft_with(variants, tensors + i,
                               rk_array_resized(variants->arena, &list, RK_SHAPE(shape.dims[long_one.axis])));
        if (rk_variants_works(variants))
            return note_shorter(variants, (extent){tensors + i, 0}, long_one);
    }
    return false;
}

bool rk_explain_too_long(rk_variants *variants, size_t field) {
    rk_shape shape = array_of(variants, field).shape, good = rk_variants_guide(variants, field)->shape;
    /* Against a guide of another rank, all that can be said is that its axes are short. */
    if (good.rank != shape.rank && rk_shape_count(&good) == 1) {
        good = shape;
        for (int axis = 0; axis < good.rank; axis++)
            good.dims[axis] = 1;
    }
    for (int axis = 0; axis < shape.rank && shape.rank == good.rank; axis++)
        for (unsigned way = VECTORS | SAME_RANK; way > 0 && shape.dims[axis] > good.dims[axis]; way--)
            if (explain_long_axis(variants, (extent){field, axis}, good.dims[axis], way))
                return true;
    for (int axis = 0; axis < shape.rank && shape.rank == good.rank; axis++)
        if (shape.dims[axis] > good.dims[axis] &&
            (explain_any_short_axis(variants, (extent){field, axis}, good.dims[axis]) ||
             explain_short_list(variants, (extent){field, axis}, good.dims[axis])))
            return true;
    return false;
}

static bool is_short_beside(rk_variants *variants, const rk_case *working, extent own, extent other) {
    rk_array array = array_of(variants, own.field);
    bool is_vector = array.shape.rank == 1 && array_of(variants, other.field).shape.rank > 1;
    for (unsigned way = (VECTORS | SAME_RANK) + 1; way-- > 0;) {
        extent members[MOST_MEMBERS + 2] = {own, other};
        size_t count = 2 + group_of(variants, working, other, 1, way, members + 2);
        if (way && !(way & (is_vector ? VECTORS : SAME_RANK)))
            continue;
        variants->draft = rk_case_copy(variants->arena, working);
        resize_all(variants, members, count, PAST_ANY_PADDING);
        if (!rk_variants_works(variants))
            continue;
        variants->draft = rk_case_copy(variants->arena, &variants->draft);
        resize_all(variants, &own, 1, 1);
        return rk_variants_try(variants) == RK_FAILS_ALIKE;
    }
    return false;
}

bool rk_explain_empty_as_short(rk_variants *variants, size_t field, int axis) {
    enum { MOST_PARTNERS = 6 };
    rk_case working = variants->draft;
    extent own = {field, axis};
    unsigned tried = variants->options->is_valid ? MOST_PARTNERS : 0;
    for (extent other = {0}; other.field < compared_count(variants); other.field++) {
        rk_shape theirs = array_of(variants, other.field).shape;
        for (other.axis = 0; other.axis < theirs.rank; other.axis++)
            if (theirs.dims[other.axis] == 1 && may_be_linked(variants, own, other) &&
                tried++ < MOST_PARTNERS && is_short_beside(variants, &working, own, other)) {
                variants->draft = working;
                return note_shorter(variants, own, other);
            }
    }
    variants->draft = working;
    return false;
}

static bool explain_statement(rk_variants *variants, size_t list, size_t tensor) {
    rk_array stated = array_of(variants, list);
    rk_shape shape = array_of(variants, tensor).shape;
    for (int axis = 0; rk_array_count(&stated) == shape.rank && axis < shape.rank; axis++) {
        rk_array mended = rk_array_unshared(variants->arena, &stated);
        rk_array_set(&mended, axis, rk_scalar_from_int(mended.dtype, shape.dims[axis]));
        rk_variants_draft_with(variants, list, mended);
        if (rk_array_real(&stated, axis) > 0 && shape.dims[axis] && rk_variants_works(variants))
            return rk_variants_note(
                variants, RK_NEEDS_MISMATCH, rk_variants_field_key(variants, "shape", list),
                "%s does not fit the shape of %s on axis %d", rk_variants_field_name(variants, list),
                rk_variants_field_name(variants, tensor), axis);
    }
    return false;
}

bool rk_explain_stated_shape(rk_variants *variants) {
    for (size_t list = 0; list < rk_field_count(&variants->failing); list++) {
        rk_array stated = array_of(variants, list);
        if (!rk_dtype_in(stated.dtype, RK_INDICES) || stated.shape.rank != 1 || rk_array_count(&stated) < 3 ||
            !((RK_ROLES(SHAPE) | RK_ROLES(SIZE)) >>
                  rk_meaning_of(rk_variants_field_name(variants, list))->role &
              1))
            continue;
        for (size_t tensor = 0; tensor < compared_count(variants); tensor++)
            if (!rk_variants_is_result(variants, tensor) && explain_statement(variants, list, tensor))
                return true;
    }
    return false;
}
