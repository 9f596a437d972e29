/* A minimal case often breaks many rules at once, so that no one change makes it pass. Then its inputs are
 * put, one at a time, into a call that does pass. */
#include "triage/explain/variants.h"

enum { DRAWS = 24, MOST_NAMED = 3 };

static bool draw_passing(rk_variants *variants, rk_case_source *source, rk_case *passing) {
    const rk_case *minimal = variants->minimal;
    for (unsigned number = 0; number < DRAWS && !rk_attempts_spent(variants->attempts); number++) {
        if (!source(variants->attempts->context, number, passing))
            return false;
        passing->opset = minimal->opset;
        if (passing->input_count >= minimal->input_count &&
            rk_try(variants->attempts, passing) == RK_ACCEPTED)
            return true;
    }
    return false;
}

static const char *shapes_text(rk_variants *variants, const rk_case *item) {
    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    for (size_t field = 0; field < rk_case_tensor_count(item); field++) {
        rk_shape shape = rk_field_get(item, field).shape;
        g_ptr_array_add(shapes, rk_arena_string(variants->arena, rk_shape_format(&shape).text));
    }
    return rk_variants_listed(variants, shapes, " and ");
}

void rk_explain_by_contrast(rk_variants *variants, rk_case_source *source) {
    rk_case passing;
    if (!draw_passing(variants, source, &passing))
        return;
    variants->explanation.passing = rk_arena_copy(variants->arena, &passing, sizeof passing);
    variants->explanation.nearest = rk_case_tensor_count(&passing)
                                        ? rk_variants_text(variants, "another call, with inputs of shape %s",
                                                           shapes_text(variants, &passing))
                                        : "another call";
    g_autoptr(GPtrArray) enough = g_ptr_array_new();
    for (size_t i = 0; i < variants->minimal->input_count && enough->len < MOST_NAMED; i++) {
        const rk_array *failing = rk_case_input(variants->minimal, i), *valid = rk_case_input(&passing, i);
        if (!failing || !valid || rk_shape_equal(&failing->shape, &valid->shape))
            continue;
        variants->draft = rk_case_copy(variants->arena, &passing);
        *rk_case_input(&variants->draft, i) = rk_array_resized(variants->arena, valid, failing->shape);
        if (rk_variants_try(variants) == RK_FAILS_ALIKE)
            g_ptr_array_add(enough, (char *)rk_variants_text(variants, "input %zu of shape %s in place of %s",
                                                             i, rk_shape_format(&failing->shape).text,
                                                             rk_shape_format(&valid->shape).text));
    }
    if (enough->len)
        g_ptr_array_insert(variants->remarks, 0,
                           (char *)rk_variants_text(variants, "in a call that passes, %s is enough",
                                                    rk_variants_listed(variants, enough, ", or ")));
}
