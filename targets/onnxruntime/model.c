#include "model.h"

#include "schemas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For a request that names no opset, where there are no schemas. */
enum { USUAL_OPSET = 13 };

const char *rk_ort_input_names[RK_MAX_INPUTS], *rk_ort_output_names[RK_ORT_MAX_OUTPUTS];

void rk_ort_names_prepare(void) {
    static char inputs[RK_MAX_INPUTS][8], outputs[RK_ORT_MAX_OUTPUTS][8];
    for (int i = 0; i < RK_MAX_INPUTS; i++) {
        snprintf(inputs[i], sizeof inputs[i], "x%d", i);
        rk_ort_input_names[i] = inputs[i];
    }
    for (int i = 0; i < RK_ORT_MAX_OUTPUTS; i++) {
        snprintf(outputs[i], sizeof outputs[i], "y%d", i);
        rk_ort_output_names[i] = outputs[i];
    }
}

int32_t rk_ort_input_type(const rk_request *request, size_t index) {
    const rk_argument *input = &request->inputs[index];
    if (input->count)
        return rk_onnx_element_type(input->kind, rk_dlpack_dtype(&input->items->tensor));
    const rk_schema *schema = request->graph ? NULL : rk_ort_schema_find(request->op, request->opset);
    const rk_input_schema *port = rk_ort_schema_input(schema, index);
    for (size_t i = 0; port && port->type_group && i < request->input_count; i++)
        if (request->inputs[i].count && !request->inputs[i].kind &&
            rk_ort_schema_input(schema, i)->type_group == port->type_group)
            return rk_ort_input_type(request, i);
    return RK_FLOAT32;
}

#define ARRAY(model, type, count) ((type *)obstack_alloc(&(model)->memory, (int)(sizeof(type) * (count))))

static bool names_dtype(const rk_schema *op, const char *name) {
    const rk_attr_schema *schema = rk_ort_schema_attr(op, name);
    return schema ? schema->type == RK_TYPE_DTYPE_NUMBER
                  : strcmp(name, "to") == 0 || strcmp(name, "dtype") == 0;
}

int32_t rk_ort_attr_type(const rk_schema *op, const rk_attr *attr) {
    if (attr->is_list || (attr->kind != RK_ATTR_INT && attr->kind != RK_ATTR_STRING) ||
        !names_dtype(op, attr->name))
        return 0;
    if (attr->kind == RK_ATTR_STRING)
        return rk_onnx_type_named(attr->strings[0]);
    int64_t number = attr->ints[0];
    bool is_dense = number > 0 && number < RK_DTYPE_END && rk_dtype_size((rk_dtype)number);
    return is_dense || rk_value_kind_numbered(number) ? (int32_t)number : 0;
}

/* A value that does not convert to the schema's type keeps its own, for the library to refuse. */
static rk_attr converted(rk_ort_model *model, const rk_schema *op, rk_attr attr) {
    const rk_attr_schema *schema = rk_ort_schema_attr(op, attr.name);
    bool is_empty = attr.is_list && attr.count == 0;
    if (attr.kind == RK_ATTR_BOOL)
        attr.kind = RK_ATTR_INT;
    if (attr.kind == RK_ATTR_STRING && !attr.is_list && names_dtype(op, attr.name)) {
        int64_t dtype = rk_onnx_type_named(attr.strings[0]);
        attr.kind = dtype ? RK_ATTR_INT : RK_ATTR_STRING;
        attr.ints = obstack_copy(&model->memory, &dtype, (int)sizeof dtype);
    }
    if (!schema || attr.kind == RK_ATTR_TENSOR)
        return attr;
    attr.is_list = attr.is_list || schema->flags & RK_LIST;
    if (is_empty)
        attr.kind = schema->type == RK_TYPE_STRING ? RK_ATTR_STRING : RK_ATTR_INT;
    if (attr.kind == RK_ATTR_INT && schema->type == RK_TYPE_FLOAT) {
        double *floats = ARRAY(model, double, attr.count);
        for (size_t i = 0; i < attr.count; i++)
            floats[i] = (double)attr.ints[i];
        attr.kind = RK_ATTR_FLOAT;
        attr.floats = floats;
    }
    return attr;
}

static size_t output_count(const rk_request *request) {
    if (request->outputs)
        return request->outputs;
    const rk_schema *schema = rk_ort_schema_find(request->op, request->opset);
    if (schema)
        return schema->least_outputs;
    /* The standard operators that need more than one. */
    return strcmp(request->op, "onnx::TopK") == 0                    ? 2
           : strcmp(request->op, "onnx::DynamicQuantizeLinear") == 0 ? 3
                                                                     : 1;
}

static rk_graph graph_of_call(rk_ort_model *model) {
    const rk_request *request = model->request;
    size_t count = output_count(request), result_count = 0;
    rk_node_input *inputs = ARRAY(model, rk_node_input, request->input_count);
    for (size_t i = 0; i < request->input_count; i++)
        inputs[i] =
            (rk_node_input){.count = rk_ort_is_given(&request->inputs[i]), .names = &rk_ort_input_names[i]};
    const char **outputs = ARRAY(model, const char *, count), **results = ARRAY(model, const char *, count);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = rk_ort_omits(request, i) ? NULL : rk_ort_output_names[i];
        if (outputs[i])
            results[result_count++] = outputs[i];
    }
    rk_node *node = ARRAY(model, rk_node, 1);
    *node = (rk_node){.op = request->op,
                      .opset = request->opset,
                      .inputs = inputs,
                      .input_count = request->input_count,
                      .outputs = outputs,
                      .output_count = count,
                      .attrs = request->attrs,
                      .attr_count = request->attr_count};
    return (rk_graph){node, 1, results, result_count};
}

static int64_t newest_opset(const char *op) {
    const rk_schema *schema = rk_ort_schema_find(op, 0);
    return schema ? schema->opset : strncmp(op, "onnx::", 6) == 0 ? USUAL_OPSET : 1;
}

/* The nodes of a domain that name no opset share the least one at which each has its newest version. */
static void choose_opsets(rk_node *nodes, size_t count) {
    for (rk_node *first = nodes; first < nodes + count; first++) {
        if (first->opset)
            continue;
        size_t length = strcspn(first->op, ":") + 1;
        int64_t opset = 0;
        for (const rk_node *node = first; node < nodes + count; node++)
            if (!node->opset && strncmp(node->op, first->op, length) == 0 && newest_opset(node->op) > opset)
                opset = newest_opset(node->op);
        for (rk_node *node = first; node < nodes + count; node++)
            if (!node->opset && strncmp(node->op, first->op, length) == 0)
                node->opset = opset;
    }
}

/* The library does not hold a node to what a custom operator declares, and a kernel may count on that. */
static rk_status check_arity(const rk_schema *schema, const rk_node *node, rk_message *message) {
    const rk_input_schema *last = rk_ort_schema_input(schema, SIZE_MAX);
    bool is_variadic = last && last->flags & RK_VARIADIC;
    size_t places = is_variadic ? schema->input_count - 1 + (size_t)last->minimum : schema->input_count;
    bool fits = (is_variadic || node->input_count <= places) && node->output_count >= schema->least_outputs &&
                node->output_count <= schema->most_outputs;
    for (size_t i = 0; fits && (i < places || i < node->input_count); i++)
        fits = (i < node->input_count && node->inputs[i].count) ||
               rk_ort_schema_input(schema, i)->flags & RK_OPTIONAL;
    for (size_t i = 0; fits && i < schema->least_outputs; i++)
        fits = node->outputs[i] != NULL;
    return fits
               ? RK_OK
               : RK_FAIL(message, RK_UNSUPPORTED, "%s declares other inputs or outputs than these", node->op);
}

static rk_status fit_to_schema(rk_ort_model *model, rk_node *node, rk_message *message) {
    const rk_schema *schema = rk_ort_schema_find(node->op, node->opset);
    if (schema && schema->left_out)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is left out: it %s", node->op, schema->left_out);
    if (schema && schema->flags & RK_LOADED)
        RK_TRY(check_arity(schema, node, message));
    rk_attr *attrs = ARRAY(model, rk_attr, node->attr_count);
    size_t count = 0;
    for (size_t i = 0; i < node->attr_count; i++)
        if (node->attrs[i].kind != RK_ATTR_NONE)
            attrs[count++] = converted(model, schema, node->attrs[i]);
    node->attrs = attrs;
    node->attr_count = count;
    return RK_OK;
}

static rk_onnx_feed feed_of(rk_ort_model *model, size_t index) {
    const rk_argument *input = &model->request->inputs[index];
    rk_onnx_feed feed = {rk_ort_input_name(model->request, index), .is_input = rk_ort_is_fed(input),
                         .is_initializer = rk_ort_is_constant(input), .kind = input->kind};
    if (rk_ort_is_container(input))
        feed.tensor.dtype = (rk_dtype)rk_ort_input_type(model->request, index);
    else
        feed.tensor = rk_dlpack_to(&input->items->tensor);
    if (feed.kind == RK_VALUE_STRINGS && feed.is_initializer) {
        int64_t count = rk_shape_count(&feed.tensor.shape);
        rk_string *strings = ARRAY(model, rk_string, (size_t)count);
        for (int64_t i = 0; i < count; i++)
            strings[i] = rk_operand_string(input->items, i);
        feed.strings = strings;
    }
    return feed;
}

static rk_status build(rk_ort_model *model, rk_message *message) {
    const rk_request *request = model->request;
    rk_graph graph = request->graph ? *request->graph : graph_of_call(model);
    rk_node *nodes =
        memcpy(ARRAY(model, rk_node, graph.node_count), graph.nodes, graph.node_count * sizeof *nodes);
    graph.nodes = nodes;
    choose_opsets(nodes, graph.node_count);
    for (size_t i = 0; i < graph.node_count; i++)
        RK_TRY(fit_to_schema(model, &nodes[i], message));

    rk_onnx_feed *operands = ARRAY(model, rk_onnx_feed, request->input_count);
    rk_onnx_draft draft = {.operands = operands,
                           .graph = graph,
                           .static_shapes = request->static_shapes,
                           .open_axes = request->open_axes};
    for (size_t i = 0; i < request->input_count; i++)
        if (rk_ort_is_given(&request->inputs[i]))
            operands[draft.operand_count++] = feed_of(model, i);
    RK_TRY(rk_onnx_build(&model->memory, &draft, &model->proto, message));
    uint8_t *bytes = ARRAY(model, uint8_t, onnx__model_proto__get_packed_size(model->proto));
    model->size = onnx__model_proto__pack(model->proto, bytes);
    model->bytes = bytes;
    model->graph = graph;
    model->schema = rk_ort_schema_find(nodes->op, nodes->opset);
    model->opset = nodes->opset;
    model->node = **model->proto->graph->node;
    model->attrs = nodes->attrs;
    return RK_OK;
}

rk_status rk_ort_model_build(rk_ort_model *model, const rk_request *request, rk_message *message) {
    *model = (rk_ort_model){.request = request};
    obstack_init(&model->memory);
    rk_status status = build(model, message);
    if (status != RK_OK)
        rk_ort_model_free(model);
    return status;
}

void rk_ort_model_free(rk_ort_model *model) {
    obstack_free(&model->memory, NULL);
}
