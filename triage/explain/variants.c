#include "triage/explain/variants.h"

rk_case *rk_variants_draft(rk_variants *variants) {
    variants->draft = rk_case_copy(variants->arena, variants->minimal);
    return &variants->draft;
}

const char *rk_variants_text(rk_variants *variants, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return rk_arena_string(variants->arena, text);
}

rk_attempt rk_variants_try(rk_variants *variants) {
    rk_attempt result = rk_try(variants->attempts, &variants->draft);
    return result == RK_FAILS_WEAKLY ? RK_FAILS_ALIKE : result;
}

void rk_add_phrase(GPtrArray *phrases, const char *phrase) {
    if (!g_ptr_array_find_with_equal_func(phrases, phrase, g_str_equal, NULL))
        g_ptr_array_add(phrases, (char *)phrase);
}

rk_attempt rk_variants_test(rk_variants *variants, const char *need, const char *change) {
    rk_attempt result = rk_variants_try(variants);
    if (need && result != RK_UNTRIED && result != RK_FAILS_ALIKE)
        rk_add_phrase(result == RK_ACCEPTED ? variants->needs : variants->hints, need);
    if (result == RK_ACCEPTED && !variants->explanation.passing) {
        variants->explanation.passing = rk_arena_copy(variants->arena, &variants->draft, sizeof(rk_case));
        variants->explanation.nearest = change;
    }
    return result;
}

rk_attempt rk_variants_test_shape(rk_variants *variants, size_t field, const char *need) {
    rk_shape old = rk_field_get(variants->minimal, field).shape,
             new = rk_field_get(&variants->draft, field).shape;
    if (rk_shape_equal(&old, &new))
        return RK_UNTRIED;
    return rk_variants_test(variants, need,
                            rk_variants_text(variants, "%s has shape %s in place of %s",
                                             rk_field_name(variants->arena, variants->minimal, field),
                                             rk_shape_format(&new).text, rk_shape_format(&old).text));
}

const char *rk_variants_listed(rk_variants *variants, const GPtrArray *phrases, const char *last) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < phrases->len; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                  ? ""
                               : i + 1 == phrases->len ? last
                                                       : ", ",
                               (char *)phrases->pdata[i]);
    return rk_arena_string(variants->arena, text->str);
}
