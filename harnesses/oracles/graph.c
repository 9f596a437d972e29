#include "harnesses/oracles/graph.h"

#include "case/graph.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/model.h"

#include <string.h>

typedef struct hearing {
    const rk_judge *judge;
    rk_arena *arena;
    bool all_compared, lenient, second_silent;
    unsigned references;
    const char *note;
    rk_wrong wrong;
} hearing;

static rk_status judge_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                            rk_arrays *outputs, rk_message *message) {
    hearing *state = context;
    rk_outcome outcome;
    rk_judgement judgement = {0};
    rk_execute_node(state->judge->executor, arena, node, call, &outcome);
    if (outcome.status == RK_OK) {
        *outputs = outcome.outputs;
        rk_judge_case(state->judge, arena, call, &outcome, &judgement);
    }
    state->all_compared &= judgement.compared;
    state->second_silent |= judgement.second_silent;
    state->lenient |= judgement.lenient;
    state->references |= judgement.references;
    if (judgement.note && !state->note)
        state->note = rk_sentence(state->arena, "In %s: %s", rk_node_label_of(node).text, judgement.note);
    const rk_wrong *wrong = &judgement.wrong;
    if (!wrong->kind)
        return RK_OK;
    rk_message summary;
    rk_message_set(&summary, "In %s: %s", rk_node_label_of(node).text, wrong->summary);
    state->wrong = (rk_wrong){.kind = wrong->kind,
                              .oracle = rk_arena_string(state->arena, wrong->oracle),
                              .difference = rk_arena_string(state->arena, wrong->difference),
                              .signature = rk_arena_string(state->arena, wrong->signature),
                              .summary = rk_arena_string(state->arena, summary.text),
                              .element = -1};
    return RK_FAIL(message, RK_INVALID, "its result is wrong");
}

/* "graph(Transpose,Gemm) reference float value", so that unlike graphs are not one finding. */
static const char *signature_with_operators(rk_arena *arena, const rk_graph *graph, const char *signature) {
    enum { LONGEST_LIST = 120 };
    const char *list = ",";
    for (size_t i = 0; i < graph->node_count && strlen(list) < LONGEST_LIST; i++) {
        const char *op = graph->nodes[i].op, *colon = strrchr(op, ':');
        const char *entry = rk_sentence(arena, ",%s,", colon ? colon + 1 : op);
        list = strstr(list, entry) ? list : rk_sentence(arena, "%s%s", list, entry + 1);
    }
    return rk_sentence(arena, RK_GRAPH_OP "(%.*s)%s", (int)strlen(list) - 2, list + 1,
                       signature + strlen(RK_GRAPH_OP));
}

void rk_judge_graph(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                    rk_judgement *judgement) {
    rk_judge of_nodes = *judge, of_results = *judge;
    of_nodes.oracles &= ~(unsigned)RK_ORACLE_EXPECTED;
    of_results.oracles &= RK_ORACLE_EXPECTED;
    hearing state = {.judge = &of_nodes, .arena = arena, .all_compared = true};
    rk_arrays results;
    bool all_ran = of_nodes.oracles && rk_graph_run(arena, item, judge_node, &state, &results, NULL) == RK_OK;
    *judgement = (rk_judgement){.compared = state.wrong.kind ||
                                            (all_ran && state.all_compared && outcome->lowered.by_node),
                                .lenient = state.lenient,
                                .second_silent = state.second_silent,
                                .references = state.references,
                                .note = state.note,
                                .wrong = state.wrong};
    if (state.wrong.kind)
        return;
    if (all_ran && judge->oracles & RK_ORACLE_REFERENCE && !outcome->lowered.by_node)
        rk_judge_model(judge, arena, item, outcome, judgement);
    if (!judgement->wrong.kind && item->expected.count) {
        rk_judgement expected;
        rk_judge_case(&of_results, arena, item, outcome, &expected);
        judgement->compared |= expected.compared;
        judgement->wrong = expected.wrong;
    }
    if (judgement->wrong.kind)
        judgement->wrong.signature = signature_with_operators(arena, item->graph, judgement->wrong.signature);
}

void rk_judge_as_model(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                       rk_judgement *judgement) {
    *judgement = (rk_judgement){0};
    if (judge->oracles & RK_ORACLE_REFERENCE && !outcome->lowered.by_node)
        rk_judge_model(judge, arena, item, outcome, judgement);
    if (judgement->wrong.kind)
        judgement->wrong.signature = signature_with_operators(arena, item->graph, judgement->wrong.signature);
}

bool rk_is_fault_of_model(const rk_wrong *wrong) {
    return wrong->kind && rk_oracle_named(wrong->oracle) == RK_ORACLE_REFERENCE &&
           strncmp(wrong->signature, RK_GRAPH_OP "(", strlen(RK_GRAPH_OP "(")) == 0;
}
