#include "triage/edits.h"
#include "triage/inquiry.h"

#include <string.h>

enum { CAST_ALL = 1, CAST_FIRST = 2, ORDINARY_VALUES = 4 };

static rk_case plain_form(rk_arena *arena, const rk_case *item, unsigned changes) {
    rk_case form = rk_case_copy(arena, item);
    form.expected = (rk_arrays){0};
    rk_array data = rk_field_get(item, 0);
    if (changes & CAST_ALL)
        rk_edit_dtype(arena, &form, data.dtype, RK_FLOAT32);
    /* Indices may share the dtype of the data. */
    if (changes & CAST_FIRST)
        rk_field_set(arena, &form, 0, rk_array_cast(arena, &data, RK_FLOAT32));
    for (size_t field = 0; changes & ORDINARY_VALUES && field < rk_case_tensor_count(item); field++)
        if (rk_dtype_in(rk_field_get(&form, field).dtype, RK_FLOATS))
            rk_edit_count_up(arena, &form, field, 1 + (double)field / 8, 0.25);
    return form;
}

bool rk_prefer_plain_form(rk_inquiry *inquiry, rk_replayed *first, GError **error) {
    static const unsigned forms[] = {CAST_ALL | ORDINARY_VALUES, CAST_FIRST | ORDINARY_VALUES, CAST_ALL,
                                     CAST_FIRST, ORDINARY_VALUES};
    const rk_triage_options *settings = inquiry->options;
    rk_run_options options = {
        .oracles = settings->oracles, .milliseconds = rk_short_limit(settings), .cap = settings->cap};
    if (!rk_case_tensor_count(inquiry->original) || strcmp(first->run.wrong.oracle, "expected") == 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        rk_case form = plain_form(inquiry->arena, inquiry->original, forms[i]);
        rk_replayed replayed;
        if (rk_case_check(&form, NULL) != RK_OK)
            continue;
        if (!rk_replay_once(inquiry->worker, inquiry->arena, &form, &options, &replayed, error))
            return false;
        if (replayed.run.died || g_strcmp0(replayed.kind, first->kind) != 0)
            continue;
        if (strcmp(replayed.signature, first->signature) != 0) {
            inquiry->original = rk_arena_copy(inquiry->arena, &form, sizeof form);
            *first = replayed;
        }
        break;
    }
    return true;
}
