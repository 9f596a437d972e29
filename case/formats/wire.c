#include "case/formats/wire.h"

#include "case.pb-c.h"
#include "case/parts.h"

#include <string.h>

/* Room for the shapes and names of a case whose values take all that the gate allows. */
enum { LONGEST_FRAME = 1 << 20 };

typedef struct allowance {
    rk_arena *arena;
    size_t left;
} allowance;

static void *take(void *data, size_t size) {
    allowance *from = data;
    if (size > from->left)
        return NULL;
    from->left -= size;
    return rk_arena_take_dirty(from->arena, size);
}

static void keep(void *data, void *block) {
    (void)data, (void)block;
}

void *rk_wire_unpack(rk_arena *arena, const ProtobufCMessageDescriptor *type, rk_bytes bytes) {
    allowance from = {arena, bytes.size + ((size_t)64 << 20)};
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){take, keep, &from}, bytes.size, bytes.data);
}

rk_bytes rk_wire_pack(rk_arena *arena, const ProtobufCMessage *message) {
    uint8_t *data = rk_arena_take_dirty(arena, protobuf_c_message_get_packed_size(message));
    return (rk_bytes){data, protobuf_c_message_pack(message, data)};
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `initial` is a list in braces. */
#define NEW_MESSAGE(arena, type, initial) ((type *)rk_arena_copy(arena, &(type)initial, sizeof(type)))

static Rk__Pb__Tensor **pack_arrays(rk_arena *arena, const rk_array *arrays, size_t count) {
    Rk__Pb__Tensor **tensors = RK_NEW(arena, Rk__Pb__Tensor *, count);
    for (size_t i = 0; i < count; i++) {
        const rk_array *array = &arrays[i];
        Rk__Pb__Tensor *tensor = tensors[i] = NEW_MESSAGE(arena, Rk__Pb__Tensor, RK__PB__TENSOR__INIT);
        tensor->dtype = array->dtype;
        tensor->n_shape = (size_t)array->shape.rank;
        tensor->shape = (int64_t *)array->shape.dims;
        tensor->values = (ProtobufCBinaryData){(size_t)rk_array_stored(array) * rk_dtype_size(array->dtype),
                                               array->values};
        tensor->is_fill = array->is_fill;
        tensor->constant = array->constant;
        tensor->has_strides = array->has_strides;
        tensor->n_strides = array->has_strides ? tensor->n_shape : 0;
        tensor->strides = (int64_t *)array->strides;
        tensor->offset = array->offset;
    }
    return tensors;
}

static Rk__Pb__Input *pack_input(rk_arena *arena, const rk_input *given, bool is_named) {
    rk_input input = given->outline ? rk_input_in_parts(arena, given) : *given;
    Rk__Pb__Input *packed = NEW_MESSAGE(arena, Rk__Pb__Input, RK__PB__INPUT__INIT);
    packed->is_list = input.is_list;
    packed->n_items = input.count;
    packed->items = pack_arrays(arena, input.items, input.count);
    packed->kind = input.kind;
    packed->name = is_named ? (char *)input.name : packed->name;
    packed->is_many = input.is_many;
    return packed;
}

static Rk__Pb__Attr *pack_attr(rk_arena *arena, const rk_attr *attr) {
    Rk__Pb__Attr *packed = NEW_MESSAGE(arena, Rk__Pb__Attr, RK__PB__ATTR__INIT);
    packed->name = (char *)attr->name;
    packed->kind = attr->kind;
    packed->is_list = attr->is_list;
    packed->n_ints = attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL ? attr->count : 0;
    packed->ints = (int64_t *)attr->ints;
    packed->n_floats = attr->kind == RK_ATTR_FLOAT ? attr->count : 0;
    packed->floats = (double *)attr->floats;
    packed->n_strings = attr->kind == RK_ATTR_STRING ? attr->count : 0;
    packed->strings = (char **)attr->strings;
    if (attr->kind == RK_ATTR_TENSOR) {
        rk_array *array = RK_NEW(arena, rk_array, 1);
        *array = rk_array_of_tensor(arena, attr->tensor);
        packed->tensor = *pack_arrays(arena, array, 1);
    }
    return packed;
}

static Rk__Pb__Attr **pack_attrs(rk_arena *arena, const rk_attr *attrs, size_t count) {
    Rk__Pb__Attr **packed = RK_NEW(arena, Rk__Pb__Attr *, count);
    for (size_t i = 0; i < count; i++)
        packed[i] = pack_attr(arena, &attrs[i]);
    return packed;
}

static char **pack_names(rk_arena *arena, const char *const *names, size_t count) {
    char **packed = RK_NEW(arena, char *, count);
    for (size_t i = 0; i < count; i++)
        packed[i] = (char *)(names[i] ? names[i] : "");
    return packed;
}

static Rk__Pb__Node *pack_node(rk_arena *arena, const rk_node *node) {
    Rk__Pb__Node *packed = NEW_MESSAGE(arena, Rk__Pb__Node, RK__PB__NODE__INIT);
    packed->op = (char *)node->op;
    packed->opset = node->opset;
    packed->name = node->name ? (char *)node->name : packed->name;
    packed->n_inputs = node->input_count;
    packed->inputs = RK_NEW(arena, Rk__Pb__NodeInput *, node->input_count);
    for (size_t i = 0; i < node->input_count; i++) {
        Rk__Pb__NodeInput *input = packed->inputs[i] =
            NEW_MESSAGE(arena, Rk__Pb__NodeInput, RK__PB__NODE_INPUT__INIT);
        input->is_list = node->inputs[i].is_list;
        input->n_names = node->inputs[i].count;
        input->names = pack_names(arena, node->inputs[i].names, input->n_names);
    }
    packed->n_outputs = node->output_count;
    packed->outputs = pack_names(arena, node->outputs, node->output_count);
    packed->n_attrs = node->attr_count;
    packed->attrs = pack_attrs(arena, node->attrs, node->attr_count);
    return packed;
}

static Rk__Pb__Graph *pack_graph(rk_arena *arena, const rk_graph *graph) {
    Rk__Pb__Graph *packed = NEW_MESSAGE(arena, Rk__Pb__Graph, RK__PB__GRAPH__INIT);
    packed->n_nodes = graph->node_count;
    packed->nodes = RK_NEW(arena, Rk__Pb__Node *, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++)
        packed->nodes[i] = pack_node(arena, &graph->nodes[i]);
    packed->n_results = graph->result_count;
    packed->results = pack_names(arena, graph->results, graph->result_count);
    return packed;
}

static Rk__Pb__Options *pack_options(rk_arena *arena, const rk_case *item) {
    Rk__Pb__Options *packed = NEW_MESSAGE(arena, Rk__Pb__Options, RK__PB__OPTIONS__INIT);
    packed->symbolic_axes = item->options.open_axes.symbolic;
    packed->unknown_axes = item->options.open_axes.unknown;
    if (item->options.disabled_passes)
        packed->disabled_passes = (char *)item->options.disabled_passes;
    packed->omitted_outputs = RK_NEW(arena, uint32_t, RK_MAX_OUTPUTS);
    for (uint32_t i = 0; i < RK_MAX_OUTPUTS; i++)
        if (rk_case_omits(item, i))
            packed->omitted_outputs[packed->n_omitted_outputs++] = i;
    return packed;
}

/* Corpus files are named by their hash, so a Case that uses nothing new keeps its bytes. */
static uint32_t oldest_format(const Rk__Pb__Case *packed) {
    for (size_t i = 0; i < packed->n_inputs; i++)
        if (packed->inputs[i]->kind > RK_VALUE_SEQUENCE || packed->inputs[i]->is_many)
            return 4;
    const Rk__Pb__Options *options = packed->options;
    if (options && (options->symbolic_axes || options->unknown_axes || *options->disabled_passes))
        return 3;
    bool has_parts = false;
    for (size_t i = 0; i < packed->n_inputs; i++)
        has_parts = has_parts || packed->inputs[i]->kind;
    return has_parts || packed->tolerance || packed->graph || packed->options ? 2 : 1;
}

rk_bytes rk_case_pack(rk_arena *arena, const rk_case *item) {
    Rk__Pb__Case packed = RK__PB__CASE__INIT;
    packed.op = (char *)item->op;
    packed.opset = item->opset;
    packed.n_inputs = item->input_count;
    packed.inputs = RK_NEW(arena, Rk__Pb__Input *, item->input_count);
    for (size_t i = 0; i < item->input_count; i++)
        packed.inputs[i] = pack_input(arena, &item->inputs[i], item->graph != NULL);
    packed.n_attrs = item->attr_count;
    packed.attrs = pack_attrs(arena, item->attrs, item->attr_count);
    packed.outputs = (uint32_t)item->outputs;
    packed.threads = (uint32_t)item->options.threads;
    packed.static_shapes = item->options.static_shapes;
    packed.unoptimized = item->options.unoptimized;
    packed.n_transformations = item->transformation_count;
    packed.transformations = RK_NEW(arena, Rk__Pb__Transformation *, item->transformation_count);
    for (size_t i = 0; i < item->transformation_count; i++) {
        Rk__Pb__Transformation *step =
            NEW_MESSAGE(arena, Rk__Pb__Transformation, RK__PB__TRANSFORMATION__INIT);
        step->name = (char *)item->transformations[i].name;
        step->input = item->transformations[i].input;
        step->choice = item->transformations[i].choice;
        packed.transformations[i] = step;
    }
    packed.n_expected = item->expected.count;
    packed.expected = pack_arrays(arena, item->expected.items, item->expected.count);
    if (item->tolerance.is_set) {
        packed.tolerance = NEW_MESSAGE(arena, Rk__Pb__Tolerance, RK__PB__TOLERANCE__INIT);
        packed.tolerance->rtol = item->tolerance.relative;
        packed.tolerance->atol = item->tolerance.absolute;
    }
    packed.graph = item->graph ? pack_graph(arena, item->graph) : NULL;
    rk_open_axes open = item->options.open_axes;
    bool has_options =
        rk_case_omits_any(item) || open.symbolic || open.unknown || item->options.disabled_passes;
    packed.options = has_options ? pack_options(arena, item) : NULL;
    packed.version = oldest_format(&packed);
    packed.complete = true;
    return rk_wire_pack(arena, &packed.base);
}

static rk_status unpack_array(const Rk__Pb__Tensor *tensor, rk_array *array, rk_message *message) {
    if (tensor->dtype == RK_NO_DTYPE)
        return RK_OK;
    if (tensor->dtype >= RK_DTYPE_END || !rk_dtype_size((rk_dtype)tensor->dtype))
        return RK_FAIL(message, RK_INVALID, "dtype number %u is unknown", tensor->dtype);
    if (tensor->n_shape > RK_MAX_RANK)
        return RK_FAIL(message, RK_INVALID, "rank %zu is above the limit of %d", tensor->n_shape,
                       RK_MAX_RANK);
    if (tensor->n_strides != (tensor->has_strides ? tensor->n_shape : 0))
        return RK_FAIL(message, RK_INVALID, "%zu strides do not match rank %zu", tensor->n_strides,
                       tensor->n_shape);
    *array = (rk_array){.dtype = (rk_dtype)tensor->dtype,
                        .shape.rank = (int)tensor->n_shape,
                        .values = tensor->values.data,
                        .is_fill = tensor->is_fill,
                        .constant = tensor->constant,
                        .has_strides = tensor->has_strides,
                        .offset = tensor->offset};
    for (size_t axis = 0; axis < tensor->n_shape; axis++) {
        array->shape.dims[axis] = tensor->shape[axis];
        array->strides[axis] = tensor->has_strides ? tensor->strides[axis] : 0;
    }
    size_t size = rk_dtype_size(array->dtype);
    if (tensor->values.len % size || (int64_t)(tensor->values.len / size) != rk_array_stored(array))
        return RK_FAIL(message, RK_INVALID, "%zu bytes of values do not match %s %s", tensor->values.len,
                       rk_dtype_name(array->dtype), rk_shape_format(&array->shape).text);
    return RK_OK;
}

static rk_status unpack_arrays(rk_arena *arena, Rk__Pb__Tensor *const *tensors, size_t count,
                               rk_array **arrays, rk_message *message) {
    if (count > RK_MAX_INPUTS)
        return RK_FAIL(message, RK_INVALID, "%zu tensors are above the limit of %d", count, RK_MAX_INPUTS);
    *arrays = RK_NEW(arena, rk_array, count);
    for (size_t i = 0; i < count; i++)
        RK_TRY(unpack_array(tensors[i], &(*arrays)[i], message));
    return RK_OK;
}

static rk_status unpack_attr(rk_arena *arena, const Rk__Pb__Attr *packed, rk_attr *attr,
                             rk_message *message) {
    *attr = (rk_attr){.name = packed->name, .kind = (rk_attr_kind)packed->kind, .is_list = packed->is_list};
    if (attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL) {
        attr->count = packed->n_ints;
        attr->ints = packed->ints;
    } else if (attr->kind == RK_ATTR_FLOAT) {
        attr->count = packed->n_floats;
        attr->floats = packed->floats;
    } else if (attr->kind == RK_ATTR_STRING) {
        attr->count = packed->n_strings;
        attr->strings = (const char *const *)packed->strings;
    } else if (attr->kind == RK_ATTR_TENSOR && packed->tensor && packed->tensor->dtype &&
               !packed->tensor->is_fill) {
        rk_array array = {0};
        RK_TRY(unpack_array(packed->tensor, &array, message));
        rk_tensor view = rk_array_view(&array);
        attr->count = 1;
        attr->tensor = rk_arena_copy(arena, &view, sizeof view);
    }
    /* As in rk_case_set, there is only one empty list. */
    if (attr->is_list && !attr->count && attr->kind > RK_ATTR_INT && attr->kind < RK_ATTR_TENSOR)
        attr->kind = RK_ATTR_INT;
    return RK_OK;
}

static rk_status unpack_attrs(rk_arena *arena, Rk__Pb__Attr *const *packed, size_t count, rk_attr **attrs,
                              rk_message *message) {
    *attrs = RK_NEW(arena, rk_attr, count);
    for (size_t i = 0; i < count; i++)
        RK_TRY(unpack_attr(arena, packed[i], &(*attrs)[i], message));
    return RK_OK;
}

static const char *const *unpack_names(char **names, size_t count) {
    for (size_t i = 0; i < count; i++)
        names[i] = *names[i] ? names[i] : NULL;
    return (const char *const *)names;
}

static rk_status unpack_node(rk_arena *arena, const Rk__Pb__Node *packed, rk_node *node,
                             rk_message *message) {
    rk_node_input *inputs = RK_NEW(arena, rk_node_input, packed->n_inputs);
    for (size_t i = 0; i < packed->n_inputs; i++) {
        const Rk__Pb__NodeInput *input = packed->inputs[i];
        inputs[i] =
            (rk_node_input){input->is_list, input->n_names, unpack_names(input->names, input->n_names)};
    }
    rk_attr *attrs;
    RK_TRY(unpack_attrs(arena, packed->attrs, packed->n_attrs, &attrs, message));
    *node = (rk_node){.name = *packed->name ? packed->name : NULL,
                      .op = packed->op,
                      .opset = packed->opset,
                      .inputs = inputs,
                      .input_count = packed->n_inputs,
                      .outputs = unpack_names(packed->outputs, packed->n_outputs),
                      .output_count = packed->n_outputs,
                      .attrs = attrs,
                      .attr_count = packed->n_attrs};
    return RK_OK;
}

static rk_status unpack_graph(rk_arena *arena, const Rk__Pb__Graph *packed, rk_case *item,
                              rk_message *message) {
    rk_node *nodes = RK_NEW(arena, rk_node, packed->n_nodes);
    for (size_t i = 0; i < packed->n_nodes; i++)
        RK_TRY(unpack_node(arena, packed->nodes[i], &nodes[i], message));
    rk_graph graph = {nodes, packed->n_nodes, unpack_names(packed->results, packed->n_results),
                      packed->n_results};
    item->graph = rk_arena_copy(arena, &graph, sizeof graph);
    return RK_OK;
}

static rk_status unpack_options(rk_arena *arena, const Rk__Pb__Options *packed, rk_case *item,
                                rk_message *message) {
    bool *omitted = RK_NEW(arena, bool, RK_MAX_OUTPUTS);
    for (size_t i = 0; i < packed->n_omitted_outputs; i++) {
        uint32_t output = packed->omitted_outputs[i];
        if (output >= item->outputs || output >= RK_MAX_OUTPUTS)
            return RK_FAIL(message, RK_INVALID, "output %u is omitted, but there is none such", output);
        omitted[output] = true;
    }
    item->omitted_outputs = packed->n_omitted_outputs ? omitted : NULL;
    item->options.open_axes = (rk_open_axes){packed->symbolic_axes, packed->unknown_axes};
    item->options.disabled_passes = *packed->disabled_passes ? packed->disabled_passes : NULL;
    return RK_OK;
}

static rk_status unpack_inputs(rk_arena *arena, const Rk__Pb__Case *packed, rk_case *item,
                               rk_message *message) {
    item->inputs = RK_NEW(arena, rk_input, item->input_count);
    for (size_t i = 0; i < item->input_count; i++) {
        const Rk__Pb__Input *input = packed->inputs[i];
        item->inputs[i] = (rk_input){.is_list = input->is_list,
                                     .count = input->n_items,
                                     .kind = (rk_value_kind)input->kind,
                                     .name = packed->graph ? input->name : NULL,
                                     .is_many = input->is_many};
        RK_TRY(unpack_arrays(arena, input->items, input->n_items, &item->inputs[i].items, message));
    }
    return RK_OK;
}

bool rk_looks_like_case(rk_bytes bytes) {
    return bytes.size >= 3 && bytes.data[0] == 0x08 && bytes.data[1] && bytes.data[2] == 0x12;
}

rk_status rk_case_unpack(rk_arena *arena, rk_bytes bytes, rk_case *item, rk_message *message) {
    if (bytes.size > RK_MAX_BYTES + LONGEST_FRAME)
        return RK_FAIL(message, RK_INVALID, "the file is above the limit of 256 MiB");
    const Rk__Pb__Case *packed = rk_wire_unpack(arena, &rk__pb__case__descriptor, bytes);
    if (!packed || !packed->complete || !packed->version)
        return RK_FAIL(message, RK_INVALID, "not a whole Case: it is truncated or malformed");
    if (packed->version > RK_CASE_VERSION)
        return RK_FAIL(message, RK_UNSUPPORTED,
                       "Case format %u is newer than this Rankle, which reads up to %d", packed->version,
                       RK_CASE_VERSION);
    if ((!packed->graph && packed->n_inputs > RK_MAX_INPUTS) || packed->n_attrs > RK_MAX_ATTRS)
        return RK_FAIL(message, RK_INVALID, "there are more than %d inputs or attributes", RK_MAX_INPUTS);
    *item = (rk_case){.op = packed->op,
                      .opset = packed->opset,
                      .input_count = packed->n_inputs,
                      .attr_count = packed->n_attrs,
                      .outputs = packed->outputs,
                      .options.threads = (int)packed->threads,
                      .options.static_shapes = packed->static_shapes,
                      .options.unoptimized = packed->unoptimized,
                      .transformation_count = packed->n_transformations,
                      .expected.count = packed->n_expected};
    if (packed->tolerance)
        item->tolerance = (rk_closeness){true, packed->tolerance->rtol, packed->tolerance->atol};
    if (packed->graph)
        RK_TRY(unpack_graph(arena, packed->graph, item, message));
    if (packed->options)
        RK_TRY(unpack_options(arena, packed->options, item, message));
    RK_TRY(unpack_inputs(arena, packed, item, message));
    RK_TRY(unpack_attrs(arena, packed->attrs, packed->n_attrs, &item->attrs, message));
    item->transformations = RK_NEW(arena, rk_transformation, item->transformation_count);
    for (size_t i = 0; i < item->transformation_count; i++) {
        const Rk__Pb__Transformation *step = packed->transformations[i];
        item->transformations[i] = (rk_transformation){step->name, step->input, step->choice};
    }
    RK_TRY(unpack_arrays(arena, packed->expected, packed->n_expected, &item->expected.items, message));
    return rk_case_admit(arena, item, message);
}
