/* The condition of a check that failed says what the library itself relies on. */
#include "triage/explain/variants.h"

/* As an identifier that is not called; with `as_part`, also as one of the words that make one up. */
static bool is_mentioned(const char *condition, const char *name, bool as_part) {
    g_autofree char *escaped = g_regex_escape_string(name, -1),
                    *pattern = g_strdup_printf(as_part ? "(?<![a-zA-Z\\d])%s(?![a-zA-Z\\d(])"
                                                       : "(?<![\\w.:>])%s(?![\\w(])",
                                               escaped);
    return g_regex_match_simple(pattern, condition, 0, 0);
}

static bool is_blamed(rk_variants *variants, rk_argument_id argument) {
    for (unsigned i = 0; i < variants->needs->len; i++)
        if (rk_need_is_about(variants, &g_array_index(variants->needs, rk_need, i), argument))
            return true;
    return false;
}

bool rk_explain_check(rk_variants *variants) {
    const char *condition = variants->options->check, *key = NULL;
    for (size_t field = 0; condition && field < rk_field_count(&variants->failing); field++) {
        rk_argument_id argument = rk_argument_of_field(&variants->failing, field, NULL);
        /* Kernels call the tensor for a result by that word, whatever its schema does. */
        if (!is_mentioned(condition, rk_variants_name(variants, argument), !variants->needs->len) &&
            !(rk_variants_takes_result(variants, argument) && is_mentioned(condition, "result", false)))
            continue;
        if (is_blamed(variants, argument))
            return false;
        key = key ? key : rk_variants_key(variants, "check", argument);
    }
    rk_variants_draft(variants);
    return key && rk_variants_note(variants, RK_NEEDS_CHECK, key, "the check %.80s fails", condition);
}
