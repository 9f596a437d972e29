#include "triage/failing_nodes.h"

#include "case/graph.h"

typedef struct search {
    rk_worker *worker;
    const rk_run_options *options;
    rk_failing_node_visitor *visit;
    void *context;
    GError **error;
    bool has_error;
} search;

static rk_status replay_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                             rk_arrays *outputs, rk_message *message) {
    (void)node, (void)message;
    search *state = context;
    rk_replayed replayed;
    state->has_error = !rk_replay(state->worker, arena, call, state->options, &replayed, state->error) ||
                       (replayed.kind && !state->visit(state->context, call, &replayed, state->error));
    if (state->has_error)
        return RK_INVALID;
    *outputs = replayed.run.outputs;
    return RK_OK;
}

bool rk_visit_failing_nodes(rk_worker *worker, const rk_case *graph, const rk_run_options *options,
                            rk_failing_node_visitor *visit, void *context, GError **error) {
    RK_SCOPED_ARENA(arena);
    search state = {worker, options, visit, context, error, false};
    rk_graph_run(&arena, graph, replay_node, &state, NULL, NULL);
    return !state.has_error;
}
