#include "case/onnx/onnx_protos.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* glibc aligns by adding to a null pointer. */
__attribute__((no_sanitize("pointer-overflow"))) static void *take(struct obstack *memory, size_t bytes) {
    return obstack_alloc(memory, (int)bytes);
}

static void *keep(struct obstack *memory, const void *from, size_t bytes) {
    return memcpy(take(memory, bytes), from, bytes);
}

#define ARRAY(memory, type, count) ((type *)take(memory, sizeof(type) * (count)))
#define MESSAGE(memory, type, ...) ((type *)keep(memory, &(type)__VA_ARGS__, sizeof(type)))

int32_t rk_onnx_type_named(const char *name) {
    return rk_onnx_element_type(rk_value_kind_parse(name), rk_dtype_parse(name));
}

bool rk_onnx_has_kind(rk_value_kind kind) {
    return rk_value_kind_in(kind, RK_VALUES(DENSE) | RK_CONTAINER_VALUES) || rk_value_forms[kind].number;
}

void rk_onnx_pack_nibbles(const void *codes, size_t count, uint8_t *packed) {
    const uint8_t *bytes = codes;
    for (size_t i = 0; i < count; i += 2)
        packed[i / 2] = (uint8_t)((bytes[i] & 15) | (i + 1 < count ? bytes[i + 1] << 4 : 0));
}

void rk_onnx_unpack_nibbles(rk_value_kind kind, const uint8_t *packed, size_t count, void *codes) {
    for (size_t i = 0; i < count; i++) {
        int code = packed[i / 2] >> i % 2 * 4 & 15;
        ((int8_t *)codes)[i] = (int8_t)(code > rk_value_forms[kind].most ? code - 16 : code);
    }
}

static Onnx__TensorProto *shaped_proto(struct obstack *memory, int32_t type, const rk_shape *shape) {
    Onnx__TensorProto *proto = MESSAGE(memory, Onnx__TensorProto, ONNX__TENSOR_PROTO__INIT);
    proto->n_dims = (size_t)shape->rank;
    proto->dims = keep(memory, shape->dims, proto->n_dims * sizeof *proto->dims);
    proto->has_data_type = true;
    proto->data_type = type;
    return proto;
}

static Onnx__TensorProto *tensor_proto(struct obstack *memory, const rk_tensor *tensor) {
    Onnx__TensorProto *proto = shaped_proto(memory, (int32_t)tensor->dtype, &tensor->shape);
    size_t bytes = (size_t)rk_shape_count(&tensor->shape) * rk_dtype_size(tensor->dtype);
    rk_tensor dense = *tensor;
    if (!rk_tensor_is_contiguous(tensor)) {
        dense = rk_tensor_dense(tensor->dtype, tensor->shape, take(memory, bytes));
        rk_tensor_copy(&dense, tensor);
    }
    proto->has_raw_data = true;
    proto->raw_data = (ProtobufCBinaryData){bytes, dense.data};
    return proto;
}

static Onnx__TensorProto *initializer_proto(struct obstack *memory, const rk_onnx_feed *operand) {
    size_t count = (size_t)rk_shape_count(&operand->tensor.shape);
    int32_t type = rk_onnx_element_type(operand->kind, operand->tensor.dtype);
    if (operand->kind == RK_VALUE_STRINGS) {
        Onnx__TensorProto *proto = shaped_proto(memory, type, &operand->tensor.shape);
        proto->n_string_data = count;
        proto->string_data = ARRAY(memory, ProtobufCBinaryData, count);
        for (size_t i = 0; i < count; i++)
            proto->string_data[i] =
                (ProtobufCBinaryData){operand->strings[i].size, (uint8_t *)operand->strings[i].bytes};
        return proto;
    }
    Onnx__TensorProto *proto = tensor_proto(memory, &operand->tensor);
    proto->data_type = type;
    if (rk_value_kind_in(operand->kind, RK_4_BIT_VALUES)) {
        uint8_t *packed = take(memory, (count + 1) / 2);
        rk_onnx_pack_nibbles(proto->raw_data.data, count, packed);
        proto->raw_data = (ProtobufCBinaryData){(count + 1) / 2, packed};
    }
    return proto;
}

#define ATTRIBUTE_TYPE(name) ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##name

static void set_list(struct obstack *memory, Onnx__AttributeProto *proto, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_INT) {
        proto->type = ATTRIBUTE_TYPE(INTS);
        proto->n_ints = attr->count;
        proto->ints = (int64_t *)attr->ints;
    } else if (attr->kind == RK_ATTR_FLOAT) {
        proto->type = ATTRIBUTE_TYPE(FLOATS);
        proto->n_floats = attr->count;
        proto->floats = ARRAY(memory, float, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            proto->floats[i] = (float)attr->floats[i];
    } else {
        proto->type = ATTRIBUTE_TYPE(STRINGS);
        proto->n_strings = attr->count;
        proto->strings = ARRAY(memory, ProtobufCBinaryData, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            proto->strings[i] = (ProtobufCBinaryData){strlen(attr->strings[i]), (uint8_t *)attr->strings[i]};
    }
}

static Onnx__AttributeProto *attribute_proto(struct obstack *memory, const rk_attr *attr) {
    Onnx__AttributeProto *proto = MESSAGE(memory, Onnx__AttributeProto, ONNX__ATTRIBUTE_PROTO__INIT);
    proto->name = (char *)attr->name;
    proto->has_type = true;
    if (attr->is_list) {
        set_list(memory, proto, attr);
    } else if (attr->kind == RK_ATTR_INT) {
        proto->type = ATTRIBUTE_TYPE(INT);
        proto->has_i = true;
        proto->i = attr->ints[0];
    } else if (attr->kind == RK_ATTR_FLOAT) {
        proto->type = ATTRIBUTE_TYPE(FLOAT);
        proto->has_f = true;
        proto->f = (float)attr->floats[0];
    } else if (attr->kind == RK_ATTR_STRING) {
        proto->type = ATTRIBUTE_TYPE(STRING);
        proto->has_s = true;
        proto->s = (ProtobufCBinaryData){strlen(attr->strings[0]), (uint8_t *)attr->strings[0]};
    } else {
        proto->type = ATTRIBUTE_TYPE(TENSOR);
        proto->t = tensor_proto(memory, attr->tensor);
    }
    return proto;
}

static Onnx__TensorShapeProto *shape_proto(struct obstack *memory, const rk_shape *shape, rk_open_axes open) {
    Onnx__TensorShapeProto *proto = MESSAGE(memory, Onnx__TensorShapeProto, ONNX__TENSOR_SHAPE_PROTO__INIT);
    proto->n_dim = (size_t)shape->rank;
    proto->dim = ARRAY(memory, Onnx__TensorShapeProto__Dimension *, proto->n_dim);
    for (int axis = 0; axis < shape->rank; axis++) {
        proto->dim[axis] =
            MESSAGE(memory, Onnx__TensorShapeProto__Dimension, ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT);
        if (open.symbolic >> axis & 1) {
            char name[24];
            snprintf(name, sizeof name, "n%" PRId64, shape->dims[axis]);
            proto->dim[axis]->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
            proto->dim[axis]->dim_param = keep(memory, name, strlen(name) + 1);
        } else if (!(open.unknown >> axis & 1)) {
            proto->dim[axis]->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
            proto->dim[axis]->dim_value = shape->dims[axis];
        }
    }
    return proto;
}

static Onnx__TypeProto *new_type(struct obstack *memory, Onnx__TypeProto__ValueCase which) {
    Onnx__TypeProto *type = MESSAGE(memory, Onnx__TypeProto, ONNX__TYPE_PROTO__INIT);
    type->value_case = which;
    return type;
}

static Onnx__TypeProto *type_proto(struct obstack *memory, const rk_onnx_feed *operand,
                                   const rk_onnx_draft *draft) {
    Onnx__TypeProto *type = new_type(memory, ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE), *inner = type;
    type->tensor_type = MESSAGE(memory, Onnx__TypeProto__Tensor, ONNX__TYPE_PROTO__TENSOR__INIT);
    type->tensor_type->has_elem_type = true;
    type->tensor_type->elem_type = rk_onnx_element_type(operand->kind, operand->tensor.dtype);
    if (draft->static_shapes && !rk_value_kind_in(operand->kind, RK_CONTAINER_VALUES))
        type->tensor_type->shape = shape_proto(memory, &operand->tensor.shape, draft->open_axes);
    if (rk_value_kind_in(operand->kind, RK_VALUES(SEQUENCE) | RK_VALUES(OPTIONAL_SEQUENCE))) {
        type = new_type(memory, ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE);
        type->sequence_type = MESSAGE(memory, Onnx__TypeProto__Sequence, ONNX__TYPE_PROTO__SEQUENCE__INIT);
        type->sequence_type->elem_type = inner;
        inner = type;
    }
    if (rk_value_kind_in(operand->kind, RK_VALUES(OPTIONAL) | RK_VALUES(OPTIONAL_SEQUENCE))) {
        type = new_type(memory, ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE);
        type->optional_type = MESSAGE(memory, Onnx__TypeProto__Optional, ONNX__TYPE_PROTO__OPTIONAL__INIT);
        type->optional_type->elem_type = inner;
    }
    return type;
}

/* Without a type, the library infers it. */
static Onnx__ValueInfoProto *value_info(struct obstack *memory, const char *name, Onnx__TypeProto *type) {
    Onnx__ValueInfoProto *info = MESSAGE(memory, Onnx__ValueInfoProto, ONNX__VALUE_INFO_PROTO__INIT);
    info->name = (char *)name;
    info->type = type;
    return info;
}

static void add_operands(struct obstack *memory, const rk_onnx_draft *draft, Onnx__GraphProto *graph) {
    graph->input = ARRAY(memory, Onnx__ValueInfoProto *, draft->operand_count);
    graph->initializer = ARRAY(memory, Onnx__TensorProto *, draft->operand_count);
    for (size_t i = 0; i < draft->operand_count; i++) {
        const rk_onnx_feed *operand = &draft->operands[i];
        if (operand->is_initializer) {
            graph->initializer[graph->n_initializer] = initializer_proto(memory, operand);
            graph->initializer[graph->n_initializer++]->name = (char *)operand->name;
        }
        if (operand->is_input)
            graph->input[graph->n_input++] =
                value_info(memory, operand->name, type_proto(memory, operand, draft));
    }
}

static rk_status add_node(struct obstack *memory, const rk_node *node, Onnx__GraphProto *graph,
                          rk_message *message) {
    const char *separator = strstr(node->op, "::");
    if (!separator)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is not an ONNX operator", node->op);
    Onnx__NodeProto *proto = graph->node[graph->n_node++] =
        MESSAGE(memory, Onnx__NodeProto, ONNX__NODE_PROTO__INIT);
    proto->name = (char *)node->name;
    proto->op_type = (char *)separator + 2;
    if (strncmp(node->op, "onnx::", 6) != 0) {
        proto->domain = keep(memory, node->op, (size_t)(separator - node->op) + 1);
        proto->domain[separator - node->op] = '\0';
    }
    proto->input = ARRAY(memory, char *, node->input_count);
    for (const rk_node_input *input = node->inputs; proto->n_input < node->input_count; input++) {
        if (input->is_list)
            return RK_FAIL(message, RK_UNSUPPORTED,
                           "input %zu of %s is a list; ONNX's variadic inputs are flat", proto->n_input,
                           node->op);
        proto->input[proto->n_input++] = (char *)(input->count ? *input->names : "");
    }
    proto->output = ARRAY(memory, char *, node->output_count);
    for (const char *const *name = node->outputs; proto->n_output < node->output_count; name++)
        proto->output[proto->n_output++] = (char *)(*name ? *name : "");
    proto->attribute = ARRAY(memory, Onnx__AttributeProto *, node->attr_count);
    for (const rk_attr *attr = node->attrs; proto->n_attribute < node->attr_count; attr++)
        proto->attribute[proto->n_attribute++] = attribute_proto(memory, attr);
    return RK_OK;
}

static rk_status import(struct obstack *memory, char *domain, const rk_node *node, Onnx__ModelProto *model,
                        rk_message *message) {
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const Onnx__OperatorSetIdProto *known = model->opset_import[i];
        if (strcmp(known->domain ? known->domain : "", domain ? domain : "") != 0)
            continue;
        if (known->version != node->opset)
            return RK_FAIL(message, RK_UNSUPPORTED,
                           "%s has opset %" PRId64 " and an earlier node %" PRId64
                           ", but a model has one opset for each domain",
                           node->op, node->opset, known->version);
        return RK_OK;
    }
    Onnx__OperatorSetIdProto *opset = model->opset_import[model->n_opset_import++] =
        MESSAGE(memory, Onnx__OperatorSetIdProto, ONNX__OPERATOR_SET_ID_PROTO__INIT);
    opset->domain = domain;
    opset->has_version = true;
    opset->version = node->opset;
    return RK_OK;
}

rk_status rk_onnx_build(struct obstack *memory, const rk_onnx_draft *draft, Onnx__ModelProto **model,
                        rk_message *message) {
    const rk_graph *source = &draft->graph;
    Onnx__ModelProto *proto = *model = MESSAGE(memory, Onnx__ModelProto, ONNX__MODEL_PROTO__INIT);
    proto->has_ir_version = true;
    proto->ir_version = RK_ONNX_IR_VERSION;
    proto->opset_import = ARRAY(memory, Onnx__OperatorSetIdProto *, source->node_count);
    Onnx__GraphProto *graph = proto->graph = MESSAGE(memory, Onnx__GraphProto, ONNX__GRAPH_PROTO__INIT);
    graph->name = "test";
    graph->node = ARRAY(memory, Onnx__NodeProto *, source->node_count);
    for (size_t i = 0; i < source->node_count; i++) {
        RK_TRY(add_node(memory, &source->nodes[i], graph, message));
        RK_TRY(import(memory, graph->node[i]->domain, &source->nodes[i], proto, message));
    }
    add_operands(memory, draft, graph);
    graph->output = ARRAY(memory, Onnx__ValueInfoProto *, source->result_count);
    for (const char *const *name = source->results; graph->n_output < source->result_count; name++)
        graph->output[graph->n_output++] = value_info(memory, *name, NULL);
    return RK_OK;
}
