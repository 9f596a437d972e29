#include "triage/explain/explainer.h"

#include "triage/explain/variants.h"

static void explain_dtype(rk_variants *variants, rk_dtype dtype, unsigned *needs) {
    enum { MOST_ALIKE = 2 };
    static const rk_dtype others[] = {RK_FLOAT32,  RK_FLOAT64, RK_INT32, RK_FLOAT16,   RK_INT64,
                                      RK_BFLOAT16, RK_UINT8,   RK_INT8,  RK_INT16,     RK_UINT16,
                                      RK_UINT32,   RK_UINT64,  RK_BOOL,  RK_COMPLEX64, RK_COMPLEX128};
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    const char *name = rk_dtype_name(dtype), *passing = NULL;
    size_t next = 0;
    for (; next < G_N_ELEMENTS(others) && alike->len < MOST_ALIKE && !rk_attempts_spent(variants->attempts);
         next++) {
        const char *other = rk_dtype_name(others[next]);
        if (others[next] == dtype)
            continue;
        rk_edit_dtype(variants->arena, rk_variants_draft(variants), dtype, others[next]);
        rk_attempt result =
            rk_variants_test(variants, NULL, rk_variants_text(variants, "%s in place of %s", other, name));
        if (result == RK_FAILS_ALIKE)
            g_ptr_array_add(alike, (char *)other);
        passing = !passing && result == RK_ACCEPTED ? other : passing;
    }
    if (passing && next == G_N_ELEMENTS(others)) {
        g_ptr_array_insert(alike, 0, (char *)name);
        g_ptr_array_insert(variants->needs, (int)(*needs)++,
                           (char *)rk_variants_listed(variants, alike, " or "));
    } else if (alike->len) {
        rk_add_phrase(variants->remarks,
                      rk_variants_text(variants, "also fails with %s in place of %s%s%s",
                                       rk_variants_listed(variants, alike, " or "), name,
                                       passing ? ", but not with " : "", passing ? passing : ""));
    }
}

static void explain_dtypes(rk_variants *variants) {
    rk_dtypes seen = 0;
    unsigned needs = 0;
    for (size_t field = 0; field < rk_case_tensor_count(variants->minimal); field++) {
        rk_dtype dtype = rk_field_get(variants->minimal, field).dtype;
        if (!rk_dtype_in(dtype, seen | (field ? RK_INDICES : 0)))
            explain_dtype(variants, dtype, &needs);
        seen |= RK_ONLY(dtype);
    }
}

static void explain_layouts(rk_variants *variants) {
    for (size_t field = 0; field < rk_case_tensor_count(variants->minimal); field++) {
        const char *name = rk_field_name(variants->arena, variants->minimal, field);
        rk_array array = rk_field_get(variants->minimal, field), dense = array;
        rk_edit_dense(&dense);
        if (array.has_strides || array.offset) {
            rk_field_set(variants->arena, rk_variants_draft(variants), field, dense);
            rk_variants_test(
                variants,
                rk_variants_text(variants, "%s %s", name, array.has_strides ? "strided" : "at an offset"),
                rk_variants_text(variants, "%s is contiguous", name));
        }
        if (array.constant) {
            array.constant = false;
            rk_field_set(variants->arena, rk_variants_draft(variants), field, array);
            rk_variants_test(variants, rk_variants_text(variants, "%s as an initializer", name),
                             rk_variants_text(variants, "%s is fed at run time", name));
        }
    }
}

static void explain_omissions(rk_variants *variants) {
    const rk_case *minimal = variants->minimal;
    for (size_t i = 1; i < minimal->input_count; i++)
        if (!minimal->inputs[i].count && !minimal->inputs[i].is_list && rk_case_input(minimal, i - 1)) {
            rk_variants_draft(variants)->inputs[i] = minimal->inputs[i - 1];
            if (rk_variants_try(variants) == RK_ACCEPTED)
                rk_variants_test(variants, rk_variants_text(variants, "input %zu omitted", i),
                                 rk_variants_text(variants, "input %zu is a copy of input %zu", i, i - 1));
        }
}

static void explain_settings(rk_variants *variants) {
    const rk_case *minimal = variants->minimal;
    if (minimal->options.static_shapes) {
        rk_variants_draft(variants)->options.static_shapes = false;
        rk_variants_test(variants, "static shapes", "the model declares no shapes");
    }
    if (minimal->options.unoptimized) {
        rk_variants_draft(variants)->options.unoptimized = false;
        rk_variants_test(variants, "graph optimisation off", "graph optimisation is on");
    }
    if (minimal->options.threads > 1) {
        rk_variants_draft(variants)->options.threads = 0;
        rk_variants_test(variants, "more than one thread", "it runs on one thread");
    }
    if (minimal->transformation_count) {
        const char *name = minimal->transformations[minimal->transformation_count - 1].name;
        rk_variants_draft(variants)->transformation_count--;
        rk_variants_test(variants, rk_variants_text(variants, "the transformation %s", name),
                         rk_variants_text(variants, "the transformation %s is left out", name));
    }
}

rk_explanation rk_explain(rk_arena *arena, const rk_case *minimal, rk_attempts *attempts,
                          rk_case_source *source) {
    enum { MOST_HINTS = 3 };
    g_autoptr(GPtrArray) needs = g_ptr_array_new(), hints = g_ptr_array_new(), remarks = g_ptr_array_new();
    rk_variants variants = {.arena = arena,
                            .minimal = minimal,
                            .attempts = attempts,
                            .needs = needs,
                            .hints = hints,
                            .remarks = remarks};
    explain_layouts(&variants);
    explain_settings(&variants);
    /* How a call is made breaks no rule, so these hints are sure. */
    g_ptr_array_extend(needs, hints, NULL, NULL);
    g_ptr_array_set_size(hints, 0);
    explain_omissions(&variants);
    rk_explain_shapes(&variants);
    rk_explain_values(&variants);
    rk_explain_attrs(&variants);
    explain_dtypes(&variants);
    if (source && !variants.explanation.passing)
        rk_explain_by_contrast(&variants, source);
    g_ptr_array_set_size(hints, (int)MIN(hints->len, MOST_HINTS));
    const GPtrArray *chosen = needs->len ? needs : hints;
    if (chosen->len)
        g_ptr_array_insert(remarks, 0,
                           (char *)rk_variants_text(&variants, "%sneeds %s", needs->len ? "" : "probably ",
                                                    rk_variants_listed(&variants, chosen, ", and ")));
    for (unsigned i = 0; i < remarks->len; i++)
        variants.explanation.text =
            i ? rk_variants_text(&variants, "%s; %s", variants.explanation.text, (char *)remarks->pdata[i])
              : remarks->pdata[0];
    return variants.explanation;
}
