#include "triage/investigation.h"

#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/graph.h"
#include "harnesses/oracles/oracle.h"
#include "harnesses/search/large.h"
#include "host/operators.h"
#include "host/passes.h"
#include "host/schemas.h"
#include "host/text/pattern.h"
#include "triage/explain/names.h"
#include "triage/minimise/edits.h"
#include "triage/minimise/minimiser.h"

#include <string.h>

enum {
    MINIMISING_REPLAYS = 500,
    EXPLAINING_REPLAYS = 400,
    EXPLAINING_DEATHS = 96,
    HANGING_ATTEMPTS = 6,
    CONFIRMATIONS = 2,
    RATE_REPLAYS = 20,
    MOST_OTHERS = 8,
    LARGE_ATTEMPTS = 3,
    FEW_ELEMENTS = 4,
};

typedef struct session {
    const rk_investigation *investigation;
    rk_attempts attempts;
    bool strict; /* each in a fresh child, and traced */
    unsigned large_attempts;
    GHashTable *sites;       /* for each path through the library, where it fails alike */
    bool may_move;           /* to another site */
    bool was_held;           /* by its site: a variant failed alike, but elsewhere */
    bool stays_large;        /* for that reason, as it seems */
    rk_attempts rewrites;    /* accepted where the passes to blame change a graph */
    const rk_schema *schema; /* while explaining a call of an operator that Rankle does not describe */
    GError *error;
} session;

unsigned rk_short_limit(const rk_triage_options *options) {
    enum { LEAST_MILLISECONDS = 300 };
    return MIN(options->milliseconds, MAX(options->milliseconds / 20, LEAST_MILLISECONDS));
}

void rk_note_replay(rk_skip_list *skip_list, const rk_case *item, const rk_replayed *replayed,
                    bool in_fuzzing) {
    if (!replayed->run.died)
        rk_skip_list_pass(skip_list, item, replayed->run.status == RK_OK ? RK_ACCEPTED : RK_REFUSED);
    else
        rk_skip_list_failure(skip_list, item, replayed->signature ? replayed->signature : RK_NUISANCE,
                             in_fuzzing);
}

static bool is_kind(const rk_replayed *replayed, rk_kind kind) {
    return replayed->kind == kind;
}

static bool is_hurried(const rk_investigation *investigation) {
    return investigation->options->hurry && investigation->options->hurry(investigation->options->context);
}

/* Of a wrong result, its own oracle and those that come before: a later one would make a variant count as
 * compared when the one that matters has passed it over. */
static unsigned oracles_for(const rk_replayed *first) {
    return is_kind(first, RK_INTERNAL_ERROR) || (first->run.died && first->run.died_in == RK_IN_CASE)
               ? 0
               : rk_oracles_up_to(first->run.wrong.oracle);
}

static rk_run_options run_options(const rk_investigation *investigation, bool fresh, unsigned milliseconds) {
    return (rk_run_options){.fresh = fresh,
                            .no_outputs = true,
                            .quick = !fresh && rk_is_fault_of_model(&investigation->first->run.wrong),
                            .oracles = investigation->options->oracles & oracles_for(investigation->first),
                            .milliseconds = milliseconds,
                            .cap = investigation->options->cap};
}

/* An untraced canary hit names no function. While the fault in hand is a bad access, it is taken to be that.
 */
static bool is_likely_alike(const rk_replayed *first, const rk_replayed *replayed) {
    const char *place = replayed->needs_trace ? strstr(replayed->signature, " in ") : NULL;
    return place &&
           strncmp(first->signature, replayed->signature, (size_t)(place - replayed->signature)) == 0;
}

/* The signatures differ only in the class of dtype, or in which value is not finite. */
static bool is_wrong_alike(const rk_replayed *first, const rk_replayed *replayed) {
    return rk_is_judged(first) && rk_is_judged(replayed) &&
           strcmp(first->run.wrong.oracle, replayed->run.wrong.oracle) == 0 &&
           strcmp(first->run.wrong.difference, replayed->run.wrong.difference) == 0;
}

/* What chooses among the copies of a kernel's code: the dtypes of the data, and how the call is made. */
static char *path_of(const rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    rk_dtypes dtypes = 0;
    bool is_plain = !item->transformation_count && item->options.threads <= 1;
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        dtypes |= RK_ONLY(arrays[i]->dtype);
        is_plain &= !arrays[i]->has_strides && !arrays[i]->constant;
    }
    return g_strdup_printf(
        "%llx %d", (unsigned long long)(dtypes & ~RK_INDICES ? dtypes & ~RK_INDICES : dtypes), is_plain);
}

/* Another instruction on the same path may be another fault, which the case must not slide to. */
static bool is_at_same_site(session *state, const rk_case *item, const char *site) {
    if (!site || state->may_move)
        return true;
    g_autofree char *path = path_of(item);
    const char *known = g_hash_table_lookup(state->sites, path);
    if (!known)
        g_hash_table_insert(state->sites, g_steal_pointer(&path),
                            rk_arena_string(state->investigation->arena, site));
    bool is_same = !known || strcmp(known, site) == 0;
    state->was_held |= !is_same;
    return is_same;
}

/* A call with no transformation is what the oracle of that name compares with. */
static bool went_unjudged(const rk_replayed *first, const rk_case *item, const rk_replayed *replayed) {
    return rk_is_judged(first) && replayed->run.status == RK_OK && !replayed->run.compared &&
           (item->transformation_count || rk_oracle_named(first->run.wrong.oracle) != RK_ORACLE_TRANSFORM);
}

static bool is_write(const rk_replayed *replayed) {
    return g_strcmp0(replayed->access, "write") == 0;
}

static rk_attempt classify(session *state, const rk_case *item, const rk_replayed *replayed) {
    const rk_investigation *investigation = state->investigation;
    const rk_replayed *first = investigation->first;
    if (!replayed->signature)
        return replayed->run.died || went_unjudged(first, item, replayed) ? RK_UNTRIED
               : replayed->run.status == RK_OK                            ? RK_ACCEPTED
                                                                          : RK_REFUSED;
    if (strcmp(replayed->signature, first->signature) == 0)
        return replayed->needs_checker > first->needs_checker ||
                       replayed->after_refusal > first->after_refusal ||
                       (state->may_move && is_write(first) && !is_write(replayed)) ||
                       !is_at_same_site(state, item, replayed->site)
                   ? RK_FAILS_WEAKLY
                   : RK_FAILS_ALIKE;
    if (is_wrong_alike(first, replayed))
        return RK_FAILS_WEAKLY;
    if (g_hash_table_size(investigation->others) < MOST_OTHERS &&
        !g_hash_table_contains(investigation->others, replayed->signature)) {
        rk_case other = rk_case_clone(investigation->arena, item);
        g_hash_table_insert(investigation->others, rk_arena_string(investigation->arena, replayed->signature),
                            rk_arena_copy(investigation->arena, &other, sizeof other));
    }
    return RK_FAILS_OTHERWISE;
}

/* Each takes seconds, so there are few, and they teach no skip condition. */
static rk_attempt attempt_large(session *state, const rk_case *item) {
    const rk_investigation *investigation = state->investigation;
    if (state->large_attempts++ >= LARGE_ATTEMPTS || is_hurried(investigation))
        return RK_UNTRIED;
    RK_SCOPED_ARENA(arena);
    rk_run_options options = run_options(investigation, true, investigation->options->milliseconds);
    rk_replayed replayed;
    if (!rk_replay(investigation->worker, &arena, item, &options, &replayed, &state->error)) {
        state->attempts.left = 0;
        return RK_UNTRIED;
    }
    return g_strcmp0(replayed.signature, investigation->first->signature) == 0 ? RK_FAILS_ALIKE : RK_UNTRIED;
}

static rk_attempt attempt(void *context, const rk_case *item) {
    session *state = context;
    const rk_investigation *investigation = state->investigation;
    if (investigation->is_large && rk_case_is_large(item))
        return attempt_large(state, item);
    RK_SCOPED_ARENA(arena);
    rk_run_options options =
        run_options(investigation, state->strict, rk_short_limit(investigation->options));
    rk_replayed replayed;
    bool ran = !is_hurried(investigation) &&
               rk_replay_once(investigation->worker, &arena, item, &options, &replayed, &state->error);
    if (ran && !state->strict && is_likely_alike(investigation->first, &replayed))
        replayed.signature = investigation->first->signature;
    else if (ran)
        ran = rk_replay_trace(investigation->worker, &arena, item, &options, &replayed, &state->error);
    if (!ran) {
        state->attempts.left = 0;
        return RK_UNTRIED;
    }
    /* A time-out costs as much as a great many other attempts. */
    if (replayed.run.died && (!replayed.kind || is_kind(&replayed, RK_HANG)) &&
        !is_kind(investigation->first, RK_HANG))
        state->attempts.left /= 2;
    rk_note_replay(investigation->skip_list, item, &replayed, false);
    return classify(state, item, &replayed);
}

static bool draw_case(void *context, unsigned number, rk_case *item) {
    const rk_investigation *investigation = ((session *)context)->investigation;
    return rk_draw_numbered(investigation->worker, investigation->arena, investigation->original->op, number,
                            item);
}

static bool recall_case(void *context, unsigned number, rk_case *item) {
    const rk_investigation *investigation = ((session *)context)->investigation;
    return rk_skip_list_recall(investigation->skip_list, investigation->arena, number, item);
}

static const char *name_argument(void *context, const rk_case *item, rk_argument_id argument) {
    const rk_investigation *investigation = ((session *)context)->investigation;
    return rk_argument_name(investigation->worker, investigation->arena, item, argument);
}

static bool is_result(void *context, G_GNUC_UNUSED const rk_case *item, size_t input) {
    const rk_schema *schema = ((session *)context)->schema;
    return schema && input < schema->input_count && rk_is_result(schema, input);
}

static bool has_passes(const rk_investigation *investigation) {
    return investigation->passes && *investigation->passes;
}

static rk_attempt try_rewriting(void *context, const rk_case *item) {
    const rk_investigation *investigation = ((session *)context)->investigation;
    return rk_worker_rewrites(investigation->worker, item, investigation->passes,
                              investigation->options->milliseconds)
               ? RK_ACCEPTED
               : RK_REFUSED;
}

static bool is_rewritten(void *context, const rk_case *item) {
    session *state = context;
    return has_passes(state->investigation) && rk_try(&state->rewrites, item) == RK_ACCEPTED;
}

static rk_status validity_of(const rk_investigation *investigation, const rk_case *item,
                             rk_message *message) {
    RK_SCOPED_ARENA(arena);
    rk_run reference = rk_worker_reference(investigation->worker, &arena, item);
    rk_message_set(message, "%s", reference.message);
    return reference.status;
}

static bool is_not_forbidden(void *context, const rk_case *item) {
    return validity_of(((session *)context)->investigation, item, NULL) != RK_INVALID;
}

/* A pass may also overlook that an operand is no constant, or not the one that its pattern has. The case must
 * not slide to such a fault from another. */
static bool keeps_pattern(void *context, const rk_case *item) {
    const rk_case *original = ((session *)context)->investigation->original;
    for (size_t i = 0; i < MIN(item->input_count, original->input_count); i++) {
        const rk_array *own = rk_case_input(item, i), *old = rk_case_input(original, i);
        if (own && old && old->constant &&
            (!own->constant || (own->dtype == old->dtype && rk_array_count(old) == 1 &&
                                rk_array_count(own) == 1 && rk_array_real(own, 0) != rk_array_real(old, 0))))
            return false;
    }
    return true;
}

static void judge_validity(const rk_investigation *investigation, rk_conclusion *conclusion) {
    rk_message why;
    rk_status status = validity_of(investigation, &conclusion->minimal, &why);
    g_autofree char *refusal = g_strdup_printf("The spec does not allow this input: %s.", why.text);
    conclusion->input = status == RK_OK ? "valid" : status == RK_INVALID ? "invalid" : NULL;
    conclusion->validity = status == RK_OK        ? "The spec allows this input."
                           : status == RK_INVALID ? rk_arena_string(investigation->arena, refusal)
                                                  : NULL;
}

/* Replays the minimal case in fresh children, and measures a rate if they disagree. */
static bool confirm(session *state, unsigned wanted, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    rk_run_options options = run_options(investigation, true, investigation->options->milliseconds);
    unsigned runs = 0, failures = 0;
    for (; runs < wanted && !(runs && is_hurried(investigation)); runs++) {
        rk_replayed replayed;
        if (!rk_replay_once(investigation->worker, investigation->arena, &conclusion->minimal, &options,
                            &replayed, error))
            return false;
        if (failures && is_likely_alike(investigation->first, &replayed)) {
            failures++;
            continue;
        }
        if (!rk_replay_trace(investigation->worker, investigation->arena, &conclusion->minimal, &options,
                             &replayed, error))
            return false;
        rk_attempt result = classify(state, &conclusion->minimal, &replayed);
        if (result >= RK_FAILS_ALIKE && strcmp(replayed.signature, investigation->first->signature) == 0)
            conclusion->replayed = failures++ ? conclusion->replayed : replayed;
        if (failures && failures <= runs)
            wanted = RATE_REPLAYS;
    }
    conclusion->holds = failures > 0;
    conclusion->rate = failures < runs ? (double)failures / runs : 0;
    return true;
}

static unsigned confirmations(const rk_investigation *investigation, bool is_doubtful) {
    return is_kind(investigation->first, RK_HANG) ? 1
           : is_doubtful || investigation->flaky  ? RATE_REPLAYS
                                                  : CONFIRMATIONS;
}

static bool minimise(session *state, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    bool hangs = is_kind(investigation->first, RK_HANG);
    rk_minimiser_options options = {
        .keeps_sizes =
            hangs || is_kind(investigation->first, RK_MEMORY) || investigation->first->after_refusal,
        .may_empty = g_str_has_prefix(investigation->first->signature, "failed check"),
        .admits = has_passes(investigation)                                                 ? keeps_pattern
                  : validity_of(investigation, investigation->original, NULL) != RK_INVALID ? is_not_forbidden
                                                                                            : NULL};
    rk_attempts_clear(&state->attempts);
    state->attempts.left = MINIMISING_REPLAYS - state->attempts.used;
    state->attempts.failures_left = hangs ? HANGING_ATTEMPTS : MINIMISING_REPLAYS;
    conclusion->minimal =
        rk_minimise(investigation->arena, investigation->original, &state->attempts, &options);
    conclusion->replays = state->attempts.used;
    if (!state->error)
        return confirm(state, confirmations(investigation, false), conclusion, error);
    g_propagate_error(error, state->error);
    return false;
}

static bool is_same_case(const rk_case *left, const rk_case *right) {
    RK_SCOPED_ARENA(arena);
    rk_bytes one = rk_case_pack(&arena, left), other = rk_case_pack(&arena, right);
    return one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
}

static rk_failure_form form_of(const rk_replayed *replayed) {
    if (rk_is_judged(replayed) && is_kind(replayed, RK_WRONG_RESULT))
        return g_str_equal(replayed->run.wrong.difference, "shape") ? RK_FORM_OTHER : RK_FORM_WRONG_VALUE;
    if (is_kind(replayed, RK_OUT_OF_BOUNDS) || g_str_has_prefix(replayed->signature, "invalid access"))
        return rk_is_null_access(replayed) ? RK_FORM_NULL_ACCESS : RK_FORM_BAD_ACCESS;
    return g_str_has_prefix(replayed->signature, "arithmetic fault") ? RK_FORM_DIVISION : RK_FORM_OTHER;
}

/* A signature has it after the place, and a library's own words for a bug may follow. */
static const char *check_of(rk_arena *arena, const rk_replayed *replayed) {
    g_auto(GStrv) parts = rk_pattern_groups("^(?:failed check|internal error) in .*?: (.+?)(?: [A-Z ]{8,})?$",
                                            replayed->signature);
    return parts ? rk_arena_string(arena, parts[1]) : NULL;
}

static bool explain(session *state, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    const rk_replayed *first = investigation->first;
    rk_case bare = conclusion->minimal;
    bare.expected = (rk_arrays){0};
    state->attempts.left = EXPLAINING_REPLAYS;
    state->attempts.failures_left = is_kind(first, RK_HANG) ? HANGING_ATTEMPTS
                                    : first->run.died       ? EXPLAINING_DEATHS
                                                            : EXPLAINING_REPLAYS;
    if (!bare.graph && !rk_operator_find(bare.op))
        state->schema = rk_worker_schema_of(investigation->worker, investigation->arena, &bare);
    rk_explainer_options options = {.draw = draw_case,
                                    .recall = recall_case,
                                    .admits = is_not_forbidden,
                                    .name = name_argument,
                                    .is_result = is_result,
                                    .is_rewritten = is_rewritten,
                                    .most_outputs = state->schema ? state->schema->most_outputs : 0,
                                    .check = check_of(investigation->arena, first),
                                    .form = form_of(&conclusion->replayed),
                                    .is_valid = is_kind(first, RK_WRONG_RESULT) || investigation->is_valid ||
                                                g_strcmp0(conclusion->input, "valid") == 0,
                                    .is_large = investigation->is_large && rk_case_is_large(&bare),
                                    .is_wrong = rk_is_judged(first)};
    rk_conclusion moved = *conclusion;
    moved.explanation = rk_explain(investigation->arena, &bare, &state->attempts, &options);
    if (state->error) {
        g_propagate_error(error, state->error);
        return false;
    }
    if (!is_same_case(&bare, &moved.explanation.failing)) {
        moved.minimal = rk_case_clone(investigation->arena, &moved.explanation.failing);
        if (!confirm(state, 1, &moved, error))
            return false;
        judge_validity(investigation, &moved);
    }
    /* One that failed only in a child that had run other cases explains nothing. */
    if (moved.holds)
        *conclusion = moved;
    return true;
}

static bool conclude(session *state, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    bool hangs = is_kind(investigation->first, RK_HANG);
    bool is_whole = rk_oracle_is_bound_to_case(investigation->first->run.wrong.oracle);
    bool shrinks = !is_whole && !investigation->keeps_case;
    /* Quick attempts share a child and go untraced. Where that misled them, strict ones start again. */
    for (int round = 0; shrinks && !conclusion->holds && round < (hangs ? 1 : 2); round++) {
        state->strict = round > 0;
        if (!minimise(state, conclusion, error))
            return false;
    }
    if (!conclusion->holds && !investigation->unconfirmed) {
        conclusion->minimal = *investigation->original;
        if (!confirm(state, confirmations(investigation, shrinks), conclusion, error))
            return false;
    }
    if (!conclusion->holds)
        return true;
    if (state->may_move) {
        state->may_move = false;
        rk_attempts_clear(&state->attempts);
        is_at_same_site(state, &conclusion->minimal, conclusion->replayed.site);
    }
    /* A few elements more than one in each tensor do no harm. */
    state->stays_large =
        state->was_held && rk_case_elements(&conclusion->minimal) >
                               FEW_ELEMENTS + (int64_t)rk_case_tensor_count(&conclusion->minimal);
    judge_validity(investigation, conclusion);
    /* A variant of a flaky case may pass by chance, which would make the explanation untrue. */
    if (is_whole || conclusion->rate > 0)
        return true;
    return explain(state, conclusion, error);
}

/* Adds the sites at which it has failed to `all_sites`. */
static bool examine(session *state, GPtrArray *all_sites, rk_conclusion *conclusion, GError **error) {
    g_autoptr(GHashTable) sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    state->sites = sites;
    state->attempts = (rk_attempts){.run = attempt, .context = state};
    state->rewrites =
        (rk_attempts){.run = try_rewriting, .context = state, .left = EXPLAINING_REPLAYS, .failures_left = 1};
    *conclusion = (rk_conclusion){0};
    is_at_same_site(state, state->investigation->original, state->investigation->first->site);
    bool done = conclude(state, conclusion, error);
    rk_attempts_clear(&state->attempts);
    rk_attempts_clear(&state->rewrites);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sites);
    for (void *site; g_hash_table_iter_next(&each, NULL, &site);)
        g_ptr_array_add(all_sites, site);
    return done;
}

static bool begin_alike(const char *key, const char *other) {
    return key && other && strcspn(key, " ") == strcspn(other, " ") &&
           strncmp(key, other, strcspn(key, " ")) == 0;
}

/* A compiler makes one loop into a vector body and a scalar tail, so a site may hold a case to the width of a
 * vector. A smaller case at another site is the same fault if it has the same trigger. */
static bool shrink_past_site(const rk_investigation *investigation, GPtrArray *sites,
                             rk_conclusion *conclusion, GError **error) {
    rk_investigation again = *investigation;
    again.original = &conclusion->minimal;
    g_autoptr(GPtrArray) new_sites = g_ptr_array_new();
    rk_conclusion moved;
    if (!examine(&(session){.investigation = &again, .may_move = true}, new_sites, &moved, error))
        return false;
    if (!moved.holds || !begin_alike(conclusion->explanation.key, moved.explanation.key) ||
        rk_case_elements(&moved.minimal) >= rk_case_elements(&conclusion->minimal))
        return true;
    moved.replays += conclusion->replays;
    *conclusion = moved;
    g_ptr_array_extend(sites, new_sites, NULL, NULL);
    return true;
}

bool rk_investigate(const rk_investigation *investigation, rk_conclusion *conclusion, GError **error) {
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    session state = {.investigation = investigation};
    bool done = examine(&state, sites, conclusion, error);
    if (done && state.stays_large && conclusion->explanation.key && !is_hurried(investigation))
        done = shrink_past_site(investigation, sites, conclusion, error);
    conclusion->was_cut_short = is_hurried(investigation);
    g_ptr_array_add(sites, NULL);
    conclusion->sites = rk_arena_copy(investigation->arena, sites->pdata, sites->len * sizeof *sites->pdata);
    return done;
}
