/* What a failure needs of its values and attributes. */
#include "triage/explain/variants.h"

#include <inttypes.h>
#include <math.h>

static const char *value_text(rk_variants *variants, const rk_array *array, int64_t position) {
    double real = rk_array_real(array, position);
    if (rk_dtype_in(array->dtype, RK_SIGNED))
        return rk_variants_text(variants, "%" PRId64, rk_array_get(array, position).sint);
    if (rk_dtype_in(array->dtype, RK_UNSIGNED | RK_ONLY(RK_BOOL)))
        return rk_variants_text(variants, "%" PRIu64, rk_array_get(array, position).uint);
    if (!isfinite(real))
        return isnan(real) ? "NaN" : real < 0 ? "-inf" : "inf";
    return rk_arena_string(variants->arena, rk_real_format(rk_dtype_part(array->dtype), real).text);
}

/* NULL if they are too many to show. */
static const char *values_text(rk_variants *variants, const rk_array *array) {
    enum { MOST_SHOWN = 8 };
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (rk_array_stored(array) > MOST_SHOWN)
        return NULL;
    for (int64_t i = 0; i < rk_array_stored(array); i++)
        g_ptr_array_add(values, (char *)value_text(variants, array, i));
    return rk_variants_text(variants, values->len == 1 ? "%s" : "[%s]",
                            rk_variants_listed(variants, values, ", "));
}

enum { ZEROS, MIXED, ONES, TWOS };

static const struct {
    double first, step;
    const char *words;
} value_changes[] = {{0, 0, "0"}, {-2.5, 1.75, "mixed values"}, {1, 0, "1"}, {2, 0, "2"}};

static void change_values(rk_variants *variants, size_t field, size_t change) {
    rk_dtype dtype = rk_field_get(variants->minimal, field).dtype;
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
    for (size_t field = 0; field < rk_case_tensor_count(variants->minimal); field++) {
        rk_array array = rk_field_get(variants->minimal, field);
        if (rk_dtype_in(array.dtype, dtypes) && rk_array_count(&array)) {
            change_values(variants, field, change);
            any = true;
        }
    }
    return any && rk_variants_try(variants) == RK_FAILS_ALIKE;
}

/* What can be said of all float values together, or NULL. Zeros hide most wrong results. */
static const char *float_remark(rk_variants *variants) {
    if (!fails_with(variants, RK_FLOATS, MIXED))
        return NULL;
    if (fails_with(variants, RK_FLOATS, ZEROS))
        return "float values don't matter";
    return fails_with(variants, RK_FLOATS, TWOS) ? "it shows with ordinary float values, but not with zeros"
                                                 : NULL;
}

/* Values are only given as an example, since others may fail too. */
static const char *values_need(rk_variants *variants, size_t field, const rk_array *array) {
    const rk_case *minimal = variants->minimal;
    const char *name = rk_field_name(variants->arena, minimal, field), *shown = values_text(variants, array);
    size_t tensors = rk_case_tensor_count(minimal);
    if (!shown)
        return rk_variants_text(variants, "certain values in %s", name);
    if (field < tensors)
        return rk_variants_text(variants, "%s like %s in %s",
                                rk_array_stored(array) == 1 ? "a value" : "values", shown, name);
    if (minimal->attrs[field - tensors].kind == RK_ATTR_BOOL && !array->shape.rank)
        return rk_variants_text(variants, "%s %s", name, rk_array_int(array, 0) ? "true" : "false");
    return rk_variants_text(variants, "a setting like %s = %s", name, shown);
}

static void explain_field(rk_variants *variants, size_t field) {
    rk_array array = rk_field_get(variants->minimal, field);
    if (!rk_array_count(&array))
        return;
    const char *name = rk_field_name(variants->arena, variants->minimal, field),
               *need = values_need(variants, field, &array);
    unsigned alike = 0;
    for (size_t change = 0; change < G_N_ELEMENTS(value_changes) && alike < 2; change++) {
        if (rk_array_stored(&array) == 1 && rk_array_real(&array, 0) == value_changes[change].first)
            continue;
        rk_variants_draft(variants);
        change_values(variants, field, change);
        rk_attempt result = rk_variants_test(
            variants, need, rk_variants_text(variants, "%s holds %s", name, value_changes[change].words));
        if (result == RK_ACCEPTED)
            return;
        alike += result == RK_FAILS_ALIKE;
    }
    /* A value that other values can stand in for, and that none makes pass, is no hint. */
    unsigned index;
    if (alike && g_ptr_array_find_with_equal_func(variants->hints, need, g_str_equal, &index))
        g_ptr_array_remove_index(variants->hints, index);
}

void rk_explain_values(rk_variants *variants) {
    if (fails_with(variants, RK_ALL_DTYPES, ZEROS) && fails_with(variants, RK_ALL_DTYPES, MIXED)) {
        g_ptr_array_insert(variants->remarks, 0, "values don't matter");
        return;
    }
    const char *of_floats = float_remark(variants);
    if (of_floats)
        g_ptr_array_insert(variants->remarks, 0, (char *)of_floats);
    for (size_t field = 0; field < rk_case_tensor_count(variants->minimal); field++)
        if (!of_floats || !rk_dtype_in(rk_field_get(variants->minimal, field).dtype, RK_FLOATS))
            explain_field(variants, field);
}

void rk_explain_attrs(rk_variants *variants) {
    const rk_case *minimal = variants->minimal;
    for (size_t i = 0; i < minimal->attr_count; i++) {
        const char *name = minimal->attrs[i].name, *word = rk_case_string(minimal, name, NULL);
        unsigned before = variants->needs->len;
        explain_field(variants, rk_case_tensor_count(minimal) + i);
        if (variants->needs->len > before)
            continue;
        rk_case_remove_attr(rk_variants_draft(variants), name);
        if (rk_variants_try(variants) == RK_ACCEPTED)
            rk_variants_test(variants,
                             word ? rk_variants_text(variants, "a setting like %s = \"%.60s\"", name, word)
                                  : rk_variants_text(variants, "%s set", name),
                             rk_variants_text(variants, "%s is left at its default", name));
    }
}
