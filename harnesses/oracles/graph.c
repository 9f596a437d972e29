#include "harnesses/oracles/graph.h"

#include "case/graph.h"

typedef struct hearing {
    const rk_judge *judge;
    rk_arena *arena;
    bool all_compared, lenient;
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
    state->lenient |= judgement.lenient;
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

void rk_judge_graph(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                    rk_judgement *judgement) {
    rk_judge of_nodes = *judge, of_results = *judge;
    of_nodes.oracles &= ~(unsigned)RK_ORACLE_EXPECTED;
    of_results.oracles &= RK_ORACLE_EXPECTED;
    hearing state = {.judge = &of_nodes, .arena = arena, .all_compared = true};
    bool all_ran = of_nodes.oracles && rk_graph_run(arena, item, judge_node, &state, NULL, NULL) == RK_OK;
    if (state.wrong.kind) {
        *judgement = (rk_judgement){.compared = true, .wrong = state.wrong};
        return;
    }
    rk_judge_case(&of_results, arena, item, outcome, judgement);
    /* A model's results are not those of its nodes run alone. */
    judgement->compared |= all_ran && state.all_compared && outcome->lowered.by_node;
    judgement->lenient = state.lenient;
}
