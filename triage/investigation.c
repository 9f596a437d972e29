#include "triage/investigation.h"

#include "harnesses/search/large.h"
#include "host/operators.h"
#include "triage/minimise/edits.h"
#include "triage/minimise/minimiser.h"

#include <string.h>

enum {
    MINIMISING_REPLAYS = 500,
    EXPLAINING_REPLAYS = 200,
    EXPLAINING_DEATHS = 32,
    HANGING_ATTEMPTS = 6,
    CONFIRMATIONS = 2,
    RATE_REPLAYS = 20,
    MOST_OTHERS = 8,
    LARGE_ATTEMPTS = 3,
};

typedef struct session {
    const rk_investigation *investigation;
    rk_attempts attempts;
    bool strict; /* each in a fresh child, and traced */
    unsigned large_attempts;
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

static rk_attempt classify(const rk_investigation *investigation, const rk_case *item,
                           const rk_replayed *replayed) {
    const rk_replayed *first = investigation->first;
    if (!replayed->signature)
        return replayed->run.died ||
                       (rk_is_judged(first) && replayed->run.status == RK_OK && !replayed->run.compared)
                   ? RK_UNTRIED
               : replayed->run.status == RK_OK ? RK_ACCEPTED
                                               : RK_REFUSED;
    if (strcmp(replayed->signature, first->signature) == 0)
        return replayed->needs_checker > first->needs_checker ||
                       replayed->after_refusal > first->after_refusal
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
    return classify(investigation, item, &replayed);
}

static bool draw_case(void *context, unsigned number, rk_case *item) {
    const rk_investigation *investigation = ((session *)context)->investigation;
    return rk_draw_numbered(investigation->worker, investigation->arena, investigation->original->op, number,
                            item);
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

static const char *validity_text(const rk_investigation *investigation, const rk_case *item) {
    rk_message why;
    rk_status status = validity_of(investigation, item, &why);
    if (status == RK_OK)
        return "The spec allows this input: a valid input fails.";
    if (status != RK_INVALID)
        return "It is not known whether the spec allows this input.";
    g_autofree char *text = g_strdup_printf(
        "The spec does not allow this input (%s): an invalid input is not rejected.", why.text);
    return rk_arena_string(investigation->arena, text);
}

/* Replays the minimal case in fresh children, and measures a rate if they disagree. */
static bool confirm(const rk_investigation *investigation, rk_conclusion *conclusion, GError **error) {
    bool hangs = is_kind(investigation->first, RK_HANG);
    rk_run_options options = run_options(investigation, true, investigation->options->milliseconds);
    unsigned wanted = hangs ? 1 : investigation->flaky ? RATE_REPLAYS : CONFIRMATIONS, runs = 0, failures = 0;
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
        rk_attempt result = classify(investigation, &conclusion->minimal, &replayed);
        if (result >= RK_FAILS_ALIKE && strcmp(replayed.signature, investigation->first->signature) == 0)
            conclusion->replayed = failures++ ? conclusion->replayed : replayed;
        if (failures && failures <= runs)
            wanted = RATE_REPLAYS;
    }
    conclusion->holds = failures > 0;
    conclusion->rate = failures < runs ? (double)failures / runs : 0;
    return true;
}

static bool minimise(session *state, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    bool hangs = is_kind(investigation->first, RK_HANG);
    rk_minimiser_options options = {
        .keeps_sizes =
            hangs || is_kind(investigation->first, RK_MEMORY) || investigation->first->after_refusal,
        .may_empty = g_str_has_prefix(investigation->first->signature, "failed check"),
        .admits =
            validity_of(investigation, investigation->original, NULL) == RK_OK ? is_not_forbidden : NULL};
    rk_attempts_clear(&state->attempts);
    state->attempts.left = MINIMISING_REPLAYS - state->attempts.used;
    state->attempts.failures_left = hangs ? HANGING_ATTEMPTS : MINIMISING_REPLAYS;
    conclusion->minimal =
        rk_minimise(investigation->arena, investigation->original, &state->attempts, &options);
    conclusion->replays = state->attempts.used;
    if (!state->error)
        return confirm(investigation, conclusion, error);
    g_propagate_error(error, state->error);
    return false;
}

static bool conclude(session *state, rk_conclusion *conclusion, GError **error) {
    const rk_investigation *investigation = state->investigation;
    bool hangs = is_kind(investigation->first, RK_HANG);
    bool is_whole = rk_oracle_is_bound_to_case(investigation->first->run.wrong.oracle);
    /* Quick attempts share a child and go untraced. Where that misled them, strict ones start again. */
    for (int round = 0; !is_whole && !conclusion->holds && round < (hangs ? 1 : 2); round++) {
        state->strict = round > 0;
        if (!minimise(state, conclusion, error))
            return false;
    }
    if (!conclusion->holds && !investigation->unconfirmed) {
        conclusion->minimal = *investigation->original;
        rk_investigation doubtful = *investigation;
        doubtful.flaky |= !is_whole;
        if (!confirm(&doubtful, conclusion, error))
            return false;
    }
    if (!conclusion->holds)
        return true;
    conclusion->validity = validity_text(investigation, &conclusion->minimal);
    /* A variant of a flaky case may pass by chance, which would make the explanation untrue. */
    if (is_whole || conclusion->rate > 0)
        return true;
    if (investigation->is_large && rk_case_is_large(&conclusion->minimal)) {
        conclusion->explanation.text =
            "was found with over a million elements, where variants are too slow to try";
        return true;
    }
    rk_case bare = conclusion->minimal;
    bare.expected = (rk_arrays){0};
    state->attempts.left = EXPLAINING_REPLAYS;
    state->attempts.failures_left = hangs                           ? HANGING_ATTEMPTS / 2
                                    : conclusion->replayed.run.died ? EXPLAINING_DEATHS
                                                                    : EXPLAINING_REPLAYS;
    conclusion->explanation = rk_explain(investigation->arena, &bare, &state->attempts, draw_case);
    if (state->error)
        g_propagate_error(error, state->error);
    return !state->error;
}

bool rk_investigate(const rk_investigation *investigation, rk_conclusion *conclusion, GError **error) {
    session state = {.investigation = investigation, .attempts = {.run = attempt, .context = &state}};
    *conclusion = (rk_conclusion){0};
    bool done = conclude(&state, conclusion, error);
    rk_attempts_clear(&state.attempts);
    return done;
}
