/* What a bad access points to: a tensor that is too small, an input that is not there, or a size that leaves
 * a remainder. Beside an anchor, which is as small as can be, these look like a size or a setting that is too
 * great. */
#include "triage/explain/variants.h"

#include <inttypes.h>

enum { ROOMY = 256, MOST_FIELDS = 24 };

static rk_array array_of(const rk_variants *variants, size_t field) {
    return rk_field_get(&variants->failing, field);
}

static int64_t count_of(const rk_variants *variants, size_t field) {
    rk_array array = array_of(variants, field);
    return rk_array_count(&array);
}

/* A tensor, or a list of floats: a list of integers mostly has an item for each axis. */
static bool is_buffer(const rk_variants *variants, size_t field) {
    size_t tensors = rk_case_tensor_count(&variants->failing);
    return field < tensors ? !rk_variants_is_result(variants, field)
                           : variants->failing.attrs[field - tensors].is_list &&
                                 variants->failing.attrs[field - tensors].kind == RK_ATTR_FLOAT;
}

static void grow(rk_variants *variants, size_t field, bool at_end, int64_t size) {
    rk_edit_raise_rank(variants->arena, &variants->draft, field, 1, true);
    rk_shape shape = rk_field_get(&variants->draft, field).shape;
    int axis = at_end ? shape.rank - 1 : 0;
    rk_edit_dim(variants->arena, &variants->draft, field, axis, MAX(size, shape.dims[axis]), false);
}

static bool works_grown(rk_variants *variants, unsigned fields, bool at_end, int64_t size) {
    rk_variants_draft(variants);
    for (size_t field = 0; field < MOST_FIELDS; field++)
        if (fields >> field & 1)
            grow(variants, field, at_end, size);
    return fields && rk_variants_works(variants);
}

static bool note_few_elements(rk_variants *variants, unsigned fields) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t field = 0; field < MOST_FIELDS; field++)
        if (fields >> field & 1)
            g_ptr_array_add(names, (char *)rk_variants_field_name(variants, field));
    size_t first = (size_t)g_bit_nth_lsf(fields, -1);
    const char *key = rk_variants_field_key(variants, "shape", first),
               *subject = rk_variants_listed(variants, names, " and ");
    if (names->len > 1)
        return rk_variants_note(variants, RK_NEEDS_MISMATCH, key, "%s have too few elements", subject);
    return rk_variants_note(variants, RK_NEEDS_MISMATCH, key, "%s has too few elements (%" PRId64 ")",
                            subject, count_of(variants, first));
}

static bool note_too_small(rk_variants *variants, unsigned fields, bool at_end) {
    int64_t size = ROOMY;
    while (size > 1 && works_grown(variants, fields, at_end, size / 2))
        size /= 2;
    works_grown(variants, fields, at_end, size);
    return note_few_elements(variants, fields);
}

static size_t largest_tensor(const rk_variants *variants) {
    size_t largest = 0;
    for (size_t field = 1; field < MIN(rk_case_tensor_count(&variants->failing), MOST_FIELDS); field++)
        largest = count_of(variants, field) > count_of(variants, largest) ? field : largest;
    return largest;
}

/* A library that takes a tensor of any great size does not check that size. */
bool rk_explain_too_small(rk_variants *variants) {
    size_t count = MIN(rk_field_count(&variants->failing), MOST_FIELDS), largest = largest_tensor(variants);
    for (int at_end = 1; at_end >= 0; at_end--) {
        unsigned unchecked = 0;
        for (size_t field = 0; field < count; field++) {
            if (!is_buffer(variants, field))
                continue;
            if (works_grown(variants, 1U << field, at_end, ROOMY))
                return note_too_small(variants, 1U << field, at_end);
            if (rk_variants_try(variants) >= RK_FAILS_ALIKE)
                unchecked |= 1U << field;
        }
        /* The largest tensor, or else the first, sets the size of the work. */
        size_t kept = works_grown(variants, unchecked & ~(1U << largest), at_end, ROOMY) ? largest : 0;
        unchecked &= ~(1U << kept);
        if (!works_grown(variants, unchecked, at_end, ROOMY))
            continue;
        for (size_t field = 0; field < count; field++)
            if (unchecked >> field & 1 && works_grown(variants, unchecked & ~(1U << field), at_end, ROOMY))
                unchecked &= ~(1U << field);
        return note_too_small(variants, unchecked, at_end);
    }
    return false;
}

/* One more element changes nothing, so its size is not checked; and many more end this failure. */
bool rk_explain_unchecked_size(rk_variants *variants) {
    for (size_t field = 0; field < MIN(rk_field_count(&variants->failing), MOST_FIELDS); field++)
        for (int at_end = 1; at_end >= 0 && is_buffer(variants, field); at_end--) {
            rk_shape shape = array_of(variants, field).shape;
            rk_variants_draft(variants);
            grow(variants, field, at_end, shape.rank ? shape.dims[at_end ? shape.rank - 1 : 0] + 1 : 2);
            if (rk_try(variants->attempts, &variants->draft) != RK_FAILS_ALIKE)
                continue;
            grow(variants, field, at_end, ROOMY);
            if (rk_variants_ends_failure(variants))
                return note_few_elements(variants, 1U << field);
        }
    return false;
}

bool rk_explain_result_shape(rk_variants *variants) {
    for (size_t field = 1; field < rk_case_tensor_count(&variants->failing); field++) {
        rk_array own = array_of(variants, field);
        rk_shape good = array_of(variants, 0).shape;
        /* A call that fails for its result's layout works with any other tensor. */
        if (!rk_variants_is_result(variants, field) || rk_shape_equal(&own.shape, &good) || own.has_strides ||
            own.offset)
            continue;
        rk_variants_draft_with(variants, field, rk_array_resized(variants->arena, &own, good));
        if (rk_variants_works(variants))
            return rk_variants_note(variants, RK_NEEDS_MISMATCH,
                                    rk_variants_field_key(variants, "shape", field),
                                    "%s has shape %s (%s works)", rk_variants_field_name(variants, field),
                                    rk_shape_format(&own.shape).text, rk_shape_format(&good).text);
    }
    return false;
}

static bool works_with_stand_ins(rk_variants *variants, rk_argument_ids inputs, unsigned chosen,
                                 const rk_array *stand_in) {
    rk_variants_draft(variants);
    for (size_t i = 0; i < inputs.count; i++)
        if (chosen >> i & 1)
            rk_variants_supply(variants, inputs.items[i], stand_in);
    return chosen && rk_variants_works(variants);
}

/* The inputs that must be given for the call to work, as bits; or 0. */
static unsigned needed_inputs(rk_variants *variants, rk_argument_ids omitted, const rk_array *stand_in) {
    unsigned chosen = (1U << omitted.count) - 1;
    for (size_t i = 0; i < omitted.count; i++)
        if (works_with_stand_ins(variants, omitted, 1U << i, stand_in))
            return 1U << i;
    if (!works_with_stand_ins(variants, omitted, chosen, stand_in))
        return 0;
    for (size_t i = 0; i < omitted.count; i++)
        if (works_with_stand_ins(variants, omitted, chosen & ~(1U << i), stand_in))
            chosen &= ~(1U << i);
    return chosen;
}

bool rk_explain_absent_inputs(rk_variants *variants) {
    enum { MOST_OMITTED = 6 };
    rk_argument_id items[MOST_OMITTED];
    rk_argument_ids omitted = {items, 0};
    for (rk_argument_id argument = {1, NULL};
         omitted.count < MOST_OMITTED && rk_variants_is_in_schema(variants, argument); argument.input++)
        if (!rk_argument_is_given(&variants->failing, argument))
            items[omitted.count++] = argument;
    const rk_dtype dtypes[] = {array_of(variants, 0).dtype, RK_INT64};
    for (size_t i = 0; i < G_N_ELEMENTS(dtypes); i++) {
        rk_array stand_in = rk_array_new(variants->arena, dtypes[i], RK_SHAPE(1));
        unsigned needed = needed_inputs(variants, omitted, &stand_in);
        if (!works_with_stand_ins(variants, omitted, needed, &stand_in))
            continue;
        rk_argument_ids given = {items, 0};
        for (size_t k = 0; k < omitted.count; k++)
            if (needed >> k & 1)
                items[given.count++] = items[k];
        return rk_note_contrast(variants, given);
    }
    return false;
}

bool rk_explain_absent_output(rk_variants *variants) {
    for (size_t output = 0; output < variants->failing.outputs; output++) {
        if (!rk_case_omits(&variants->failing, output))
            continue;
        rk_variants_draft(variants)->omitted_outputs = NULL;
        return rk_variants_works(variants) && rk_variants_note(variants, RK_NEEDS_OMISSION, "omitted:output",
                                                               "output %zu is omitted", output);
    }
    return false;
}

/* With `in_step`, in each tensor that has the same size as far from its end. */
static rk_attempt try_size(rk_variants *variants, size_t field, int axis, bool in_step, int64_t size) {
    rk_shape own = array_of(variants, field).shape;
    rk_case *draft = rk_variants_draft(variants);
    for (size_t other = 0; other < rk_case_tensor_count(draft); other++) {
        rk_shape shape = array_of(variants, other).shape;
        int at = axis + shape.rank - own.rank;
        if ((other == field || in_step) && at >= 0 && shape.dims[at] == own.dims[axis])
            rk_edit_dim(variants->arena, draft, other, at, size, false);
    }
    return rk_variants_try(variants);
}

/* Two multiples work, and the size after the first fails again. The draft is left at that first one. */
static bool needs_multiple(rk_variants *variants, size_t field, int axis, bool in_step, int64_t factor) {
    int64_t size = array_of(variants, field).shape.dims[axis], next = size - size % factor + factor;
    return size % factor && try_size(variants, field, axis, in_step, next) == RK_ACCEPTED &&
           try_size(variants, field, axis, in_step, next + factor) == RK_ACCEPTED &&
           try_size(variants, field, axis, in_step, next + 1) == RK_FAILS_ALIKE &&
           try_size(variants, field, axis, in_step, next) == RK_ACCEPTED;
}

static bool note_multiple(rk_variants *variants, size_t field, int axis, const char *factor) {
    return rk_variants_note(variants, RK_NEEDS_MISMATCH, rk_variants_field_key(variants, "shape", field),
                            "the size of %s on axis %d is not a multiple of %s",
                            rk_variants_field_name(variants, field), axis, factor);
}

static bool explain_remainder(rk_variants *variants, size_t field, int axis, bool in_step) {
    enum { MOST_FACTOR = 64, COMMON_MULTIPLE = 192 };
    static const int64_t factors[] = {2, 3, 4, 8, 16, 32, MOST_FACTOR};
    const rk_case *failing = &variants->failing;
    for (const rk_attr *attr = failing->attrs; attr < failing->attrs + failing->attr_count; attr++)
        if (attr->kind == RK_ATTR_INT && !attr->is_list && *attr->ints > 1 && *attr->ints <= MOST_FACTOR &&
            needs_multiple(variants, field, axis, in_step, *attr->ints))
            return note_multiple(variants, field, axis,
                                 rk_variants_text(variants, "%s (%" PRId64 ")",
                                                  rk_variants_name(variants, (rk_argument_id){0, attr->name}),
                                                  *attr->ints));
    /* Each factor that is tried in vain costs a process. */
    if (!needs_multiple(variants, field, axis, in_step, COMMON_MULTIPLE))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
        if (needs_multiple(variants, field, axis, in_step, factors[i]))
            return note_multiple(variants, field, axis, rk_variants_text(variants, "%" PRId64, factors[i]));
    return false;
}

bool rk_explain_remainder(rk_variants *variants, size_t field) {
    enum { MOST_AXES = 4 };
    int rank = array_of(variants, field).shape.rank;
    for (int axis = rank; axis-- > MAX(rank - MOST_AXES, 0);)
        if (explain_remainder(variants, field, axis, false) || explain_remainder(variants, field, axis, true))
            return true;
    return false;
}
