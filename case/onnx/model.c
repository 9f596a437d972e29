/* The Case of a node. */
#include "case/onnx/model.h"

#include "case/onnx/graph.h"

#include <stdio.h>
#include <string.h>

static rk_status skip(rk_message *why, const char *what, const char *name, const rk_message *cause) {
    return RK_FAIL(why, RK_UNSUPPORTED, "%s \"%s\" %s", what, rk_onnx_label_of(name).text, cause->text);
}

static rk_status resolve(rk_onnx_graph *graph, rk_onnx_symbol *value, rk_message *why) {
    rk_array array;
    if (value && value->array)
        return RK_OK;
    if (value && value->is_sparse)
        return RK_FAIL(why, RK_UNSUPPORTED, "has an unsupported type, a sparse tensor");
    if (!value || !(value->initializer || value->constant || value->input_data || value->type))
        return RK_FAIL(why, RK_UNSUPPORTED, "has no value and no declared type");
    if (value->initializer || value->input_data) {
        RK_TRY(rk_onnx_tensor(graph->arena, value->initializer ? value->initializer : value->input_data,
                              &array, why));
    } else if (value->constant) {
        RK_TRY(rk_onnx_constant(graph->arena, value->constant, &array, why));
    } else {
        uint64_t seed = (uint64_t)(value - graph->symbols);
        RK_TRY(rk_onnx_make_up(graph->arena, value->type, seed, &graph->made_up_bytes_left, &array, why));
        value->made_up = true;
    }
    array.constant = value->initializer || value->constant;
    value->array = rk_arena_copy(graph->arena, &array, sizeof array);
    return RK_OK;
}

static rk_status set_inputs(rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_case *item, bool *made_up,
                            rk_message *why) {
    size_t fed = 0, declared = 0;
    item->inputs = RK_NEW(graph->arena, rk_input, node->n_input);
    item->input_count = node->n_input;
    *made_up = false;
    for (size_t i = 0; i < node->n_input; i++) {
        if (!*node->input[i])
            continue;
        rk_message cause;
        rk_onnx_symbol *value = rk_onnx_find(graph, NULL, node->input[i]);
        if (resolve(graph, value, &cause) != RK_OK)
            return skip(why, "input", node->input[i], &cause);
        item->inputs[i] =
            (rk_input){.count = 1, .items = rk_arena_copy(graph->arena, value->array, sizeof(rk_array))};
        *made_up = *made_up || value->made_up;
        fed += !value->array->constant;
        declared += !value->array->constant && rk_onnx_type_is_static(value->type);
    }
    item->options.static_shapes = fed > 0 && declared == fed;
    return RK_OK;
}

static rk_status set_attrs(rk_arena *arena, const Onnx__NodeProto *node, rk_case *item, rk_message *why) {
    item->attrs = RK_NEW(arena, rk_attr, node->n_attribute);
    item->attr_count = node->n_attribute;
    for (size_t i = 0; i < node->n_attribute; i++) {
        rk_message cause;
        if (rk_onnx_attr(arena, node->attribute[i], &item->attrs[i], &cause) != RK_OK)
            return skip(why, "attribute", node->attribute[i]->name, &cause);
        item->attrs[i].name = node->attribute[i]->name;
    }
    return RK_OK;
}

static rk_status set_expected(rk_onnx_graph *graph, const Onnx__NodeProto *node, size_t count, rk_case *item,
                              rk_message *why) {
    rk_arrays expected = {RK_NEW(graph->arena, rk_array, count), count};
    for (size_t i = 0; i < count; i++) {
        rk_message cause;
        const rk_onnx_symbol *value = rk_onnx_find(graph, NULL, node->output[i]);
        if (value->type && rk_onnx_type_check(value->type, &cause) != RK_OK)
            return skip(why, "output", node->output[i], &cause);
        if (!value->output_data)
            continue;
        if (rk_onnx_tensor(graph->arena, value->output_data, &expected.items[i], &cause) != RK_OK)
            return skip(why, "output", node->output[i], &cause);
        item->expected = expected;
    }
    return RK_OK;
}

static rk_status set_operator(rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_case *item,
                              rk_message *why) {
    const char *dialect = rk_onnx_dialect(node->domain);
    if (!node->op_type || !*node->op_type)
        return RK_FAIL(why, RK_UNSUPPORTED, "it names no operator");
    if (rk_onnx_find(graph, dialect, node->op_type))
        return RK_FAIL(why, RK_UNSUPPORTED,
                       "it calls a function that the model defines, which is a subgraph");
    const rk_onnx_symbol *import = rk_onnx_find(graph, dialect, NULL);
    if (!import || import->opset < 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "the model imports no opset of \"%s\"",
                       rk_onnx_label_of(dialect).text);
    size_t size = strlen(dialect) + strlen(node->op_type) + sizeof "::";
    char *op = rk_arena_take(graph->arena, size);
    snprintf(op, size, "%s::%s", dialect, node->op_type);
    item->op = op;
    item->opset = import->opset;
    return RK_OK;
}

rk_status rk_onnx_node_case(rk_onnx_model *model, size_t index, rk_case *item, rk_message *why) {
    rk_onnx_graph *graph = model->graph;
    const Onnx__NodeProto *node = graph->proto->graph->node[index];
    size_t outputs = node->n_output;
    while (outputs && !*node->output[outputs - 1])
        outputs--;
    if (node->n_input > RK_MAX_INPUTS || node->n_attribute > RK_MAX_ATTRS || outputs > RK_MAX_OUTPUTS)
        return RK_FAIL(why, RK_UNSUPPORTED, "it has more than %d inputs, attributes or outputs",
                       RK_MAX_INPUTS);
    *item = (rk_case){.outputs = outputs > 1 ? outputs : 0};
    RK_TRY(set_operator(graph, node, item, why));
    RK_TRY(set_attrs(graph->arena, node, item, why));
    RK_TRY(set_inputs(graph, node, item, &model->nodes[index].made_up, why));
    if (model->node_count == 1 && graph->has_test_data && !model->nodes[index].made_up)
        RK_TRY(set_expected(graph, node, outputs, item, why));
    return rk_case_check(item, why) == RK_OK ? RK_OK : RK_UNSUPPORTED;
}

rk_status rk_onnx_input(rk_onnx_model *model, size_t index, const char **name, rk_array *array,
                        rk_message *why) {
    rk_message cause;
    *name = model->graph->proto->graph->input[index]->name;
    rk_onnx_symbol *value = *name ? rk_onnx_find(model->graph, NULL, *name) : NULL;
    if (resolve(model->graph, value, &cause) != RK_OK)
        return skip(why, "input", *name, &cause);
    *array = *value->array;
    return RK_OK;
}

void rk_onnx_set_results(rk_onnx_model *model, size_t index, const rk_arrays *results) {
    rk_onnx_graph *graph = model->graph;
    const Onnx__NodeProto *node = graph->proto->graph->node[index];
    for (size_t i = 0; i < results->count && i < node->n_output; i++) {
        rk_onnx_symbol *value = rk_onnx_find(graph, NULL, node->output[i]);
        rk_array array = results->items[i];
        size_t bytes = (size_t)rk_array_stored(&array) * rk_dtype_size(array.dtype);
        if (array.dtype == RK_NO_DTYPE || value->constant || bytes > graph->result_bytes_left)
            continue;
        graph->result_bytes_left -= bytes;
        array.values = rk_arena_copy(graph->arena, array.values, bytes);
        value->array = rk_arena_copy(graph->arena, &array, sizeof array);
        value->made_up = false;
    }
}
