#include "case/graph.h"
#include "case/onnx/body.h"
#include "case/onnx/external.h"
#include "case/onnx/whole.h"

#include <string.h>

static rk_status read_call(rk_onnx_model *model, rk_case *item, rk_message *message) {
    RK_TRY(rk_onnx_node_case(model, 0, item, message));
    size_t fed = 0, declared = 0;
    for (size_t i = 0; i < item->input_count; i++) {
        rk_input *input = &item->inputs[i];
        if (!input->count && !input->kind)
            continue;
        const rk_onnx_symbol *value = rk_onnx_find(model->graph, NULL, model->graph->body->node[0]->input[i]);
        *input = rk_onnx_as_input(model->graph->arena, value, !rk_onnx_is_default(model->graph, value));
        fed += rk_onnx_is_fed(input);
        declared += rk_onnx_is_fed(input) && rk_onnx_type_is_static(value->type);
    }
    item->options.static_shapes = fed > 0 && declared == fed;
    return RK_OK;
}

static const char *name_or_null(const char *name) {
    return name && *name ? name : NULL;
}

static rk_status read_attrs(const rk_onnx_graph *graph, const Onnx__NodeProto *proto, rk_node *node,
                            rk_message *why) {
    rk_attr *attrs = RK_NEW(graph->arena, rk_attr, proto->n_attribute);
    node->attrs = attrs;
    node->attr_count = proto->n_attribute;
    for (size_t i = 0; i < proto->n_attribute; i++) {
        rk_message cause;
        if (rk_onnx_load_external(graph, &proto->attribute[i]->base, &cause) != RK_OK ||
            rk_onnx_attr(graph->arena, proto->attribute[i], &attrs[i], &cause) != RK_OK)
            return RK_FAIL(why, RK_UNSUPPORTED, "attribute \"%s\" %s",
                           rk_onnx_label_of(proto->attribute[i]->name).text, cause.text);
        attrs[i].name = proto->attribute[i]->name;
    }
    return RK_OK;
}

static rk_status read_node(const rk_onnx_graph *graph, const Onnx__NodeProto *proto, rk_node *node,
                           rk_message *why) {
    const char *dialect = rk_onnx_dialect(proto->domain), *type = proto->op_type ? proto->op_type : "";
    char *op = rk_arena_take(graph->arena, strlen(dialect) + strlen(type) + sizeof "::");
    stpcpy(stpcpy(stpcpy(op, dialect), "::"), type);
    rk_node_input *inputs = RK_NEW(graph->arena, rk_node_input, proto->n_input);
    for (size_t i = 0; i < proto->n_input; i++)
        inputs[i] =
            (rk_node_input){.count = *proto->input[i] != '\0', .names = (const char **)&proto->input[i]};
    const char **outputs = RK_NEW(graph->arena, const char *, proto->n_output);
    for (size_t i = 0; i < proto->n_output; i++)
        outputs[i] = name_or_null(proto->output[i]);
    int64_t opset = rk_onnx_opset(graph, dialect);
    *node = (rk_node){.name = name_or_null(proto->name),
                      .op = op,
                      .opset = strcmp(dialect, "onnx") == 0 ? 0 : opset,
                      .inputs = inputs,
                      .input_count = proto->n_input,
                      .outputs = outputs,
                      .output_count = proto->n_output};
    if (rk_onnx_callee(graph, proto))
        return RK_FAIL(why, RK_UNSUPPORTED, "it calls a function that the model defines");
    if (opset < 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "the model imports no opset for it");
    return read_attrs(graph, proto, node, why);
}

static rk_status read_nodes(const rk_onnx_graph *graph, rk_graph *into, rk_message *message) {
    const Onnx__GraphProto *body = graph->body;
    /* One node too many is enough for the gate, which names it. */
    rk_node *nodes =
        RK_NEW(graph->arena, rk_node, body->n_node > RK_MAX_NODES ? RK_MAX_NODES + 1 : body->n_node);
    into->nodes = nodes;
    for (size_t i = 0; i < body->n_node && into->node_count <= RK_MAX_NODES; i++) {
        if (rk_onnx_is(body->node[i], "Constant"))
            continue;
        rk_message why;
        rk_node *node = &nodes[into->node_count++];
        if (read_node(graph, body->node[i], node, &why) != RK_OK)
            return RK_FAIL(message, RK_UNSUPPORTED, "%s: %s", rk_node_label_of(node).text, why.text);
    }
    return RK_OK;
}

typedef struct gathering {
    const rk_onnx_graph *graph;
    bool *is_used; /* for each symbol */
    rk_case *item;
    size_t fed, declared;
} gathering;

static void note_use(gathering *state, const char *name) {
    const rk_onnx_symbol *value = rk_onnx_find(state->graph, NULL, name);
    if (value && name_or_null(name))
        state->is_used[value - state->graph->symbols] = true;
}

/* It is called for each definition, so that the gate sees a name that has two. */
static rk_status add_tensor(gathering *state, const char *name, rk_message *message) {
    rk_onnx_symbol *value = rk_onnx_find(state->graph, NULL, name);
    if (!value || !state->is_used[value - state->graph->symbols])
        return RK_OK;
    if (state->item->input_count == RK_MAX_GRAPH_TENSORS)
        return RK_FAIL(message, RK_INVALID, "the tensors are above the limit of %d", RK_MAX_GRAPH_TENSORS);
    RK_TRY(rk_onnx_operand(state->graph, name, &value, message));
    rk_input *input = &state->item->inputs[state->item->input_count++];
    *input = rk_onnx_as_input(state->graph->arena, value, !rk_onnx_is_default(state->graph, value));
    input->name = name;
    state->fed += rk_onnx_is_fed(input);
    state->declared += rk_onnx_is_fed(input) && rk_onnx_type_is_static(value->type);
    return RK_OK;
}

static rk_status read_tensors(const rk_onnx_graph *graph, rk_case *item, rk_message *message) {
    const Onnx__GraphProto *body = graph->body;
    gathering state = {
        .graph = graph, .is_used = RK_NEW(graph->arena, bool, graph->symbol_count), .item = item};
    for (size_t i = 0; i < body->n_node; i++)
        for (size_t k = 0; k < body->node[i]->n_input; k++)
            note_use(&state, body->node[i]->input[k]);
    for (size_t i = 0; i < body->n_output; i++)
        note_use(&state, body->output[i]->name);
    size_t most = body->n_input + body->n_initializer + body->n_sparse_initializer + body->n_node;
    item->inputs = RK_NEW(graph->arena, rk_input, most < RK_MAX_GRAPH_TENSORS ? most : RK_MAX_GRAPH_TENSORS);
    for (size_t i = 0; i < body->n_input; i++)
        if (!rk_onnx_find(graph, NULL, body->input[i]->name)->initializer)
            RK_TRY(add_tensor(&state, body->input[i]->name, message));
    for (size_t i = 0; i < body->n_initializer; i++)
        RK_TRY(add_tensor(&state, body->initializer[i]->name, message));
    for (size_t i = 0; i < body->n_sparse_initializer; i++)
        if (body->sparse_initializer[i]->values)
            RK_TRY(add_tensor(&state, body->sparse_initializer[i]->values->name, message));
    for (size_t i = 0; i < body->n_node; i++)
        if (rk_onnx_is(body->node[i], "Constant") && body->node[i]->n_output)
            RK_TRY(add_tensor(&state, body->node[i]->output[0], message));
    item->options.static_shapes = state.fed > 0 && state.declared == state.fed;
    return RK_OK;
}

static rk_status read_results(rk_onnx_model *model, rk_graph *into, rk_case *item, rk_message *message) {
    size_t count = model->output_count;
    if (count > RK_MAX_OUTPUTS)
        return RK_FAIL(message, RK_INVALID, "%zu results are above the limit of %d", count, RK_MAX_OUTPUTS);
    const char **names = RK_NEW(model->graph->arena, const char *, count);
    rk_arrays expected = {RK_NEW(model->graph->arena, rk_array, count), count};
    into->results = names;
    into->result_count = count;
    for (size_t i = 0; i < count; i++) {
        rk_onnx_result result;
        RK_TRY(rk_onnx_output(model, i, &result, message));
        names[i] = result.name;
        if (result.expected.dtype == RK_NO_DTYPE || model->graph->source->made_up)
            continue;
        expected.items[i] = result.expected;
        item->expected = expected;
        rk_closeness tolerance = rk_onnx_tolerance(result.expected.dtype);
        item->tolerance = tolerance.relative > item->tolerance.relative ? tolerance : item->tolerance;
    }
    return RK_OK;
}

static rk_status read_graph(rk_onnx_model *model, rk_case *item, rk_message *message) {
    const rk_onnx_graph *source = model->graph;
    rk_graph *graph = RK_NEW(source->arena, rk_graph, 1);
    *item = (rk_case){.op = RK_GRAPH_OP, .opset = rk_onnx_opset(source, "onnx"), .graph = graph};
    RK_TRY(read_nodes(source, graph, message));
    RK_TRY(read_tensors(source, item, message));
    RK_TRY(read_results(model, graph, item, message));
    if (!graph->result_count)
        rk_graph_choose_results(source->arena, item);
    RK_TRY(rk_graph_sort(source->arena, item, message));
    return rk_case_check(item, message);
}

rk_status rk_onnx_to_case(rk_onnx_model *model, rk_case *item, rk_message *message) {
    if (model->gap)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s", model->gap);
    return (model->node_count == 1 ? read_call : read_graph)(model, item, message);
}
