/* json-c's objects to a Case. */
#include "case/formats/json_values.h"
#include "case/graph.h"
#include "case/parts.h"

#include <string.h>

enum {
    /* Of one call. */
    OP,
    INPUTS,
    ATTRS,
    OUTPUTS,
    TRANSFORMATIONS,
    /* Of a graph. */
    NODES,
    TENSORS,
    RESULTS,
    /* Of both. */
    OPSET,
    THREADS,
    STATIC_SHAPES,
    UNOPTIMIZED,
    SYMBOLIC_AXES,
    UNKNOWN_AXES,
    DISABLED_PASSES,
    EXPECTED,
    TOLERANCE,
    MEMBER_COUNT
};

static const char *const member_names[MEMBER_COUNT + 1] = {"op",
                                                           "inputs",
                                                           "attrs",
                                                           "outputs",
                                                           "transformations",
                                                           "nodes",
                                                           "tensors",
                                                           "results",
                                                           "opset",
                                                           "threads",
                                                           "static_shapes",
                                                           "unoptimized",
                                                           "symbolic_axes",
                                                           "unknown_axes",
                                                           "disabled_passes",
                                                           "expected",
                                                           "tolerance"};

/* Without a `list`, the length is 0. */
static rk_status read_length(rk_json_reader *from, json_object *list, const char *name, size_t limit,
                             size_t *length) {
    REQUIRE(!list || is_list(list), "\"%s\" must be a list", name);
    *length = list ? json_object_array_length(list) : 0;
    REQUIRE(*length <= limit, "%zu %s are above the limit of %zu", *length, name, limit);
    return RK_OK;
}

/* ONNX omits with an empty name, so that is as good as null. */
static rk_status read_name(rk_json_reader *from, json_object *value, const char **name) {
    REQUIRE(!value || json_object_is_type(value, json_type_string), "%.40s is not a name",
            json_object_to_json_string(value));
    return json_object_get_string_len(value) ? rk_json_string(from, value, "a name", name) : RK_OK;
}

static rk_status read_names(rk_json_reader *from, json_object *list, const char *what,
                            const char *const **names, size_t *count) {
    RK_TRY(read_length(from, list, what, RK_MAX_OUTPUTS, count));
    const char **items = RK_NEW(from->arena, const char *, *count);
    *names = items;
    for (size_t i = 0; i < *count; i++)
        WITHIN(read_name(from, json_object_array_get_idx(list, i), &items[i]), "%s", what);
    return RK_OK;
}

static rk_status read_transformations(rk_json_reader *from, json_object *list, rk_case *item) {
    RK_TRY(read_length(from, list, "transformations", RK_MAX_TRANSFORMATIONS, &item->transformation_count));
    item->transformations = RK_NEW(from->arena, rk_transformation, item->transformation_count);
    for (size_t i = 0; i < item->transformation_count; i++) {
        rk_transformation *step = &item->transformations[i];
        json_object *members[3] = {0};
        RK_TRY(rk_json_members(from, json_object_array_get_idx(list, i),
                               (const char *[]){"name", "input", "choice", NULL}, members));
        RK_TRY(rk_json_string(from, members[0], "a transformation's \"name\"", &step->name));
        RK_TRY(rk_json_number(from, members[1], "input", RK_UINT32, &step->input));
        RK_TRY(rk_json_number(from, members[2], "choice", RK_UINT32, &step->choice));
    }
    return RK_OK;
}

/* A count, or a list as a node has, whose names mean nothing here. */
static rk_status read_outputs(rk_json_reader *from, json_object *value, rk_case *item) {
    if (!is_list(value))
        return rk_json_number(from, value, "outputs", RK_UINT64, &item->outputs);
    const char *const *names;
    RK_TRY(read_names(from, value, "outputs", &names, &item->outputs));
    for (size_t i = 0; i < item->outputs; i++)
        if (!names[i])
            rk_case_omit(from->arena, item, i);
    return RK_OK;
}

static rk_status read_call(rk_json_reader *from, json_object *const *members, rk_case *item) {
    for (int i = TENSORS; i <= RESULTS; i++)
        REQUIRE(!members[i], "\"%s\" belongs to a graph, which needs \"nodes\"", member_names[i]);
    RK_TRY(rk_json_string(from, members[OP], "\"op\"", &item->op));
    RK_TRY(read_outputs(from, members[OUTPUTS], item));
    RK_TRY(read_length(from, members[INPUTS], "inputs", RK_MAX_INPUTS, &item->input_count));
    item->inputs = RK_NEW(from->arena, rk_input, item->input_count);
    for (size_t i = 0; i < item->input_count; i++)
        WITHIN(rk_json_input(from, json_object_array_get_idx(members[INPUTS], i), &item->inputs[i]),
               "input %zu", i);
    RK_TRY(rk_json_attrs(from, members[ATTRS], &item->attrs, &item->attr_count));
    return read_transformations(from, members[TRANSFORMATIONS], item);
}

static rk_status read_node_inputs(rk_json_reader *from, json_object *list, rk_node *node) {
    RK_TRY(read_length(from, list, "inputs", RK_MAX_INPUTS, &node->input_count));
    rk_node_input *inputs = RK_NEW(from->arena, rk_node_input, node->input_count);
    node->inputs = inputs;
    for (size_t i = 0; i < node->input_count; i++) {
        json_object *value = json_object_array_get_idx(list, i);
        if (is_list(value)) {
            inputs[i].is_list = true;
            RK_TRY(read_names(from, value, "inputs", &inputs[i].names, &inputs[i].count));
            continue;
        }
        const char **name = RK_NEW(from->arena, const char *, 1);
        WITHIN(read_name(from, value, name), "input %zu", i);
        inputs[i] = (rk_node_input){.count = *name != NULL, .names = name};
    }
    return RK_OK;
}

static rk_status read_node(rk_json_reader *from, json_object *object, size_t index, rk_node *node) {
    enum { NODE_OP, NODE_OPSET, NODE_NAME, NODE_INPUTS, NODE_OUTPUTS, NODE_ATTRS, END };
    static const char *const names[END + 1] = {"op", "opset", "name", "inputs", "outputs", "attrs"};
    json_object *members[END] = {0};
    WITHIN(rk_json_members(from, object, names, members), "node %zu", index);
    WITHIN(read_name(from, members[NODE_NAME], &node->name), "node %zu", index);
    WITHIN(read_names(from, members[NODE_OUTPUTS], "outputs", &node->outputs, &node->output_count),
           "node %zu", index);
    rk_attr *attrs = NULL;
    REQUIRE(rk_json_string(from, members[NODE_OP], "\"op\"", &node->op) == RK_OK &&
                rk_json_number(from, members[NODE_OPSET], "opset", RK_INT64, &node->opset) == RK_OK &&
                read_node_inputs(from, members[NODE_INPUTS], node) == RK_OK &&
                rk_json_attrs(from, members[NODE_ATTRS], &attrs, &node->attr_count) == RK_OK,
            "%s: %s", rk_node_label_of(node).text, from->message->text);
    node->attrs = attrs;
    return RK_OK;
}

static rk_status read_tensors(rk_json_reader *from, json_object *object, rk_case *item) {
    if (!object)
        return RK_OK;
    REQUIRE(json_object_is_type(object, json_type_object),
            "\"tensors\" must be an object, from names to tensors");
    int count = json_object_object_length(object);
    REQUIRE(count <= RK_MAX_GRAPH_TENSORS, "%d tensors are above the limit of %d", count,
            RK_MAX_GRAPH_TENSORS);
    item->inputs = RK_NEW(from->arena, rk_input, count);
    json_object_iter member;
    size_t parts = 0;
    json_object_object_foreachC(object, member) {
        rk_input *input = &item->inputs[item->input_count++];
        WITHIN(rk_json_input(from, member.val, input), "tensor \"%.100s\"", member.key);
        input->name = rk_arena_string(from->arena, member.key);
        parts += input->count;
        REQUIRE(parts <= RK_MAX_GRAPH_TENSORS, "the tensors are above the limit of %d", RK_MAX_GRAPH_TENSORS);
    }
    return RK_OK;
}

static rk_status read_graph(rk_json_reader *from, json_object *const *members, rk_case *item) {
    for (int i = OP; i < NODES; i++)
        REQUIRE(!members[i], "\"%s\" belongs to one call, and cannot stand beside \"nodes\"",
                member_names[i]);
    rk_graph *graph = RK_NEW(from->arena, rk_graph, 1);
    item->op = RK_GRAPH_OP;
    item->graph = graph;
    RK_TRY(read_tensors(from, members[TENSORS], item));
    RK_TRY(read_length(from, members[NODES], "nodes", SIZE_MAX, &graph->node_count));
    /* One node too many is enough for the gate, which names it. */
    graph->node_count = graph->node_count > RK_MAX_NODES ? RK_MAX_NODES + 1 : graph->node_count;
    rk_node *nodes = RK_NEW(from->arena, rk_node, graph->node_count);
    graph->nodes = nodes;
    for (size_t i = 0; i < graph->node_count; i++)
        RK_TRY(read_node(from, json_object_array_get_idx(members[NODES], i), i, &nodes[i]));
    RK_TRY(read_names(from, members[RESULTS], "results", &graph->results, &graph->result_count));
    if (!members[RESULTS])
        rk_graph_choose_results(from->arena, item);
    return rk_graph_sort(from->arena, item, from->message);
}

static rk_status read_axes(rk_json_reader *from, json_object *list, const char *name, uint32_t *axes) {
    size_t count;
    RK_TRY(read_length(from, list, name, RK_MAX_RANK, &count));
    for (size_t i = 0; i < count; i++) {
        int32_t axis = -1;
        RK_TRY(rk_json_number(from, json_object_array_get_idx(list, i), name, RK_INT32, &axis));
        REQUIRE(axis >= 0 && axis < RK_MAX_RANK, "\"%s\" holds axes from 0 to %d", name, RK_MAX_RANK - 1);
        *axes |= 1U << axis;
    }
    return RK_OK;
}

static rk_status read_options(rk_json_reader *from, json_object *const *members, rk_call_options *options) {
    RK_TRY(rk_json_number(from, members[THREADS], "threads", RK_INT32, &options->threads));
    RK_TRY(rk_json_number(from, members[STATIC_SHAPES], "static_shapes", RK_BOOL, &options->static_shapes));
    RK_TRY(read_axes(from, members[SYMBOLIC_AXES], "symbolic_axes", &options->open_axes.symbolic));
    RK_TRY(read_axes(from, members[UNKNOWN_AXES], "unknown_axes", &options->open_axes.unknown));
    if (members[DISABLED_PASSES])
        RK_TRY(
            rk_json_string(from, members[DISABLED_PASSES], "\"disabled_passes\"", &options->disabled_passes));
    if (options->disabled_passes && !*options->disabled_passes)
        options->disabled_passes = NULL;
    return rk_json_number(from, members[UNOPTIMIZED], "unoptimized", RK_BOOL, &options->unoptimized);
}

static rk_status read_tolerance(rk_json_reader *from, json_object *object, rk_closeness *tolerance) {
    json_object *members[2] = {0};
    RK_TRY(rk_json_members(from, object, (const char *[]){"rtol", "atol", NULL}, members));
    REQUIRE(members[0] || members[1], "it needs \"rtol\", \"atol\" or both");
    tolerance->is_set = true;
    RK_TRY(rk_json_number(from, members[0], "rtol", RK_FLOAT64, &tolerance->relative));
    return rk_json_number(from, members[1], "atol", RK_FLOAT64, &tolerance->absolute);
}

static rk_status read_case(rk_json_reader *from, json_object *object, rk_case *item) {
    json_object *members[MEMBER_COUNT] = {0};
    RK_TRY(rk_json_members(from, object, member_names, members));
    RK_TRY((members[NODES] ? read_graph : read_call)(from, members, item));
    RK_TRY(rk_json_number(from, members[OPSET], "opset", RK_INT64, &item->opset));
    RK_TRY(read_options(from, members, &item->options));
    WITHIN(rk_json_arrays(from, members[EXPECTED], &item->expected.items, &item->expected.count), "%s",
           "expected");
    if (members[TOLERANCE])
        WITHIN(read_tolerance(from, members[TOLERANCE], &item->tolerance), "%s", "tolerance");
    return rk_case_admit(from->arena, item, from->message);
}

rk_status rk_case_read_json(rk_arena *arena, rk_bytes text, rk_case *item, rk_message *message) {
    json_object *document;
    RK_TRY(rk_json_parse(text, &document, message));
    json_object *wrapped = json_object_object_get(document, "case");
    *item = (rk_case){0};
    rk_message why = {""};
    rk_status status =
        read_case(&(rk_json_reader){.arena = arena, .message = &why}, wrapped ? wrapped : document, item);
    json_object_put(document);
    /* The names of a graph's tensors are keys. */
    if (status == RK_OK && item->graph)
        status = rk_json_check_keys(text, &why);
    /* The message may quote a key, and must stay one line. */
    for (char *at = why.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return status == RK_OK ? RK_OK : RK_FAIL(message, status, "%s", why.text);
}
