#include "case/graph.h"
#include "case/onnx/onnx_protos.h"
#include "case/onnx/whole.h"
#include "case/parts.h"

#include <stdio.h>
#include <string.h>

/* A Case may say 2 for a float, or "int8" for a dtype. In a model the type must be the schema's, and for
 * ONNX's standard operators it follows from the attribute's name. */
static const char float_attrs[] =
    " alpha beta bias clip cubic_coeff_a epsilon extrapolation_value gamma height_scale"
    " high lambd low max mean min momentum ratio scale seed softcap spatial_scale value"
    " value_float width_scale ",
                  float_list_attrs[] = " activation_alpha activation_beta scales value_floats weights ",
                  string_list_attrs[] = " activations pool_strings stopwords value_strings ",
                  dtype_attrs[] =
                      " dtype output_datatype output_dtype precision softmax_precision stash_type to ";

static bool is_among(const char *names, const char *name) {
    rk_message word;
    rk_message_set(&word, " %s ", name);
    return strstr(names, word.text) != NULL;
}

static rk_attr typed(rk_arena *arena, const char *op, rk_attr attr) {
    attr.kind = attr.kind == RK_ATTR_BOOL ? RK_ATTR_INT : attr.kind;
    /* Dropout's is the one seed that is an integer. */
    if (strncmp(op, "onnx::", 6) != 0 || (strcmp(op, "onnx::Dropout") == 0 && strcmp(attr.name, "seed") == 0))
        return attr;
    int64_t dtype = attr.kind == RK_ATTR_STRING && !attr.is_list ? rk_onnx_type_named(attr.strings[0]) : 0;
    if (dtype && is_among(dtype_attrs, attr.name)) {
        attr.kind = RK_ATTR_INT;
        attr.ints = rk_arena_copy(arena, &dtype, sizeof dtype);
    } else if (!attr.count && is_among(string_list_attrs, attr.name)) {
        attr.kind = RK_ATTR_STRING;
    } else if (attr.kind == RK_ATTR_INT &&
               is_among(attr.is_list ? float_list_attrs : float_attrs, attr.name)) {
        double *floats = RK_NEW(arena, double, attr.count);
        for (size_t i = 0; i < attr.count; i++)
            floats[i] = (double)attr.ints[i];
        attr.kind = RK_ATTR_FLOAT;
        attr.floats = floats;
    }
    return attr;
}

static const char *numbered(rk_arena *arena, char letter, size_t number) {
    char name[24];
    snprintf(name, sizeof name, "%c%zu", letter, number);
    return rk_arena_string(arena, name);
}

static size_t output_count(const rk_case *call) {
    if (call->outputs)
        return call->outputs;
    /* The standard operators that need more than one. */
    return strcmp(call->op, "onnx::TopK") == 0                    ? 2
           : strcmp(call->op, "onnx::DynamicQuantizeLinear") == 0 ? 3
                                                                  : 1;
}

static rk_case graph_of_call(rk_arena *arena, const rk_case *call) {
    rk_case item = rk_case_copy(arena, call);
    rk_node_input *inputs = RK_NEW(arena, rk_node_input, call->input_count);
    for (size_t i = 0; i < call->input_count; i++) {
        item.inputs[i].name = numbered(arena, 'x', i);
        inputs[i] = (rk_node_input){.count = item.inputs[i].count || item.inputs[i].kind,
                                    .names = &item.inputs[i].name};
    }
    const char **outputs = RK_NEW(arena, const char *, output_count(call));
    for (size_t i = 0; i < output_count(call); i++)
        outputs[i] = rk_case_omits(call, i) ? NULL : numbered(arena, 'y', i);
    rk_node node = {.op = call->op,
                    .opset = call->opset,
                    .inputs = inputs,
                    .input_count = call->input_count,
                    .outputs = outputs,
                    .output_count = output_count(call),
                    .attrs = call->attrs,
                    .attr_count = call->attr_count};
    item.graph = &(rk_graph){.nodes = rk_arena_copy(arena, &node, sizeof node), .node_count = 1};
    rk_graph_choose_results(arena, &item);
    return item;
}

static rk_status fit_node(rk_arena *arena, const rk_case *item, rk_node *node, rk_message *message) {
    bool is_standard = strncmp(node->op, "onnx::", 6) == 0;
    /* The other domains are named as "com.microsoft" is. */
    if (!is_standard && (!strstr(node->op, "::") || node->op[strcspn(node->op, ".:")] != '.'))
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is not the full name of an ONNX operator", node->op);
    node->opset = rk_node_opset(item, node);
    if (!node->opset && strncmp(node->op, "com.", 4) == 0)
        node->opset = 1;
    if (!node->opset)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s needs an \"opset\", since a model must name one",
                       node->op);
    rk_attr *attrs = RK_NEW(arena, rk_attr, node->attr_count);
    size_t count = 0;
    for (size_t i = 0; i < node->attr_count; i++)
        if (node->attrs[i].kind != RK_ATTR_NONE)
            attrs[count++] = typed(arena, node->op, node->attrs[i]);
    node->attrs = attrs;
    node->attr_count = count;
    return RK_OK;
}

static rk_onnx_feed feed_of(rk_arena *arena, const rk_input *input) {
    rk_onnx_feed feed = {input->name, .is_input = true, .kind = input->kind};
    if (rk_value_kind_in(input->kind, RK_CONTAINER_VALUES)) {
        feed.tensor.dtype = input->count ? input->items->dtype : RK_FLOAT32;
        return feed;
    }
    feed.tensor = rk_array_view(input->items);
    feed.is_input = !input->items->constant;
    feed.is_initializer = true;
    if (input->kind == RK_VALUE_STRINGS) {
        rk_string *strings = RK_NEW(arena, rk_string, (size_t)rk_array_count(input->items));
        for (int64_t i = 0, count = rk_array_count(input->items); i < count; i++)
            strings[i] = rk_outlined_string(input, 0, i);
        feed.strings = strings;
    }
    return feed;
}

static rk_status draft_of(rk_arena *arena, const rk_case *item, rk_onnx_draft *draft, rk_message *message) {
    const rk_graph *graph = item->graph;
    rk_node *nodes = rk_arena_copy(arena, graph->nodes, graph->node_count * sizeof *nodes);
    rk_onnx_feed *operands = RK_NEW(arena, rk_onnx_feed, item->input_count);
    *draft = (rk_onnx_draft){.operands = operands,
                             .graph = *graph,
                             .static_shapes = item->options.static_shapes,
                             .open_axes = item->options.open_axes};
    draft->graph.nodes = nodes;
    for (size_t i = 0; i < graph->node_count; i++)
        RK_TRY(fit_node(arena, item, &nodes[i], message));
    for (size_t i = 0; i < item->input_count; i++) {
        rk_input input = rk_input_outlined(arena, &item->inputs[i]);
        if (!rk_onnx_has_kind(input.kind))
            return RK_FAIL(message, RK_UNSUPPORTED,
                           "input %zu is of the kind \"%s\", which a model cannot take", i,
                           rk_value_forms[input.kind].name);
        if (input.is_list && !rk_value_kind_in(input.kind, RK_CONTAINER_VALUES))
            return RK_FAIL(message, RK_UNSUPPORTED, "input %zu is a list; ONNX's variadic inputs are flat",
                           i);
        if (input.count || input.kind)
            operands[draft->operand_count++] = feed_of(arena, &input);
    }
    return RK_OK;
}

rk_status rk_onnx_from_case(rk_arena *arena, const rk_case *item, rk_bytes *bytes, rk_message *message) {
    rk_case graph = item->graph ? *item : graph_of_call(arena, item);
    rk_onnx_draft draft;
    RK_TRY(draft_of(arena, &graph, &draft, message));
    struct obstack memory;
    obstack_init(&memory);
    Onnx__ModelProto *model;
    rk_status status = rk_onnx_build(&memory, &draft, &model, message);
    if (status == RK_OK)
        *bytes = rk_wire_pack(arena, &model->base);
    obstack_free(&memory, NULL);
    return status;
}

rk_message rk_onnx_leaves_out(const rk_case *item) {
    bool has_layout = false;
    rk_value_kinds held = 0;
    for (size_t i = 0; i < item->input_count; i++)
        held |= (rk_value_kinds)1 << item->inputs[i].kind;
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count; k++)
            has_layout =
                has_layout || item->inputs[i].items[k].has_strides || item->inputs[i].items[k].offset;
    const struct {
        const char *name;
        bool is_there;
    } members[] = {
        {"strides", has_layout},
        {"sequence", held & RK_VALUES(SEQUENCE)},
        {"optional", held & RK_VALUES(OPTIONAL)},
        {"optional_sequence", held & RK_VALUES(OPTIONAL_SEQUENCE)},
        {"threads", item->options.threads > 1},
        {"unoptimized", item->options.unoptimized},
        {"transformations", item->transformation_count > 0},
        {"expected", item->expected.count > 0},
    };
    rk_message names = {""};
    for (size_t i = 0, length = 0; i < sizeof members / sizeof *members; i++)
        if (members[i].is_there)
            length += (size_t)snprintf(names.text + length, sizeof names.text - length, "%s\"%s\"",
                                       length ? ", " : "", members[i].name);
    return names;
}
