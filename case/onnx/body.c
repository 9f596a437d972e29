#include "case/onnx/body.h"

#include "case/onnx/file.h"

#include <string.h>

const rk_onnx_symbol *rk_onnx_callee(const rk_onnx_graph *graph, const Onnx__NodeProto *node) {
    const rk_onnx_symbol *symbol =
        rk_onnx_find(graph->source->main, rk_onnx_dialect(node->domain), node->op_type);
    return symbol && symbol->function ? symbol : NULL;
}

/* The defaults are in a field that is newer than the system's onnx.proto, so it is unpacked here. */
static rk_status default_of(const rk_onnx_graph *graph, const char *name, const Onnx__AttributeProto **found,
                            rk_message *why) {
    enum { DEFAULTS_FIELD = 11 };
    const ProtobufCMessage *function = &graph->function->base;
    for (unsigned i = 0; i < function->n_unknown_fields && !*found; i++) {
        const ProtobufCMessageUnknownField *field = &function->unknown_fields[i];
        if (field->tag != DEFAULTS_FIELD || field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            continue;
        size_t start = 1; /* past the length */
        while (field->data[start - 1] & 0x80)
            start++;
        void *result;
        if (!rk_onnx_keep_bytes(graph, field->len + sizeof **found) ||
            rk_onnx_unpack(graph->arena, &onnx__attribute_proto__descriptor,
                           (rk_bytes){field->data + start, field->len - start}, &result, NULL) != RK_OK)
            return RK_FAIL(why, RK_UNSUPPORTED, "the defaults of its function's attributes cannot be read");
        const Onnx__AttributeProto *preset = result;
        *found = preset->name && strcmp(preset->name, name) == 0 ? preset : NULL;
    }
    return RK_OK;
}

/* Replaces the node by a copy that has the call's attributes in place of references to them. */
static rk_status fill_in(const rk_onnx_graph *graph, Onnx__NodeProto **node, rk_message *why) {
    const Onnx__NodeProto *from = *node;
    Onnx__NodeProto *copy = *node = rk_arena_copy(graph->arena, from, sizeof *from);
    copy->attribute = RK_NEW(graph->arena, Onnx__AttributeProto *, from->n_attribute);
    copy->n_attribute = 0;
    for (size_t i = 0; i < from->n_attribute; i++) {
        Onnx__AttributeProto *attribute = from->attribute[i];
        const char *wanted = attribute->ref_attr_name;
        if (wanted && *wanted) {
            const Onnx__AttributeProto *given = rk_onnx_attribute(graph->call, wanted);
            RK_TRY(default_of(graph, wanted, &given, why));
            if (!given)
                continue;
            attribute = rk_arena_copy(graph->arena, given, sizeof *given);
            attribute->name = from->attribute[i]->name;
        }
        copy->attribute[copy->n_attribute++] = attribute;
    }
    return RK_OK;
}

/* What a call keeps grows with the body, and a small model can make a great many calls. */
static rk_status enter(rk_onnx_graph graph, Onnx__GraphProto from, rk_onnx_model *body, rk_message *why) {
    size_t names = from.n_input + from.n_output + from.n_initializer + from.n_value_info;
    for (size_t i = 0; i < from.n_node; i++)
        names += from.node[i]->n_output + from.node[i]->n_attribute + 1;
    if (!rk_onnx_keep_bytes(&graph,
                            onnx__graph_proto__get_packed_size(&from) + names * sizeof(rk_onnx_symbol)))
        return RK_FAIL(why, RK_UNSUPPORTED, "the model's results and calls take too much memory");
    Onnx__GraphProto *copy = rk_arena_copy(graph.arena, &from, sizeof from);
    copy->node = rk_arena_copy(graph.arena, from.node, from.n_node * sizeof(Onnx__NodeProto *));
    for (size_t i = 0; graph.function && i < copy->n_node; i++)
        RK_TRY(fill_in(&graph, &copy->node[i], why));
    graph.body = copy;
    *body = rk_onnx_index(&graph);
    return RK_OK;
}

static rk_status check_room(const Onnx__NodeProto *node, rk_message *why) {
    return node->n_attribute > RK_MAX_ATTRS
               ? RK_FAIL(why, RK_UNSUPPORTED, "it has more than %d attributes", RK_MAX_ATTRS)
               : RK_OK;
}

static Onnx__ValueInfoProto **values_named(rk_arena *arena, char *const *names, size_t count) {
    Onnx__ValueInfoProto **values = RK_NEW(arena, Onnx__ValueInfoProto *, count);
    for (size_t i = 0; i < count; i++) {
        onnx__value_info_proto__init(values[i] = RK_NEW(arena, Onnx__ValueInfoProto, 1));
        values[i]->name = names[i];
    }
    return values;
}

rk_status rk_onnx_enter_function(const rk_onnx_graph *graph, const Onnx__NodeProto *node, rk_onnx_model *body,
                                 rk_message *why) {
    const rk_onnx_symbol *callee = rk_onnx_callee(graph, node);
    const Onnx__FunctionProto *function = callee->function;
    if (callee->is_overloaded)
        return RK_FAIL(why, RK_UNSUPPORTED, "it calls a function that has overloads");
    RK_TRY(check_room(node, why));
    Onnx__GraphProto proto = ONNX__GRAPH_PROTO__INIT;
    proto.node = function->node;
    proto.n_node = function->n_node;
    proto.input = values_named(graph->arena, function->input, proto.n_input = function->n_input);
    proto.output = values_named(graph->arena, function->output, proto.n_output = function->n_output);
    RK_TRY(enter((rk_onnx_graph){graph->arena, graph->source, .function = function, .call = node}, proto,
                 body, why));
    for (size_t i = 0; i < function->n_input; i++) {
        rk_onnx_symbol *input = rk_onnx_find(body->graph, NULL, function->input[i]);
        input->is_omitted = i >= node->n_input || !*node->input[i];
        input->argument = input->is_omitted ? NULL : rk_onnx_value(graph, node->input[i]);
    }
    return RK_OK;
}

rk_status rk_onnx_enter_subgraph(const rk_onnx_graph *graph, const Onnx__NodeProto *node,
                                 const char *attribute, rk_onnx_model *body, rk_message *why) {
    RK_TRY(check_room(node, why));
    const Onnx__AttributeProto *found = rk_onnx_attribute(node, attribute);
    if (!found || !found->g)
        return RK_FAIL(why, RK_UNSUPPORTED, "it has no subgraph \"%s\"", attribute);
    return enter((rk_onnx_graph){graph->arena, graph->source, .outer = graph, .function = graph->function,
                                 .call = graph->call},
                 *found->g, body, why);
}
