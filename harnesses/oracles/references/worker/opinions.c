/* The rows that a library fills with second opinions, in its target.ini. Each runs the plug-in's own script
 * for the call in another way, so a finding's reproducer does just what the opinion did. */
#include "harnesses/oracles/references/worker/opinions.h"

#include "harnesses/engines/host.h"
#include "harnesses/engines/opinion.h"
#include "harnesses/oracles/comparison/two_calls.h"
#include "harnesses/oracles/references/references.h"

#include <math.h>
#include <string.h>

/* A script spells out each element. */
enum { MOST_ELEMENTS = 4096 };

static const char *why_not_of(const char *name, const rk_subject *subject) {
    const rk_opinion *opinion = rk_opinion_named(name);
    if (!opinion)
        return "the target has no such second opinion";
    return rk_opinion_why_not(opinion, subject->op);
}

typedef struct script {
    rk_files files; /* first, so that its callback finds the rest */
    rk_arena *arena;
    char *text;
} script;

static void keep_script(rk_files *files, const char *name, const void *bytes, size_t size) {
    script *self = (script *)files;
    if (strcmp(name, "repro.py") == 0)
        self->text = memcpy(rk_arena_take(self->arena, size + 1), bytes, size);
}

const char *rk_script_of(const rk_trial *trial, rk_arena *arena, const rk_case *call) {
    const rk_host *host = trial->judge->context;
    script self = {.files = {.folder = host->plugin_folder, .add = keep_script, .templates = host->templates},
                   .arena = arena};
    rk_status status =
        rk_execute_reproduce(trial->executor, arena, call, NULL, &self.files, &(rk_message){0});
    return status == RK_OK ? self.text : NULL;
}

/* How a call is made is the business of the oracle `transform`, and its faults are found there. */
static bool is_plain_call(const rk_trial *trial) {
    const rk_case *native = &trial->outcome->lowered.native;
    int64_t elements = rk_case_elements(native);
    for (size_t i = 0; i < trial->outcome->outputs.count; i++)
        if (rk_has_output(&trial->outcome->outputs, i))
            elements += rk_array_count(&trial->outcome->outputs.items[i]);
    return !trial->item->transformation_count && !native->graph && native->options.threads <= 1 &&
           !rk_case_omits_any(native) && elements <= MOST_ELEMENTS;
}

static int family_of(rk_dtype dtype) {
    return rk_dtype_in(dtype, RK_COMPLEX) ? 2 : rk_dtype_in(dtype, RK_FLOATS);
}

static rk_array narrowed(rk_arena *arena, const rk_array *wide, rk_dtype dtype) {
    if (!rk_dtype_in(dtype, RK_COMPLEX))
        return rk_array_cast(arena, wide, dtype);
    rk_array array = rk_array_new(arena, dtype, wide->shape);
    for (int64_t i = 0, count = 2 * rk_array_count(wide); i < count; i++)
        rk_store(rk_dtype_part(dtype), array.values, i, rk_load(RK_FLOAT64, wide->values, i));
    return array;
}

static bool says_nothing(const rk_array *doubts) {
    int64_t count = rk_array_count(doubts);
    for (int64_t i = 0; i < count; i++)
        if (isfinite(rk_array_real(doubts, i)))
            return false;
    return count > 0;
}

/* An opinion speaks of shapes and values, and not of dtypes. */
static void conform(const rk_trial *trial, rk_opinion_answer *answer) {
    const rk_arrays *actual = &trial->outcome->outputs;
    for (size_t i = 0; i < answer->outputs.count; i++) {
        rk_array *output = &answer->outputs.items[i];
        bool fits = output->dtype && answer->outputs.count == actual->count && rk_has_output(actual, i) &&
                    family_of(output->dtype) == family_of(actual->items[i].dtype) &&
                    !says_nothing(&answer->doubts.items[i]);
        *output = fits ? narrowed(trial->arena, output, actual->items[i].dtype) : (rk_array){0};
    }
}

static bool answer_of(const char *name, rk_trial *trial, rk_claim *claim) {
    rk_opinion *opinion = rk_opinion_named(name);
    const char *op = trial->outcome->lowered.native.op;
    if (!opinion || trial->settled || trial->shown.described || !is_plain_call(trial) ||
        rk_opinion_why_not(opinion, op) || !rk_opinion_is_ready(opinion))
        return false;
    const char *text = rk_script_of(trial, trial->arena, &trial->outcome->lowered.native);
    rk_opinion_answer *answer = RK_NEW(trial->arena, rk_opinion_answer, 1);
    if (!text || !rk_opinion_ask(opinion, trial->arena, op, text, answer))
        return false;
    conform(trial, answer);
    claim->expected = answer->outputs;
    claim->context = &answer->doubts;
    claim->source = rk_sentence(trial->arena, "%s gives", rk_opinion_setting(opinion, "title"));
    claim->second = (rk_second_call){.item = trial->item, .opinion = rk_opinion_setting(opinion, "source")};
    claim->second.opinion_title = rk_opinion_setting(opinion, "title");
    return true;
}

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    if (!rk_bound_two_runs(trial, claim, bounds))
        return false;
    const rk_arrays *doubts = claim->context;
    for (size_t k = 0; k < claim->expected.count; k++) {
        double *values = bounds->items[k].values;
        int64_t count = rk_has_output(&claim->expected, k) ? rk_array_count(&doubts->items[k]) : 0;
        for (int64_t i = 0; i < count; i++)
            values[i] += rk_array_real(&doubts->items[k], i);
    }
    return true;
}

/* The gate is that of two runs of unknown code, which keeps extreme values away. */
#define OPINION(name)                                                                                        \
    static const char *why_not_##name(const rk_catalog *catalog, const rk_subject *subject) {                \
        (void)catalog;                                                                                       \
        return why_not_of(#name, subject);                                                                   \
    }                                                                                                        \
    static bool answer_##name(rk_trial *trial, rk_claim *claim) {                                            \
        return answer_of(#name, trial, claim);                                                               \
    }                                                                                                        \
    const rk_reference rk_reference_##name = {.source = "a second opinion gives",                            \
                                              .cost = RK_SLOW,                                               \
                                              .trust = RK_FALLIBLE,                                          \
                                              .gate = RK_ORACLE_AGAINST,                                     \
                                              .why_not = why_not_##name,                                     \
                                              .answer = answer_##name,                                       \
                                              .bound = bound}

OPINION(python);
OPINION(instructions);
OPINION(backend);
OPINION(compiler);
