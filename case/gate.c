/* Whether a case is within the limits, and safe to call. */
#include "case/graph.h"
#include "case/parts.h"
#include "kernels/core/walk.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_ATTR_ITEMS = 1 << 20, LONGEST_NAME = 200, LONGEST_VALUE_NAME = 4096 };

static bool is_name(const char *text) {
    size_t length = 0;
    while (text && text[length] > ' ' && text[length] < 0x7F)
        length++;
    return length > 0 && length <= LONGEST_NAME && !text[length];
}

/* JSON and Python source can hold nothing else. */
static bool is_utf8(const char *text) {
    return rk_is_utf8((rk_string){text, strlen(text)});
}

/* Each stride must step past all that the smaller strides reach. */
static bool strides_overlap(const rk_array *array) {
    for (int axis = 0; axis < array->shape.rank; axis++) {
        int64_t reach = 0, stride = array->strides[axis];
        for (int other = 0; other < array->shape.rank; other++)
            if (other != axis && array->strides[other] <= stride)
                reach += (array->shape.dims[other] - 1) * array->strides[other];
        if (stride > 0 && array->shape.dims[axis] > 1 && reach >= stride)
            return true;
    }
    return false;
}

static bool shared_values_agree(const rk_array *array) {
    rk_tensor all = rk_array_view(array), first = all;
    bool shares = false;
    for (int axis = 0; axis < all.shape.rank; axis++)
        if (array->strides[axis] == 0) {
            first.strides[axis] = 0;
            shares = true;
        }
    int64_t size = (int64_t)rk_dtype_size(array->dtype);
    if (shares && !array->is_fill)
        RK_WALK (walk, &all.shape, &all, &first)
            if (memcmp((char *)all.data + walk.at[0] * size, (char *)all.data + walk.at[1] * size,
                       (size_t)size) != 0)
                return false;
    return true;
}

static rk_status check_array(const rk_array *array, size_t *bytes_left, rk_message *message) {
    if (array->dtype == RK_NO_DTYPE)
        return RK_OK;
    size_t size = rk_dtype_size(array->dtype);
    if (!size || array->shape.rank < 0 || array->shape.rank > RK_MAX_RANK)
        return RK_FAIL(message, RK_INVALID, "its dtype is unknown, or its rank is above %d", RK_MAX_RANK);
    int64_t count = rk_array_count(array),
            span = array->has_strides || array->offset ? rk_array_span(array) : count;
    if (count < 0)
        return RK_FAIL(message, RK_INVALID, "shape %s is negative or overflows",
                       rk_shape_format(&array->shape).text);
    if (span < 0)
        return RK_FAIL(message, RK_INVALID, "its strides or offset are negative or overflow");
    size_t elements = (size_t)(span > count ? span : count);
    if (elements > *bytes_left / size)
        return RK_FAIL(message, RK_INVALID, "shape %s takes the tensor data above the limit of 256 MiB",
                       rk_shape_format(&array->shape).text);
    *bytes_left -= elements * size;
    for (int64_t i = 0; array->dtype == RK_BOOL && i < (array->is_fill ? 1 : count); i++)
        if (((const uint8_t *)array->values)[i] > 1)
            return RK_FAIL(message, RK_INVALID, "a bool is neither 0 nor 1");
    if (array->has_strides && count && strides_overlap(array))
        return RK_FAIL(message, RK_INVALID,
                       "its strides interleave or overlap; only a stride of 0 may share memory");
    if (array->has_strides && count && !shared_values_agree(array))
        return RK_FAIL(message, RK_INVALID, "its values differ along a stride of 0");
    return RK_OK;
}

static rk_status check_attr(const rk_attr *attr, size_t *bytes_left, rk_message *message) {
    bool listable = attr->kind != RK_ATTR_NONE && attr->kind != RK_ATTR_TENSOR;
    if ((unsigned)attr->kind > RK_ATTR_TENSOR ||
        (attr->is_list ? !listable : attr->count != (attr->kind != RK_ATTR_NONE)))
        return RK_FAIL(message, RK_INVALID, "its value does not match its kind");
    if (attr->count > MOST_ATTR_ITEMS)
        return RK_FAIL(message, RK_INVALID, "%zu items are above the limit of %d", attr->count,
                       MOST_ATTR_ITEMS);
    for (size_t i = 0; i < attr->count; i++) {
        if (attr->kind == RK_ATTR_STRING && !is_utf8(attr->strings[i]))
            return RK_FAIL(message, RK_INVALID, "it is not UTF-8");
        if (attr->kind == RK_ATTR_BOOL && (uint64_t)attr->ints[i] > 1)
            return RK_FAIL(message, RK_INVALID, "a bool is neither 0 nor 1");
    }
    if (attr->kind != RK_ATTR_TENSOR)
        return RK_OK;
    const rk_tensor *tensor = attr->tensor;
    return check_array(&(rk_array){.dtype = tensor->dtype, .shape = tensor->shape, .values = tensor->data},
                       bytes_left, message);
}

static rk_status check_attrs(const rk_attr *attrs, size_t count, size_t *bytes_left, rk_message *message) {
    rk_message why;
    for (size_t i = 0; i < count; i++) {
        if (!is_name(attrs[i].name) || rk_attr_find(attrs, i, attrs[i].name))
            return RK_FAIL(message, RK_INVALID, "attribute %zu has no name of its own", i);
        if (check_attr(&attrs[i], bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "attribute %s: %s", attrs[i].name, why.text);
    }
    return RK_OK;
}

static rk_status check_value(const rk_input *input, size_t *bytes_left, rk_message *message) {
    for (size_t k = 0; k < input->count; k++)
        RK_TRY(check_array(&input->items[k], bytes_left, message));
    return input->kind == RK_VALUE_DENSE && !input->is_many ? RK_OK
                                                            : rk_parts_check(input, bytes_left, message);
}

static rk_status check_operator(const char *op, int64_t opset, rk_message *message) {
    if (!is_name(op) || opset < 0)
        return RK_FAIL(message, RK_INVALID,
                       "the operator's name is missing or no name, or its opset is negative");
    return RK_OK;
}

static rk_status check_count(const char *what, uint64_t count, uint64_t limit, rk_message *message) {
    if (count > limit)
        return RK_FAIL(message, RK_INVALID, "%" PRIu64 " %s are above the limit of %" PRIu64, count, what,
                       limit);
    return RK_OK;
}

static rk_status check_counts(const rk_case *item, rk_message *message) {
    size_t tensors = 0;
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        size_t count = input->count * (input->outline ? rk_value_forms[input->kind].count : 1);
        tensors += count ? count : 1;
        RK_TRY(check_count("inputs", count, RK_MAX_INPUTS, message));
    }
    RK_TRY(item->graph ? check_count("tensors", tensors, RK_MAX_GRAPH_TENSORS, message)
                       : check_count("inputs", tensors, RK_MAX_INPUTS, message));
    RK_TRY(check_count("attributes", item->attr_count, RK_MAX_ATTRS, message));
    RK_TRY(check_count("outputs", item->outputs, RK_MAX_OUTPUTS, message));
    RK_TRY(check_count("expected tensors", item->expected.count, RK_MAX_OUTPUTS, message));
    RK_TRY(check_count("threads", (uint64_t)item->options.threads, RK_MAX_THREADS, message));
    if ((item->options.open_axes.symbolic | item->options.open_axes.unknown) >> RK_MAX_RANK)
        return RK_FAIL(message, RK_INVALID, "an open axis is beyond the greatest rank, %d", RK_MAX_RANK);
    return check_count("transformations", item->transformation_count, RK_MAX_TRANSFORMATIONS, message);
}

static rk_status check_call(const rk_case *item, size_t *bytes_left, rk_message *message) {
    rk_message why;
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        if (!input->is_list && input->count && (input->count > 1 || input->items->dtype == RK_NO_DTYPE))
            return RK_FAIL(message, RK_INVALID, "input %zu is neither one tensor nor a list", i);
        if (check_value(input, bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "input %zu: %s", i, why.text);
    }
    RK_TRY(check_attrs(item->attrs, item->attr_count, bytes_left, message));
    for (size_t i = 0; i < item->transformation_count; i++)
        if (!is_name(item->transformations[i].name))
            return RK_FAIL(message, RK_INVALID, "transformation %zu has no name", i);
    size_t omitted = 0;
    for (size_t i = 0; item->omitted_outputs && i < item->outputs; i++)
        omitted += rk_case_omits(item, i);
    return omitted && omitted == item->outputs ? RK_FAIL(message, RK_INVALID, "every output is omitted")
                                               : RK_OK;
}

/* Exporters put all sorts of text into the names of values and nodes. */
static rk_status check_name(const char *name, rk_message *message) {
    size_t length = 0;
    while (name && (unsigned char)name[length] >= ' ')
        length++;
    if (!length || length > LONGEST_VALUE_NAME || name[length] || !is_utf8(name))
        return RK_FAIL(message, RK_INVALID,
                       "a name must be 1 to %d bytes of UTF-8, with no control character",
                       LONGEST_VALUE_NAME);
    return RK_OK;
}

static rk_status check_tensors(const rk_case *item, size_t *bytes_left, rk_message *message) {
    rk_message why;
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        if (check_name(input->name, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "tensor %zu: %s", i, why.text);
        bool holds_many = rk_value_kind_in(input->kind, RK_CONTAINER_VALUES) ||
                          ((unsigned)input->kind < RK_VALUE_KIND_END && rk_is_in_parts(input));
        if (input->is_many ||
            (!holds_many && (input->is_list || input->count != 1 || input->items->dtype == RK_NO_DTYPE)))
            return RK_FAIL(message, RK_INVALID, "tensor \"%.100s\" is null or a list", input->name);
        if (check_value(input, bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "tensor \"%.100s\": %s", input->name, why.text);
    }
    return RK_OK;
}

static rk_status check_node_inputs(const rk_node *node, rk_message *message) {
    size_t count = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const rk_node_input *input = &node->inputs[i];
        count += input->count ? input->count : 1;
        if (!input->is_list && input->count && (input->count > 1 || !*input->names))
            return RK_FAIL(message, RK_INVALID, "input %zu is neither one name nor a list", i);
        for (size_t k = 0; k < input->count; k++)
            RK_TRY(input->names[k] ? check_name(input->names[k], message) : RK_OK);
    }
    return check_count("inputs", count, RK_MAX_INPUTS, message);
}

static rk_status check_node(const rk_node *node, size_t *bytes_left, rk_message *message) {
    RK_TRY(check_operator(node->op, node->opset, message));
    RK_TRY(node->name ? check_name(node->name, message) : RK_OK);
    RK_TRY(check_count("attributes", node->attr_count, RK_MAX_ATTRS, message));
    RK_TRY(check_count("outputs", node->output_count, RK_MAX_OUTPUTS, message));
    RK_TRY(check_node_inputs(node, message));
    bool has_output = false;
    for (size_t i = 0; i < node->output_count; i++) {
        has_output = has_output || node->outputs[i];
        RK_TRY(node->outputs[i] ? check_name(node->outputs[i], message) : RK_OK);
    }
    if (!has_output)
        return RK_FAIL(message, RK_INVALID, "it names no output");
    return check_attrs(node->attrs, node->attr_count, bytes_left, message);
}

static rk_status check_defined_once(const rk_graph *graph, const rk_definitions *definitions,
                                    rk_message *message) {
    for (size_t i = 1; i < definitions->count; i++) {
        const rk_definition *again = &definitions->items[i];
        if (strcmp(again[-1].name, again->name) != 0)
            continue;
        if (again->input)
            return RK_FAIL(message, RK_INVALID, "tensor \"%.100s\" is defined twice", again->name);
        return RK_FAIL(message, RK_INVALID, "%s: \"%.100s\" is defined twice",
                       rk_node_label_of(&graph->nodes[again->node]).text, again->name);
    }
    return RK_OK;
}

static rk_status check_uses(const rk_graph *graph, size_t index, const rk_definitions *definitions,
                            rk_message *message) {
    const rk_node *node = &graph->nodes[index];
    for (size_t i = 0; i < node->input_count; i++)
        for (size_t k = 0; k < node->inputs[i].count; k++) {
            const char *name = node->inputs[i].names[k];
            const rk_definition *source = rk_definition_of(definitions, name);
            if (name && (!source || (!source->input && source->node >= index)))
                return RK_FAIL(message, RK_INVALID, "%s: \"%.100s\" %s", rk_node_label_of(node).text, name,
                               source ? "is not made before it: the nodes form a cycle, or are out of order"
                                      : "is unknown: it is no tensor, and no node's output");
        }
    return RK_OK;
}

static rk_status check_results(const rk_graph *graph, const rk_definitions *definitions,
                               rk_message *message) {
    if (!graph->result_count)
        return RK_FAIL(message, RK_INVALID, "the graph has no results");
    RK_TRY(check_count("results", graph->result_count, RK_MAX_OUTPUTS, message));
    for (size_t i = 0; i < graph->result_count; i++) {
        const char *name = graph->results[i];
        rk_message why;
        if (check_name(name, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "result %zu: %s", i, why.text);
        if (!rk_definition_of(definitions, name))
            return RK_FAIL(message, RK_INVALID,
                           "result \"%.100s\" is unknown: it is no tensor, and no node's output", name);
        for (size_t k = 0; k < i; k++)
            if (strcmp(graph->results[k], name) == 0)
                return RK_FAIL(message, RK_INVALID, "result \"%.100s\" is given twice", name);
    }
    return RK_OK;
}

static rk_status check_graph(const rk_case *item, size_t *bytes_left, rk_message *message) {
    const rk_graph *graph = item->graph;
    if (strcmp(item->op, RK_GRAPH_OP) != 0 || item->attr_count || item->outputs || item->transformation_count)
        return RK_FAIL(message, RK_INVALID,
                       "a graph has no operator, attributes, outputs or transformations of its own");
    if (!graph->node_count)
        return RK_FAIL(message, RK_INVALID, "the graph has no nodes");
    if (graph->node_count > RK_MAX_NODES)
        return RK_FAIL(message, RK_INVALID, "%s is beyond the limit of %d nodes",
                       rk_node_label_of(&graph->nodes[RK_MAX_NODES]).text, RK_MAX_NODES);
    RK_TRY(check_tensors(item, bytes_left, message));
    rk_message why;
    for (size_t i = 0; i < graph->node_count; i++)
        if (check_node(&graph->nodes[i], bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "%s: %s", rk_node_label_of(&graph->nodes[i]).text, why.text);
    RK_SCOPED_ARENA(arena);
    rk_definitions definitions = rk_graph_definitions(&arena, item);
    RK_TRY(check_defined_once(graph, &definitions, message));
    for (size_t i = 0; i < graph->node_count; i++)
        RK_TRY(check_uses(graph, i, &definitions, message));
    return check_results(graph, &definitions, message);
}

rk_status rk_case_check(const rk_case *item, rk_message *message) {
    RK_TRY(check_operator(item->op, item->opset, message));
    RK_TRY(check_counts(item, message));
    const rk_closeness *tolerance = &item->tolerance;
    if (!isfinite(tolerance->relative) || !isfinite(tolerance->absolute) || tolerance->relative < 0 ||
        tolerance->absolute < 0)
        return RK_FAIL(message, RK_INVALID, "tolerance: rtol and atol must be finite, and not negative");
    size_t bytes_left = RK_MAX_BYTES;
    RK_TRY(item->graph ? check_graph(item, &bytes_left, message) : check_call(item, &bytes_left, message));
    rk_message why;
    for (size_t i = 0; i < item->expected.count; i++)
        if (check_array(&item->expected.items[i], &bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "expected tensor %zu: %s", i, why.text);
    return RK_OK;
}
