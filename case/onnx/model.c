/* The Case of a node. */
#include "case/onnx/model.h"

#include "case/onnx/body.h"
#include "case/onnx/external.h"
#include "case/results.h"

#include <stdio.h>
#include <string.h>

static rk_status skip(rk_message *why, const char *what, const char *name, const rk_message *cause) {
    return RK_FAIL(why, RK_UNSUPPORTED, "%s \"%s\" %s", what, rk_onnx_label_of(name).text, cause->text);
}

static rk_status read_value(const rk_onnx_graph *graph, rk_onnx_symbol *value, rk_array *array,
                            rk_message *why) {
    if (value->input_data)
        return rk_onnx_tensor(graph->arena, value->input_data, array, why);
    if (value->initializer) {
        RK_TRY(rk_onnx_load_external(graph, &value->initializer->base, why));
        RK_TRY(rk_onnx_tensor(graph->arena, value->initializer, array, why));
    } else if (value->constant) {
        for (size_t i = 0; i < value->constant->n_attribute; i++)
            RK_TRY(rk_onnx_load_external(graph, &value->constant->attribute[i]->base, why));
        RK_TRY(rk_onnx_constant(graph->arena, value->constant, array, why));
    } else {
        RK_TRY(rk_onnx_make_up(graph->arena, value->type, value->seed, &graph->source->made_up_bytes_left,
                               array, why));
        graph->source->made_up = value->made_up = true;
    }
    array->constant = !value->made_up;
    return RK_OK;
}

static Onnx__TensorProto *stored_tensor(const rk_onnx_symbol *value) {
    if (value->input_data || value->initializer)
        return value->input_data ? value->input_data : value->initializer;
    return value->constant && value->constant->n_attribute == 1 ? value->constant->attribute[0]->t : NULL;
}

/* Only an input is made up: nodes give no strings, and what came of others would not be the model's result.
 */
static bool is_of_other_kind(const rk_onnx_symbol *value) {
    const Onnx__TensorProto *tensor = stored_tensor(value);
    return tensor ? rk_value_kind_numbered(tensor->data_type)
                  : value->is_input && rk_onnx_declared_kind(value->type);
}

static rk_status read_other(const rk_onnx_graph *graph, rk_onnx_symbol *value, rk_input *input,
                            rk_message *why) {
    Onnx__TensorProto *tensor = stored_tensor(value);
    if (tensor) {
        if (!value->input_data)
            RK_TRY(rk_onnx_load_external(graph, &tensor->base, why));
        RK_TRY(rk_onnx_other_tensor(graph->arena, tensor, input, why));
        input->items->constant = !value->input_data;
        return RK_OK;
    }
    if (value->input_container)
        return rk_onnx_container(graph->arena, rk_onnx_declared_kind(value->type), value->input_container,
                                 input, why);
    RK_TRY(rk_onnx_make_up_other(graph->arena, value->type, value->seed, &graph->source->made_up_bytes_left,
                                 input, why));
    graph->source->made_up = value->made_up = true;
    return RK_OK;
}

rk_status rk_onnx_resolve(const rk_onnx_graph *graph, rk_onnx_symbol *value, rk_message *why) {
    if (value && (value->array || value->other))
        return RK_OK;
    if (value && value->is_sparse)
        return RK_FAIL(why, RK_UNSUPPORTED, "has an unsupported type, a sparse tensor");
    if (!value || !(value->initializer || value->constant || value->input_data || value->type))
        return RK_FAIL(why, RK_UNSUPPORTED, "has no value and no declared type");
    if (is_of_other_kind(value)) {
        rk_input input;
        RK_TRY(read_other(graph, value, &input, why));
        value->other = rk_arena_copy(graph->arena, &input, sizeof input);
        return RK_OK;
    }
    rk_array array;
    RK_TRY(read_value(graph, value, &array, why));
    value->array = rk_arena_copy(graph->arena, &array, sizeof array);
    return RK_OK;
}

rk_input rk_onnx_as_input(rk_arena *arena, const rk_onnx_symbol *value, bool may_be_constant) {
    rk_input input = value->other ? *value->other : (rk_input){.count = 1, .items = (rk_array *)value->array};
    input.items = rk_arena_copy(arena, input.items, input.count * sizeof *input.items);
    if (input.count)
        input.items->constant &= may_be_constant;
    return input;
}

bool rk_onnx_is_fed(const rk_input *input) {
    return input->count ? !input->items->constant : input->kind != RK_VALUE_DENSE;
}

rk_status rk_onnx_operand(const rk_onnx_graph *graph, const char *name, rk_onnx_symbol **value,
                          rk_message *why) {
    rk_message cause;
    *value = *name ? rk_onnx_value(graph, name) : NULL;
    if (!*name || (*value && (*value)->is_omitted)) {
        *value = NULL;
        return RK_OK;
    }
    return rk_onnx_resolve(graph, *value, &cause) == RK_OK ? RK_OK : skip(why, "input", name, &cause);
}

static rk_status set_inputs(rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_case *item, bool *made_up,
                            rk_message *why) {
    size_t fed = 0, declared = 0;
    item->inputs = RK_NEW(graph->arena, rk_input, node->n_input);
    item->input_count = node->n_input;
    *made_up = false;
    for (size_t i = 0; i < node->n_input; i++) {
        rk_onnx_symbol *value;
        RK_TRY(rk_onnx_operand(graph, node->input[i], &value, why));
        if (!value)
            continue;
        item->inputs[i] = rk_onnx_as_input(graph->arena, value, true);
        *made_up = *made_up || value->made_up;
        fed += rk_onnx_is_fed(&item->inputs[i]);
        declared += rk_onnx_is_fed(&item->inputs[i]) && rk_onnx_type_is_static(value->type);
    }
    item->options.static_shapes = fed > 0 && declared == fed;
    return RK_OK;
}

static rk_status set_attrs(rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_case *item,
                           rk_message *why) {
    item->attrs = RK_NEW(graph->arena, rk_attr, node->n_attribute);
    item->attr_count = node->n_attribute;
    for (size_t i = 0; i < node->n_attribute; i++) {
        rk_message cause;
        if (rk_onnx_load_external(graph, &node->attribute[i]->base, &cause) != RK_OK ||
            rk_onnx_attr(graph->arena, node->attribute[i], &item->attrs[i], &cause) != RK_OK)
            return skip(why, "attribute", node->attribute[i]->name, &cause);
        item->attrs[i].name = node->attribute[i]->name;
    }
    return RK_OK;
}

rk_closeness rk_onnx_tolerance(rk_dtype dtype) {
    return (rk_closeness){.is_set = true, .relative = dtype == RK_BFLOAT16 ? 0x1p-6 : 1e-3, .absolute = 1e-7};
}

static rk_status set_expected(const rk_onnx_model *model, const Onnx__NodeProto *node, size_t count,
                              rk_case *item, rk_message *why) {
    const rk_onnx_graph *graph = model->graph;
    rk_arrays expected = {RK_NEW(graph->arena, rk_array, count), count};
    for (size_t i = 0; i < count; i++) {
        rk_message cause;
        const rk_onnx_symbol *value = rk_onnx_find(graph, NULL, node->output[i]);
        if (model->gap && value->type && rk_onnx_type_check(value->type, &cause) != RK_OK)
            return skip(why, "output", node->output[i], &cause);
        if (!value->output_data)
            continue;
        if (rk_onnx_tensor(graph->arena, value->output_data, &expected.items[i], &cause) != RK_OK)
            return skip(why, "output", node->output[i], &cause);
        item->expected = expected;
        rk_closeness tolerance = rk_onnx_tolerance(expected.items[i].dtype);
        if (tolerance.relative > item->tolerance.relative)
            item->tolerance = tolerance;
    }
    return RK_OK;
}

static rk_status set_operator(rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_case *item,
                              rk_message *why) {
    const char *dialect = rk_onnx_dialect(node->domain);
    if (!node->op_type || !*node->op_type)
        return RK_FAIL(why, RK_UNSUPPORTED, "it names no operator");
    if (rk_onnx_callee(graph, node))
        return RK_FAIL(why, RK_UNSUPPORTED, "it calls a function that the model defines");
    item->opset = rk_onnx_opset(graph, dialect);
    if (item->opset < 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "the model imports no opset of \"%s\"",
                       rk_onnx_label_of(dialect).text);
    size_t size = strlen(dialect) + strlen(node->op_type) + sizeof "::";
    char *op = rk_arena_take(graph->arena, size);
    snprintf(op, size, "%s::%s", dialect, node->op_type);
    item->op = op;
    return RK_OK;
}

rk_status rk_onnx_node_case(rk_onnx_model *model, size_t index, rk_case *item, rk_message *why) {
    rk_onnx_graph *graph = model->graph;
    const Onnx__NodeProto *node = graph->body->node[index];
    size_t outputs = node->n_output;
    /* Split's count of outputs says how to cut, so there an omitted one counts even at the end. */
    while (outputs && !*node->output[outputs - 1] && !rk_onnx_is(node, "Split"))
        outputs--;
    if (node->n_input > RK_MAX_INPUTS || node->n_attribute > RK_MAX_ATTRS || outputs > RK_MAX_OUTPUTS)
        return RK_FAIL(why, RK_UNSUPPORTED, "it has more than %d inputs, attributes or outputs",
                       RK_MAX_INPUTS);
    *item = (rk_case){.outputs = outputs > 1 ? outputs : 0};
    for (size_t i = 0; i < outputs; i++)
        if (!*node->output[i])
            rk_case_omit(graph->arena, item, i);
    RK_TRY(set_operator(graph, node, item, why));
    RK_TRY(set_attrs(graph, node, item, why));
    RK_TRY(set_inputs(graph, node, item, &model->nodes[index].made_up, why));
    if (model->node_count == 1 && !model->nodes[index].made_up)
        RK_TRY(set_expected(model, node, outputs, item, why));
    return rk_case_check(item, why) == RK_OK ? RK_OK : RK_UNSUPPORTED;
}

rk_status rk_onnx_input(rk_onnx_model *model, size_t index, rk_input *input, rk_message *why) {
    rk_message cause;
    rk_onnx_symbol *value = rk_onnx_find(model->graph, NULL, model->graph->body->input[index]->name);
    *input = (rk_input){0};
    if ((value->initializer || value->is_sparse) && !value->input_data)
        return RK_OK;
    if (rk_onnx_resolve(model->graph, value, &cause) != RK_OK)
        return skip(why, "input", value->name, &cause);
    *input = rk_onnx_as_input(model->graph->arena, value, false);
    input->name = value->name;
    return RK_OK;
}

rk_status rk_onnx_output(rk_onnx_model *model, size_t index, rk_onnx_result *result, rk_message *why) {
    rk_message cause;
    rk_onnx_graph *graph = model->graph;
    rk_onnx_symbol *value = rk_onnx_find(graph, NULL, graph->body->output[index]->name);
    if (value->initializer || value->constant || value->input_data)
        rk_onnx_resolve(graph, value, NULL);
    *result = (rk_onnx_result){.name = value->name, .actual = value->array};
    if (!value->output_data)
        return RK_OK;
    if (rk_onnx_tensor(graph->arena, value->output_data, &result->expected, &cause) != RK_OK)
        return skip(why, "output", value->name, &cause);
    return RK_OK;
}

/* NULL unless all of the arrays are there. */
static rk_status keep(const rk_onnx_graph *graph, const rk_array *arrays, size_t count, rk_array **kept,
                      rk_message *why) {
    *kept = NULL;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (arrays[i].dtype == RK_NO_DTYPE)
            return RK_OK;
        bytes += (size_t)rk_array_stored(&arrays[i]) * rk_dtype_size(arrays[i].dtype);
    }
    if (!rk_onnx_keep_bytes(graph, bytes))
        return RK_FAIL(why, RK_UNSUPPORTED, "the model's results take too much memory");
    *kept = rk_arena_copy(graph->arena, arrays, count * sizeof *arrays);
    for (rk_array *array = *kept; array < *kept + count; array++)
        array->values = rk_arena_copy(graph->arena, array->values,
                                      (size_t)rk_array_stored(array) * rk_dtype_size(array->dtype));
    return RK_OK;
}

rk_status rk_onnx_set_results(rk_onnx_model *model, size_t index, const rk_case *call,
                              const rk_arrays *results, rk_message *why) {
    rk_onnx_graph *graph = model->graph;
    const Onnx__NodeProto *node = graph->body->node[index];
    rk_value_kind kind = rk_result_kind(call, results);
    bool is_sequence = kind == RK_VALUE_SEQUENCE;
    size_t each = is_sequence ? results->count : 1;
    for (size_t i = 0; i < results->count && i < node->n_output; i += each) {
        rk_onnx_symbol *value = rk_onnx_find(graph, NULL, node->output[i]);
        rk_array *kept = NULL;
        if (!value->constant)
            RK_TRY(keep(graph, &results->items[i], each, &kept, why));
        if (!kept)
            continue;
        rk_input other = {.is_list = is_sequence, .count = each, .items = kept, .kind = kind};
        value->array = kind ? NULL : kept;
        value->other = kind ? rk_arena_copy(graph->arena, &other, sizeof other) : NULL;
        value->made_up = false;
    }
    return RK_OK;
}

rk_status rk_onnx_self_contained(rk_onnx_model *model, rk_bytes *bytes, rk_message *why) {
    rk_message cause;
    const rk_onnx_source *source = model->graph->source;
    if (rk_onnx_load_external(model->graph, &source->proto->base, &cause) != RK_OK)
        return RK_FAIL(why, RK_UNSUPPORTED, "a tensor %s", cause.text);
    if (source->storage->has_external_data) {
        uint8_t *data =
            rk_arena_take_dirty(model->graph->arena, onnx__model_proto__get_packed_size(source->proto));
        *bytes = (rk_bytes){data, onnx__model_proto__pack(source->proto, data)};
    }
    return RK_OK;
}
