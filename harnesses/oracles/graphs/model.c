#include "harnesses/oracles/graphs/model.h"

#include "harnesses/oracles/comparison/closeness.h"
#include "harnesses/oracles/graphs/propagated.h"
#include "harnesses/oracles/oracle.h"

#include <rankle/model_file.h>

#include <string.h>

static bool bound_model(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    trial->judgement->compared = rk_bound_propagated(trial, claim, bounds);
    return trial->judgement->compared;
}

static void compare_results(rk_trial *trial, const rk_survey *survey) {
    const rk_arrays *results = &survey->results;
    rk_claim claim = {.oracle = RK_ORACLE_REFERENCE,
                      .source = "its nodes, run one at a time, give",
                      .expected = {RK_NEW(trial->arena, rk_array, results->count), results->count},
                      .bound = bound_model,
                      .context = survey};
    for (size_t k = 0; k < results->count; k++)
        if (!rk_error_of(survey, trial->item->graph->results[k])->is_open)
            claim.expected.items[k] = results->items[k];
    if (rk_objects(trial, &claim))
        rk_expect_answer(trial, &claim);
}

/* A kernel may take what shape inference rightly refuses, once an optimiser has made the inputs known. */
static rk_status run_with_constants(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                                    rk_arrays *outputs, rk_message *message) {
    rk_case known = rk_case_copy(arena, call);
    known.options = (rk_call_options){.static_shapes = true, .unoptimized = true};
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(&known, arrays); i < count; i++)
        arrays[i]->constant = true;
    rk_outcome outcome;
    rk_execute_node(context, arena, node, &known, &outcome);
    *outputs = outcome.outputs;
    return RK_FAIL(message, outcome.status, "%s", outcome.message.text);
}

static bool is_surely_valid(const rk_executor *executor, rk_arena *arena, const rk_case *item) {
    enum { ROUNDS = 4 };
    rk_survey survey;
    if (!rk_survey_graph(executor, arena, item, &survey) || !survey.is_defined)
        return false;
    rk_arrays results;
    for (int round = 0; round < ROUNDS; round++)
        if (!rk_run_moved(&survey, arena, round, &results))
            return false;
    return rk_graph_run(arena, item, run_with_constants, (void *)executor, &results, NULL) == RK_OK;
}

/* The last plain words of a message. Names, operators, paths and numbers tell graphs apart, but not checks.
 */
static const char *gist_of(rk_arena *arena, const char *message) {
    enum { WORDS = 6, LONGEST_WORD = 20 };
    const char *starts[WORDS] = {0};
    size_t lengths[WORDS] = {0}, count = 0;
    for (size_t length; *message; message += length + (message[length] != '\0')) {
        length = strcspn(message, " \n");
        size_t letters = strspn(message, "abcdefghijklmnopqrstuvwxyz");
        bool is_whole = letters == length || (letters + 1 == length && strchr(".,:", message[letters]));
        if (is_whole && letters > 1 && letters <= LONGEST_WORD) {
            starts[count % WORDS] = message;
            lengths[count++ % WORDS] = letters;
        }
    }
    const char *gist = "";
    for (size_t i = count > WORDS ? count - WORDS : 0; i < count; i++)
        gist = rk_sentence(arena, "%s %.*s", gist, (int)lengths[i % WORDS], starts[i % WORDS]);
    return gist;
}

static void judge_refusal(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                          const rk_outcome *outcome, rk_judgement *judgement) {
    if (item->options.unoptimized || (outcome->status != RK_INVALID && outcome->status != RK_UNSUPPORTED))
        return;
    rk_case plain = *item;
    plain.options.unoptimized = true;
    rk_outcome unoptimised;
    rk_execute(executor, arena, &plain, &unoptimised);
    if (unoptimised.status != RK_OK ||
        !(rk_is_model_file(item->graph) || is_surely_valid(executor, arena, item)))
        return;
    const char *gist =
        outcome->status == RK_UNSUPPORTED ? " no kernel" : gist_of(arena, outcome->message.text);
    judgement->compared = true;
    judgement->wrong = (rk_wrong){
        .kind = RK_REFUSAL,
        .oracle = rk_oracle_name(RK_ORACLE_REFERENCE),
        .signature = rk_sentence(arena, RK_GRAPH_OP " refusal%s%s", *gist ? ":" : "", gist),
        .summary = rk_sentence(arena, "The graph works with optimisation off, and is refused with it on: %s",
                               outcome->message.text),
        .element = -1};
}

void rk_judge_model(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                    rk_judgement *judgement) {
    rk_executor executor = *judge->executor;
    executor.trace = RK_TRACE_NOTHING;
    executor.settings.thorough = false;
    rk_survey survey;
    if (outcome->status != RK_OK)
        judge_refusal(&executor, arena, item, outcome, judgement);
    else if (rk_survey_graph(&executor, arena, item, &survey))
        compare_results(&(rk_trial){.executor = &executor,
                                    .arena = arena,
                                    .item = item,
                                    .shown = {.item = *item, .status = RK_UNSUPPORTED},
                                    .outcome = outcome,
                                    .judgement = judgement,
                                    .judge = judge},
                        &survey);
}
