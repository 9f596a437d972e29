#include "harnesses/search/large.h"
#include "triage/investigation.h"
#include "triage/minimise/edits.h"

#include <string.h>

enum { CAST_ALL = 1, CAST_FIRST = 2, CAST_LAST = 4, ORDINARY_VALUES = 8 };

static rk_case plain_form(rk_arena *arena, const rk_case *item, unsigned changes) {
    rk_case form = rk_case_copy(arena, item);
    form.expected = (rk_arrays){0};
    rk_array data = rk_field_get(item, 0);
    if (changes & CAST_ALL)
        rk_edit_dtype(arena, &form, data.dtype, RK_FLOAT32);
    /* Indices may share the dtype of the data. */
    if (changes & CAST_FIRST)
        rk_field_set(arena, &form, 0, rk_array_cast(arena, &data, RK_FLOAT32));
    /* Or they come first, and the data last. */
    if (changes & CAST_LAST)
        rk_edit_dtype(arena, &form, rk_field_get(item, rk_case_tensor_count(item) - 1).dtype, RK_FLOAT32);
    for (size_t field = 0; changes & ORDINARY_VALUES && field < rk_case_tensor_count(item); field++)
        if (rk_dtype_in(rk_field_get(&form, field).dtype, RK_FLOATS))
            rk_edit_count_up(arena, &form, field, 1 + (double)field / 8, 0.25);
    return form;
}

typedef struct search {
    rk_investigation *investigation;
    rk_replayed *first;
    rk_replayed replayed;
    GError *error;
} search;

static rk_attempt attempt(void *context, const rk_case *form) {
    search *state = context;
    const rk_investigation *investigation = state->investigation;
    const rk_triage_options *settings = investigation->options;
    rk_run_options options = {
        .oracles = settings->oracles, .milliseconds = rk_short_limit(settings), .cap = settings->cap};
    rk_replayed *replayed = &state->replayed;
    if (state->error ||
        !rk_replay_once(investigation->worker, investigation->arena, form, &options, replayed,
                        &state->error) ||
        replayed->run.died || !replayed->kind)
        return RK_UNTRIED;
    if (strcmp(replayed->signature, state->first->signature) == 0)
        return RK_FAILS_ALIKE;
    /* No poison shows in a bool, so a wrong one may prove to be uninitialized. */
    bool is_by_poison = replayed->kind == RK_UNINITIALIZED || replayed->kind == RK_OUT_OF_BOUNDS;
    return replayed->kind == state->first->kind || is_by_poison ? RK_FAILS_OTHERWISE : RK_UNTRIED;
}

/* Whether any of the forms is wrong. */
static bool try_forms(search *state, rk_attempts *attempts, const unsigned *forms) {
    rk_investigation *investigation = state->investigation;
    bool is_wrong = false;
    for (; *forms; forms++) {
        rk_case form = plain_form(investigation->arena, investigation->original, *forms);
        rk_attempt result = rk_try(attempts, &form);
        is_wrong |= result == RK_FAILS_ALIKE;
        if (result == RK_FAILS_OTHERWISE) {
            investigation->original = rk_arena_copy(investigation->arena, &form, sizeof form);
            *state->first = state->replayed;
            return true;
        }
    }
    return is_wrong;
}

static int64_t capped(const rk_resizing *resizing, int64_t size) {
    return MIN(size, resizing->to);
}

/* A large case has a signature of its own, which is right only if the fault needs that size. */
static bool prefer_small_form(rk_investigation *investigation, rk_replayed *first, GError **error) {
    enum { LONGEST = 1 << 19, LONGEST_SIDE = 512 };
    static const int64_t caps[] = {LONGEST_SIDE, LONGEST};
    search state = {.investigation = investigation, .first = first};
    for (size_t i = 0; i < G_N_ELEMENTS(caps) && investigation->is_large; i++) {
        rk_case form = rk_case_copy(investigation->arena, investigation->original);
        rk_edit_sizes(investigation->arena, &form,
                      &(rk_resizing){.item = investigation->original, .size_for = capped, .to = caps[i]});
        if (rk_case_is_large(&form) || attempt(&state, &form) < RK_FAILS_ALIKE)
            continue;
        investigation->original = rk_arena_copy(investigation->arena, &form, sizeof form);
        investigation->is_large = false;
        *first = state.replayed;
    }
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}

bool rk_prefer_plain_form(rk_investigation *investigation, rk_replayed *first, GError **error) {
    /* The plainest come first. */
    static const unsigned groups[][4] = {
        {CAST_ALL | ORDINARY_VALUES, CAST_FIRST | ORDINARY_VALUES, CAST_LAST | ORDINARY_VALUES},
        {CAST_ALL, CAST_FIRST, CAST_LAST},
        {ORDINARY_VALUES},
    };
    if (!rk_case_tensor_count(investigation->original) || rk_oracle_is_bound_to_case(first->run.wrong.oracle))
        return true;
    if (investigation->is_large)
        return prefer_small_form(investigation, first, error);
    search state = {.investigation = investigation, .first = first};
    g_auto(rk_attempts)
        attempts = {.run = attempt, .context = &state, .left = UINT_MAX, .failures_left = UINT_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(groups) && !try_forms(&state, &attempts, groups[i]); i++)
        continue;
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}
