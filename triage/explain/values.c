/* What a failure needs of its values and attributes. */
#include "harnesses/generate/roles.h"
#include "harnesses/term.h"
#include "triage/explain/variants.h"

#include <inttypes.h>
#include <math.h>

static const char *value_text(rk_variants *variants, const rk_array *array, int64_t position) {
    double real = rk_array_real(array, position);
    if (rk_dtype_in(array->dtype, RK_SIGNED))
        return rk_variants_text(variants, "%" PRId64, rk_array_get(array, position).sint);
    if (rk_dtype_in(array->dtype, RK_UNSIGNED | RK_ONLY(RK_BOOL)))
        return rk_variants_text(variants, "%" PRIu64, rk_array_get(array, position).uint);
    if (rk_dtype_in(array->dtype, RK_COMPLEX))
        return rk_variants_text(variants, "%g%+gj",
                                rk_load(rk_dtype_part(array->dtype), array->values, 2 * position).real,
                                rk_load(rk_dtype_part(array->dtype), array->values, 2 * position + 1).real);
    if (!isfinite(real))
        return isnan(real) ? "NaN" : real < 0 ? "-inf" : "inf";
    return rk_arena_string(variants->arena, rk_real_format(array->dtype, real).text);
}

const char *rk_values_text(rk_variants *variants, const rk_array *array) {
    enum { MOST_SHOWN = 8 };
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (rk_array_stored(array) > MOST_SHOWN)
        return NULL;
    for (int64_t i = 0; i < rk_array_stored(array); i++)
        g_ptr_array_add(values, (char *)value_text(variants, array, i));
    return rk_variants_text(variants, values->len == 1 ? "%s" : "[%s]",
                            rk_variants_listed(variants, values, ", "));
}

const char *rk_attr_text(rk_variants *variants, const rk_attr *attr) {
    if (!attr || attr->kind == RK_ATTR_NONE)
        return attr ? "None" : "omitted";
    if (attr->kind == RK_ATTR_BOOL && !attr->is_list)
        return attr->ints[0] ? "true" : "false";
    if (attr->kind == RK_ATTR_STRING)
        return !attr->count ? "[]"
                            : rk_variants_text(variants,
                                               !attr->is_list    ? "\"%.60s\""
                                               : attr->count > 1 ? "[\"%.60s\", ...]"
                                                                 : "[\"%.60s\"]",
                                               attr->strings[0]);
    rk_array numbers = rk_attr_numbers(attr);
    const char *text = rk_values_text(variants, &numbers);
    if (!text)
        return rk_variants_text(variants, "%" PRId64 " numbers", rk_array_count(&numbers));
    return attr->is_list && attr->count == 1 ? rk_variants_text(variants, "[%s]", text) : text;
}

enum { ZEROS, MIXED, ONES, TWOS };

static const struct { double first, step; } value_changes[] = {{0, 0}, {-2.5, 1.75}, {1, 0}, {2, 0}};

static void change_values(rk_variants *variants, size_t field, size_t change) {
    rk_dtype dtype = rk_field_get(&variants->failing, field).dtype;
    if (value_changes[change].step == 0)
        rk_edit_fill(variants->arena, &variants->draft, field,
                     rk_scalar_from_real(dtype, value_changes[change].first));
    else
        rk_edit_count_up(variants->arena, &variants->draft, field, value_changes[change].first,
                         value_changes[change].step);
}

static bool fails_with(rk_variants *variants, rk_dtypes dtypes, size_t change) {
    bool any = false;
    rk_variants_draft(variants);
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing); field++) {
        rk_array array = rk_field_get(&variants->failing, field);
        if (rk_dtype_in(array.dtype, dtypes) && rk_array_count(&array)) {
            if (rk_holds_codes(variants, field))
                return false;
            change_values(variants, field, change);
            any = true;
        }
    }
    return any && rk_variants_try(variants) == RK_FAILS_ALIKE;
}

rk_dtypes rk_remark_on_values(rk_variants *variants) {
    /* A lone element is not positive in either of the other changes, and a formula may be wrong only then. */
    if (variants->options->form == RK_FORM_WRONG_VALUE && !fails_with(variants, RK_FLOATS, TWOS) &&
        rk_variants_works(variants))
        return 0;
    if (fails_with(variants, RK_ALL_DTYPES, MIXED) && fails_with(variants, RK_ALL_DTYPES, ZEROS)) {
        g_ptr_array_insert(variants->remarks, 0, "values don't matter");
        return RK_ALL_DTYPES;
    }
    /* Zeros hide most wrong results. */
    const char *remark = !fails_with(variants, RK_FLOATS, MIXED)  ? NULL
                         : fails_with(variants, RK_FLOATS, ZEROS) ? "float values don't matter"
                         : fails_with(variants, RK_FLOATS, TWOS)
                             ? "it shows with ordinary float values, but not with zeros"
                             : NULL;
    if (remark)
        g_ptr_array_insert(variants->remarks, 0, (char *)remark);
    return remark ? RK_FLOATS : 0;
}

/* Leaves a draft that works with other values in the field; of a graph, one that is still rewritten if any
 * is. */
static bool find_other_values(rk_variants *variants, size_t field) {
    static const size_t order[] = {ONES, ZEROS, MIXED, TWOS};
    rk_array array = rk_field_get(&variants->failing, field);
    unsigned alike = 0;
    rk_case working = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(order) && alike < 3 && rk_array_count(&array); i++) {
        if (rk_array_stored(&array) == 1 && rk_array_real(&array, 0) == value_changes[order[i]].first)
            continue;
        rk_variants_draft(variants);
        change_values(variants, field, order[i]);
        rk_attempt result = rk_variants_try(variants);
        if (result == RK_ACCEPTED &&
            (!variants->failing.graph || !array.constant || rk_variants_is_rewritten(variants)))
            return true;
        working = result == RK_ACCEPTED && !working.op ? variants->draft : working;
        alike += result == RK_FAILS_ALIKE;
    }
    variants->draft = working.op ? working : variants->draft;
    return working.op != NULL;
}

/* In rising order of how likely it is to be to blame. */
typedef enum oddness { ORDINARY, ZERO, NEGATIVE, TINY, LARGE, INFINITE, NOT_A_NUMBER } oddness;

static oddness oddness_of(double value) {
    enum { LEAST_LARGE = 64 };
    return isnan(value)                    ? NOT_A_NUMBER
           : isinf(value)                  ? INFINITE
           : fabs(value) >= LEAST_LARGE    ? LARGE
           : value == 0                    ? ZERO
           : fabs(value) * (1 << 16) < 1.0 ? TINY
           : value < 0                     ? NEGATIVE
                                           : ORDINARY;
}

static bool is_odder(double value, double other) {
    return oddness_of(value) > oddness_of(other) ||
           (oddness_of(value) == oddness_of(other) && fabs(value) > fabs(other));
}

/* A value that `harmless` has in the same place is not to blame. That may be NULL. */
static int64_t oddest_position(const rk_array *array, const rk_array *harmless) {
    bool compares = harmless && rk_array_count(harmless) == rk_array_count(array);
    int64_t oddest = -1;
    for (int64_t i = 0; i < rk_array_stored(array); i++) {
        double value = rk_array_real(array, i);
        if (!(compares && value == rk_array_real(harmless, i)) &&
            (oddest < 0 || is_odder(value, rk_array_real(array, oddest))))
            oddest = i;
    }
    return MAX(oddest, 0);
}

static bool holds_indices(const char *name, const rk_array *array) {
    uint64_t roles = RK_ROLES(INDEX) | RK_ROLES(SEGMENTS) | RK_ROLES(LABELS) | RK_ROLES(PIVOTS);
    return rk_dtype_in(array->dtype, RK_INTEGERS) && (roles >> rk_meaning_of(name)->role & 1);
}

/* In a graph most constants have some other value that hides a fault. A sign is to blame only if it alone is.
 */
static bool is_odd_in_graph(rk_variants *variants, size_t field, oddness odd) {
    rk_array array = rk_field_get(&variants->failing, field);
    if (odd >= INFINITE || !array.constant)
        return odd >= INFINITE;
    if (odd != NEGATIVE)
        return rk_dtype_in(array.dtype, RK_INDICES) && odd == ZERO &&
               variants->options->form != RK_FORM_WRONG_VALUE;
    rk_case working = variants->draft;
    rk_array positive = rk_array_unshared(variants->arena, &array);
    for (int64_t i = 0; i < rk_array_count(&positive); i++)
        rk_array_set(&positive, i, rk_scalar_from_real(array.dtype, fabs(rk_array_real(&array, i))));
    rk_variants_draft_with(variants, field, positive);
    bool is_odd = rk_variants_works(variants);
    variants->draft = is_odd ? variants->draft : working;
    return is_odd;
}

/* A size, a count or an offset, and not data to compute with. */
static bool is_parameter(rk_variants *variants, size_t field) {
    return rk_meaning_of(rk_variants_field_name(variants, field))->role > RK_ROLE_NUMBER;
}

static bool note_values(rk_variants *variants, size_t field) {
    /* Any of a wrong result's operands may hold the value, and its size decides how it goes wrong. */
    static const char *const keys[] = {
        "values", "values", "values negative", "values tiny", "values large", "values large", "nan"};
    rk_array array = rk_field_get(&variants->failing, field), good = rk_field_get(&variants->draft, field);
    int64_t position = oddest_position(&array, &good);
    oddness odd = oddness_of(rk_array_real(&array, position));
    const rk_explainer_options *options = variants->options;
    const char *name = rk_variants_field_name(variants, field), *all = rk_values_text(variants, &array),
               *one = value_text(variants, &array, position),
               *key = options->is_wrong ? keys[odd] : rk_variants_field_key(variants, "value", field);
    /* What is an input in one opset is an attribute in another. */
    if (options->is_wrong && rk_dtype_in(array.dtype, RK_INDICES) && is_parameter(variants, field))
        key = rk_variants_field_key(variants, "attribute", field);
    if (!options->is_valid && !options->is_wrong && holds_indices(name, &array))
        return rk_variants_note(variants, RK_NEEDS_ODD_VALUE, key, "%s holds an index out of range (%s)",
                                name, all ? all : one);
    bool is_odd = variants->failing.graph ? is_odd_in_graph(variants, field, odd)
                                          : odd > ZERO || (odd == ZERO && !options->is_wrong);
    return rk_variants_note(variants, is_odd ? RK_NEEDS_ODD_VALUE : RK_NEEDS_VALUE, key, "%s holds %s", name,
                            odd >= INFINITE ? one
                            : all           ? all
                                            : rk_variants_text(variants, "values such as %s", one));
}

bool rk_explain_indices(rk_variants *variants) {
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing); field++) {
        rk_array array = rk_field_get(&variants->failing, field);
        if (!rk_dtype_in(array.dtype, RK_INTEGERS) || !rk_array_count(&array) ||
            !holds_indices(rk_variants_field_name(variants, field), &array))
            continue;
        rk_variants_draft(variants);
        change_values(variants, field, ZEROS);
        if (rk_variants_works(variants))
            return note_values(variants, field);
    }
    return false;
}

/* With a sum or a product to keep, no other values may work. That it ends in a refusal must then do. */
bool rk_explain_odd_integers(rk_variants *variants, size_t field) {
    rk_array array = rk_field_get(&variants->failing, field);
    if (!rk_dtype_in(array.dtype, RK_INDICES) || !rk_array_count(&array))
        return false;
    double oddest = rk_array_real(&array, oddest_position(&array, NULL));
    oddness odd = oddness_of(oddest);
    rk_array plain = rk_array_unshared(variants->arena, &array);
    for (int64_t i = 0; i < rk_array_count(&plain); i++)
        if (oddness_of(rk_array_real(&plain, i)) == odd)
            rk_array_set(&plain, i, rk_scalar_from_int(plain.dtype, 1));
    rk_variants_draft_with(variants, field, plain);
    rk_attempt result = odd == ORDINARY ? RK_UNTRIED : rk_variants_try(variants);
    bool is_telling = fabs(oddest) >= INT32_MAX || (odd == NEGATIVE && variants->suspects.count > 1);
    return (result == RK_ACCEPTED || (result == RK_REFUSED && is_telling)) && note_values(variants, field);
}

bool rk_explain_values(rk_variants *variants, size_t field) {
    if (rk_variants_is_result(variants, field))
        return false;
    if (rk_holds_codes(variants, field))
        return rk_explain_codes(variants, field);
    rk_array array = rk_field_get(&variants->failing, field);
    const rk_array *guide = rk_variants_guide(variants, field);
    if (guide && rk_array_count(guide) && rk_array_count(&array)) {
        rk_array resized = rk_array_resized(variants->arena, guide, array.shape);
        resized.constant = array.constant;
        rk_variants_draft_with(variants, field, rk_array_cast(variants->arena, &resized, array.dtype));
        if (rk_variants_works(variants))
            return note_values(variants, field);
    }
    return find_other_values(variants, field) && note_values(variants, field);
}

bool rk_attr_shapes_a_window(const rk_attr *attr) {
    uint64_t roles = RK_ROLES(KERNEL) | RK_ROLES(STRIDE) | RK_ROLES(DILATION) | RK_ROLES(PADS);
    return roles >> rk_meaning_of(attr->name)->role & 1 && (attr->is_list || attr->kind == RK_ATTR_STRING);
}

/* A window can be spelled in many ways, and one fault in it shows with most of them. */
static const char *setting_key(rk_variants *variants, const rk_attr *attr) {
    if (variants->options->is_wrong && rk_attr_shapes_a_window(attr))
        return "window";
    if (!variants->options->is_wrong || attr->kind != RK_ATTR_STRING || !attr->count)
        return rk_variants_text(variants, "attribute:%s", attr->name);
    g_autofree char *word = g_uri_escape_string(attr->strings[0], NULL, FALSE);
    return rk_variants_text(variants, "attribute:%s=%.40s", attr->name, word);
}

static bool note_setting(rk_variants *variants, const rk_attr *attr) {
    rk_array numbers = rk_attr_numbers(attr);
    bool is_odd = numbers.dtype && rk_array_count(&numbers) && attr->kind != RK_ATTR_BOOL &&
                  !variants->options->is_wrong &&
                  oddness_of(rk_array_real(&numbers, oddest_position(&numbers, NULL))) > ORDINARY;
    return rk_variants_note(variants,
                            is_odd                          ? RK_NEEDS_ODD_VALUE
                            : rk_attr_shapes_a_window(attr) ? RK_NEEDS_WINDOW
                                                            : RK_NEEDS_SETTING,
                            setting_key(variants, attr), "%s is %s",
                            rk_variants_name(variants, (rk_argument_id){0, attr->name}),
                            rk_attr_text(variants, attr));
}

bool rk_explain_wide_integers(rk_variants *variants, bool or_ends) {
    const rk_case *failing = &variants->failing;
    size_t tensors = rk_case_tensor_count(failing);
    for (size_t field = rk_field_count(failing); field-- > 0;) {
        rk_array numbers = rk_field_get(failing, field);
        if (!rk_dtype_in(numbers.dtype, RK_INDICES) || !rk_array_count(&numbers) ||
            fabs(rk_array_real(&numbers, oddest_position(&numbers, NULL))) < INT32_MAX ||
            (field < tensors && !or_ends && !is_parameter(variants, field)))
            continue;
        rk_array narrow = rk_array_unshared(variants->arena, &numbers);
        for (int64_t at = 0; at < rk_array_count(&narrow); at++)
            if (fabs(rk_array_real(&narrow, at)) >= INT32_MAX)
                rk_array_set(&narrow, at, rk_scalar_from_int(narrow.dtype, 1));
        rk_variants_draft_with(variants, field, narrow);
        if (or_ends ? rk_variants_ends_failure(variants) : rk_variants_works(variants))
            return field < tensors ? note_values(variants, field)
                                   : note_setting(variants, &failing->attrs[field - tensors]);
    }
    return false;
}

/* With its own values, repeated or cut short. */
static bool works_with_length(rk_variants *variants, size_t field, size_t length) {
    rk_array numbers = rk_field_get(&variants->failing, field);
    if (!numbers.dtype)
        return false;
    rk_variants_draft_with(variants, field,
                           rk_array_resized(variants->arena, &numbers, RK_SHAPE((int64_t)length)));
    return rk_variants_works(variants);
}

bool rk_explain_attr(rk_variants *variants, const char *name) {
    const rk_case *failing = &variants->failing;
    const rk_attr *attr = rk_case_attr(failing, name),
                  *guide = variants->anchor ? rk_case_attr(variants->anchor, name) : NULL;
    if (!attr || attr->kind == RK_ATTR_NONE)
        return false;
    rk_argument_id argument = {0, attr->name};
    size_t field = rk_case_tensor_count(failing) + (size_t)(attr - failing->attrs);
    if (guide && attr->is_list && guide->is_list && guide->count != attr->count) {
        if (works_with_length(variants, field, guide->count))
            return rk_note_contrast(variants, (rk_argument_ids){&argument, 1});
        /* Unless the right length fails too, the contrast with the anchor says the same. */
        if (rk_variants_try(variants) != RK_FAILS_ALIKE)
            return false;
    }
    if (guide) {
        rk_argument_take(variants->arena, rk_variants_draft(variants), variants->anchor, argument);
        if (rk_variants_works(variants))
            return note_setting(variants, attr);
    }
    if (rk_attr_numbers(attr).dtype && find_other_values(variants, field))
        return note_setting(variants, attr);
    rk_case_remove_attr(rk_variants_draft(variants), name);
    return rk_variants_works(variants) && note_setting(variants, attr);
}
