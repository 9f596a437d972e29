#include "triage/models/trace.h"

#include "harnesses/oracles/comparison/compare.h"
#include "triage/graphs/parts.h"

void rk_model_trace_clear(rk_model_trace *trace) {
    g_clear_pointer(&trace->nodes, g_array_unref);
    g_clear_pointer(&trace->values, g_hash_table_unref);
    *trace = (rk_model_trace){0};
}

void rk_trace_note(rk_model_trace *trace, const rk_onnx_step *step, const rk_replayed *replayed) {
    rk_status status = !replayed || replayed->run.died ? RK_INVALID : replayed->run.status;
    trace->left_out += status != RK_OK;
    if (!trace->nodes)
        trace->nodes = g_array_new(FALSE, FALSE, sizeof(rk_traced_node));
    if (!replayed)
        return;
    rk_arena *arena = step->graph->arena;
    rk_traced_node node = {*step, replayed->kind, status, rk_arena_string(arena, replayed->summary)};
    node.step.name = rk_arena_string(arena, step->name);
    node.step.item = rk_arena_copy(arena, step->item, sizeof *step->item);
    trace->is_random |= rk_onnx_is_random(step->item);
    g_array_append_val(trace->nodes, node);
}

static rk_onnx_symbol *output_of(const rk_onnx_step *step, size_t index) {
    const char *name = step->node->output[index];
    return *name ? rk_onnx_find(step->graph, NULL, name) : NULL;
}

rk_arrays rk_trace_outputs(rk_arena *arena, const rk_traced_node *node) {
    rk_arrays outputs = {RK_NEW(arena, rk_array, node->step.node->n_output), node->step.node->n_output};
    for (size_t i = 0; i < outputs.count && node->status == RK_OK; i++) {
        const rk_onnx_symbol *value = output_of(&node->step, i);
        outputs.items[i] = value && value->array && !value->made_up ? *value->array : (rk_array){0};
    }
    return outputs;
}

typedef struct flattening {
    rk_arena *arena;
    GHashTable *names; /* a value's array, which calls and branches pass on, or else its symbol -> its name */
    GHashTable *taken; /* the names */
    GHashTable *used;  /* those that a node has as an input, or that are results */
    GArray *tensors;   /* rk_input */
    GHashTable *values; /* of the trace */
} flattening;

static const void *key_of(const rk_onnx_symbol *value) {
    return value->array ? (const void *)value->array : value->other ? (const void *)value->other : value;
}

static const char *define(flattening *self, const rk_onnx_symbol *value) {
    const char *name = value->name;
    for (guint number = g_hash_table_size(self->taken); g_hash_table_contains(self->taken, name); number++)
        name = rk_sentence(self->arena, "%.100s#%u", value->name, number);
    g_hash_table_add(self->taken, (char *)name);
    g_hash_table_insert(self->names, (void *)key_of(value), (char *)name);
    return name;
}

/* NULL for one that is omitted, or has no value. */
static const char *use(flattening *self, const rk_onnx_graph *graph, const char *own_name) {
    const rk_onnx_symbol *value = *own_name ? rk_onnx_value(graph, own_name) : NULL;
    const char *name = value && !value->is_omitted ? g_hash_table_lookup(self->names, key_of(value)) : NULL;
    if (!name && value && (value->array || value->other)) {
        rk_input tensor =
            rk_onnx_as_input(self->arena, value, !(value->initializer && rk_onnx_is_default(graph, value)));
        tensor.name = name = define(self, value);
        g_array_append_val(self->tensors, tensor);
    }
    if (name)
        g_hash_table_add(self->used, (char *)name);
    return name;
}

static rk_node flat_node(flattening *self, const rk_traced_node *traced, int64_t opset) {
    const rk_onnx_step *step = &traced->step;
    const rk_case *call = step->item;
    rk_node_input *inputs = RK_NEW(self->arena, rk_node_input, call->input_count);
    const char **names = RK_NEW(self->arena, const char *, call->input_count);
    for (size_t i = 0; i < call->input_count; i++) {
        names[i] = use(self, step->graph, step->node->input[i]);
        inputs[i] = (rk_node_input){.count = names[i] != NULL, .names = &names[i]};
    }
    size_t count = MIN(MAX(call->outputs, 1), step->node->n_output);
    const char **outputs = RK_NEW(self->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const rk_onnx_symbol *value = output_of(step, i);
        outputs[i] = value ? define(self, value) : NULL;
        if (value && value->array)
            g_hash_table_insert(self->values, (char *)outputs[i], (void *)value->array);
    }
    return (rk_node){.op = call->op,
                     .opset = call->opset == opset && g_str_has_prefix(call->op, "onnx::") ? 0 : call->opset,
                     .inputs = inputs,
                     .input_count = call->input_count,
                     .outputs = outputs,
                     .output_count = count,
                     .attrs = call->attrs,
                     .attr_count = call->attr_count};
}

/* What a node gives only to an If or a Loop is a result too, or the optimiser would drop the node. */
static void choose_results(flattening *self, rk_onnx_model *model, rk_graph *graph, rk_case *flat) {
    const char **results = RK_NEW(self->arena, const char *, RK_MAX_OUTPUTS);
    rk_arrays expected = {RK_NEW(self->arena, rk_array, RK_MAX_OUTPUTS), 0};
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    graph->results = results;
    for (size_t i = 0; i < model->output_count && graph->result_count < RK_MAX_OUTPUTS; i++) {
        rk_onnx_result result;
        bool is_read = rk_onnx_output(model, i, &result, NULL) == RK_OK;
        const char *name = use(self, model->graph, result.name);
        if (!name || !g_hash_table_add(chosen, (char *)name))
            continue;
        results[graph->result_count++] = name;
        if (!is_read || !result.expected.dtype || model->graph->source->made_up)
            continue;
        expected.items[graph->result_count - 1] = result.expected;
        expected.count = graph->result_count;
        rk_closeness tolerance = rk_onnx_tolerance(result.expected.dtype);
        flat->tolerance = tolerance.relative > flat->tolerance.relative ? tolerance : flat->tolerance;
    }
    flat->expected = expected;
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (size_t i = 0; i < node->output_count && graph->result_count < RK_MAX_OUTPUTS; i++)
            if (node->outputs[i] && !g_hash_table_contains(self->used, node->outputs[i]) && i == 0)
                results[graph->result_count++] = node->outputs[i];
}

bool rk_trace_flatten(rk_model_trace *trace, rk_onnx_model *model) {
    if (trace->values || !trace->nodes || !trace->nodes->len)
        return trace->values != NULL;
    rk_arena *arena = model->graph->arena;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL),
                          taken = g_hash_table_new(g_str_hash, g_str_equal),
                          used = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) tensors = g_array_new(FALSE, FALSE, sizeof(rk_input));
    trace->values = g_hash_table_new(g_str_hash, g_str_equal);
    flattening self = {arena, names, taken, used, tensors, trace->values};
    rk_graph *graph = RK_NEW(arena, rk_graph, 1);
    rk_node *nodes = RK_NEW(arena, rk_node, trace->nodes->len);
    *graph = (rk_graph){nodes, .node_count = trace->nodes->len};
    rk_case *flat = &trace->flat;
    *flat = (rk_case){.op = RK_GRAPH_OP, .opset = rk_onnx_opset(model->graph, "onnx"), .graph = graph};
    for (guint i = 0; i < trace->nodes->len; i++)
        nodes[i] = flat_node(&self, &g_array_index(trace->nodes, rk_traced_node, i), flat->opset);
    choose_results(&self, model, graph, flat);
    flat->inputs = rk_arena_copy(arena, tensors->data, tensors->len * sizeof(rk_input));
    flat->input_count = tensors->len;
    flat->options.static_shapes = true;
    return true;
}

bool rk_trace_part(rk_arena *arena, const rk_model_trace *trace, size_t first, size_t count, rk_case *part) {
    size_t total = trace->flat.graph->node_count;
    bool *kept = RK_NEW(arena, bool, total);
    for (size_t i = first; i < total && i - first < count; i++)
        kept[i] = true;
    return rk_graph_part(arena, &trace->flat, &(rk_cut){kept, .values = trace->values}, part);
}
