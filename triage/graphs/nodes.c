#include "triage/graphs/nodes.h"

#include "case/graph.h"

typedef struct pass {
    rk_worker *worker;
    rk_run_options options;
    rk_failing_node_visitor *visit;
    void *context;
    rk_node_values *values;
    size_t bytes_left;
    GError **error;
    bool has_error, has_refusal;
} pass;

void rk_node_values_clear(rk_node_values *values) {
    g_clear_pointer(&values->arrays, g_hash_table_unref);
    rk_arena_free(&values->arena);
    *values = (rk_node_values){0};
}

static void keep(pass *self, const char *name, rk_array array) {
    size_t bytes = array.dtype ? (size_t)rk_array_stored(&array) * rk_dtype_size(array.dtype) : SIZE_MAX;
    if (!name || bytes > self->bytes_left)
        return;
    self->bytes_left -= bytes;
    rk_arena *arena = &self->values->arena;
    array.values = rk_arena_copy(arena, array.values, bytes);
    g_hash_table_insert(self->values->arrays, rk_arena_string(arena, name),
                        rk_arena_copy(arena, &array, sizeof array));
}

static rk_status replay_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                             rk_arrays *outputs, G_GNUC_UNUSED rk_message *message) {
    pass *self = context;
    rk_replayed replayed;
    self->has_error =
        !rk_replay(self->worker, arena, call, &self->options, &replayed, self->error) ||
        (replayed.kind && self->visit && !self->visit(self->context, call, &replayed, self->error));
    if (self->has_error)
        return RK_INVALID;
    self->has_refusal = self->has_refusal || replayed.run.died || replayed.run.status != RK_OK ||
                        rk_worker_reference(self->worker, arena, call).status == RK_INVALID;
    *outputs = replayed.run.outputs;
    for (size_t i = 0; i < outputs->count && i < node->output_count; i++)
        keep(self, node->outputs[i], outputs->items[i]);
    return RK_OK;
}

bool rk_run_nodes(rk_worker *worker, const rk_case *graph, const rk_run_options *options,
                  rk_failing_node_visitor *visit, void *context, rk_node_values *values, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_node_values_clear(values);
    values->arrays = g_hash_table_new(g_str_hash, g_str_equal);
    pass self = {worker, *options, visit, context, values, 4 * RK_MAX_BYTES, .error = error};
    self.options.fresh = self.options.no_outputs = false;
    values->are_valid =
        rk_graph_run(&arena, graph, replay_node, &self, NULL, NULL) == RK_OK && !self.has_refusal;
    return !self.has_error;
}
