#include "model.h"

#include "schemas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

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

rk_status rk_ort_dtype_check(rk_dtype dtype, rk_message *message) {
    if (rk_dtype_in(dtype, RK_REALS & ~RK_ONLY(RK_BFLOAT16)))
        return RK_OK;
    return RK_FAIL(message, RK_UNSUPPORTED, "%s cannot pass between NumPy and ONNX Runtime",
                   rk_dtype_name(dtype));
}

/* NumPy refuses even an empty array if the product of its other dimensions overflows. */
static rk_status check_shape(const int64_t *dims, int rank, size_t element_size, rk_message *message) {
    int64_t bytes = (int64_t)element_size;
    for (int axis = 0; axis < rank; axis++)
        if (dims[axis] && __builtin_mul_overflow(bytes, dims[axis], &bytes))
            return RK_FAIL(message, RK_UNSUPPORTED, "NumPy cannot make an array with dimensions this large");
    return RK_OK;
}

rk_status rk_ort_request_check(const rk_request *request, rk_message *message) {
    if (request->input_count > RK_MAX_INPUTS || request->outputs > RK_ORT_MAX_OUTPUTS)
        return RK_FAIL(message, RK_UNSUPPORTED, "too many inputs or outputs");
    for (size_t i = 0; i < request->input_count; i++) {
        if (request->inputs[i].is_list)
            return RK_FAIL(message, RK_UNSUPPORTED, "input %zu is a list; ONNX's variadic inputs are flat",
                           i);
        if (!request->inputs[i].count)
            continue;
        const DLTensor *tensor = &request->inputs[i].items->tensor;
        RK_TRY(rk_ort_dtype_check(rk_dlpack_dtype(tensor), message));
        RK_TRY(check_shape(tensor->shape, tensor->ndim, tensor->dtype.bits / 8, message));
    }
    for (size_t i = 0; i < request->attr_count; i++) {
        if (request->attrs[i].kind != RK_ATTR_TENSOR)
            continue;
        const rk_tensor *tensor = request->attrs[i].tensor;
        RK_TRY(rk_ort_dtype_check(tensor->dtype, message));
        RK_TRY(check_shape(tensor->shape.dims, tensor->shape.rank, rk_dtype_size(tensor->dtype), message));
    }
    return RK_OK;
}

static void *take(rk_ort_model *model, size_t bytes) {
    return obstack_alloc(&model->memory, (int)bytes);
}

static void *keep(rk_ort_model *model, const void *from, size_t bytes) {
    return memcpy(take(model, bytes), from, bytes);
}

#define ARRAY(model, type, count) ((type *)take(model, sizeof(type) * (count)))
#define MESSAGE(model, type, ...) ((type *)keep(model, &(type)__VA_ARGS__, sizeof(type)))

static Onnx__TensorProto *tensor_proto(rk_ort_model *model, const rk_tensor *tensor) {
    Onnx__TensorProto *proto = MESSAGE(model, Onnx__TensorProto, ONNX__TENSOR_PROTO__INIT);
    size_t bytes = (size_t)rk_shape_count(&tensor->shape) * rk_dtype_size(tensor->dtype);
    rk_tensor dense = *tensor;
    if (!rk_tensor_is_contiguous(tensor)) {
        dense = rk_tensor_dense(tensor->dtype, tensor->shape, take(model, bytes));
        rk_tensor_copy(&dense, tensor);
    }
    proto->n_dims = (size_t)tensor->shape.rank;
    proto->dims = keep(model, tensor->shape.dims, proto->n_dims * sizeof *proto->dims);
    proto->has_data_type = proto->has_raw_data = true;
    proto->data_type = (int32_t)tensor->dtype;
    proto->raw_data = (ProtobufCBinaryData){bytes, dense.data};
    return proto;
}

static bool names_dtype(const rk_ort_model *model, const char *name) {
    const rk_attr_schema *schema = rk_ort_schema_attr(model->schema, name);
    return schema ? schema->type == RK_TYPE_DTYPE_NUMBER
                  : strcmp(name, "to") == 0 || strcmp(name, "dtype") == 0;
}

rk_dtype rk_ort_attr_dtype(const rk_ort_model *model, const rk_attr *attr) {
    if (attr->kind != RK_ATTR_INT || attr->is_list || attr->ints[0] < 0 || attr->ints[0] >= RK_DTYPE_END)
        return RK_NO_DTYPE;
    rk_dtype dtype = (rk_dtype)attr->ints[0];
    return rk_dtype_size(dtype) && names_dtype(model, attr->name) ? dtype : RK_NO_DTYPE;
}

/* A value that does not convert to the schema's type keeps its own, for the library to refuse. */
static rk_attr converted(rk_ort_model *model, rk_attr attr) {
    const rk_attr_schema *schema = rk_ort_schema_attr(model->schema, attr.name);
    bool is_empty = attr.is_list && attr.count == 0;
    if (attr.kind == RK_ATTR_BOOL)
        attr.kind = RK_ATTR_INT;
    if (attr.kind == RK_ATTR_STRING && !attr.is_list && names_dtype(model, attr.name)) {
        int64_t dtype = rk_dtype_parse(attr.strings[0]);
        attr.kind = dtype ? RK_ATTR_INT : RK_ATTR_STRING;
        attr.ints = keep(model, &dtype, sizeof dtype);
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

#define ATTRIBUTE_TYPE(name) ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##name

static void set_list(rk_ort_model *model, Onnx__AttributeProto *proto, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_INT) {
        proto->type = ATTRIBUTE_TYPE(INTS);
        proto->n_ints = attr->count;
        proto->ints = (int64_t *)attr->ints;
    } else if (attr->kind == RK_ATTR_FLOAT) {
        proto->type = ATTRIBUTE_TYPE(FLOATS);
        proto->n_floats = attr->count;
        proto->floats = ARRAY(model, float, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            proto->floats[i] = (float)attr->floats[i];
    } else {
        proto->type = ATTRIBUTE_TYPE(STRINGS);
        proto->n_strings = attr->count;
        proto->strings = ARRAY(model, ProtobufCBinaryData, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            proto->strings[i] = (ProtobufCBinaryData){strlen(attr->strings[i]), (uint8_t *)attr->strings[i]};
    }
}

static Onnx__AttributeProto *attribute_proto(rk_ort_model *model, const rk_attr *attr) {
    Onnx__AttributeProto *proto = MESSAGE(model, Onnx__AttributeProto, ONNX__ATTRIBUTE_PROTO__INIT);
    proto->name = (char *)attr->name;
    proto->has_type = true;
    if (attr->is_list) {
        set_list(model, proto, attr);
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
        proto->t = tensor_proto(model, attr->tensor);
    }
    return proto;
}

static Onnx__TensorShapeProto *shape_proto(rk_ort_model *model, const rk_shape *shape) {
    Onnx__TensorShapeProto *proto = MESSAGE(model, Onnx__TensorShapeProto, ONNX__TENSOR_SHAPE_PROTO__INIT);
    proto->n_dim = (size_t)shape->rank;
    proto->dim = ARRAY(model, Onnx__TensorShapeProto__Dimension *, proto->n_dim);
    for (int axis = 0; axis < shape->rank; axis++) {
        proto->dim[axis] =
            MESSAGE(model, Onnx__TensorShapeProto__Dimension, ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT);
        proto->dim[axis]->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        proto->dim[axis]->dim_value = shape->dims[axis];
    }
    return proto;
}

/* Without a tensor, the library infers the value's type. */
static Onnx__ValueInfoProto *value_info(rk_ort_model *model, char *name, const rk_tensor *tensor) {
    Onnx__ValueInfoProto *info = MESSAGE(model, Onnx__ValueInfoProto, ONNX__VALUE_INFO_PROTO__INIT);
    info->name = name;
    if (!tensor)
        return info;
    Onnx__TypeProto__Tensor *type = MESSAGE(model, Onnx__TypeProto__Tensor, ONNX__TYPE_PROTO__TENSOR__INIT);
    type->has_elem_type = true;
    type->elem_type = (int32_t)tensor->dtype;
    type->shape = model->request->static_shapes ? shape_proto(model, &tensor->shape) : NULL;
    info->type = MESSAGE(model, Onnx__TypeProto, ONNX__TYPE_PROTO__INIT);
    info->type->value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    info->type->tensor_type = type;
    return info;
}

static void add_inputs(rk_ort_model *model, Onnx__GraphProto *graph) {
    const rk_request *request = model->request;
    model->node.n_input = request->input_count;
    model->node.input = ARRAY(model, char *, request->input_count);
    graph->input = ARRAY(model, Onnx__ValueInfoProto *, request->input_count);
    graph->initializer = ARRAY(model, Onnx__TensorProto *, request->input_count);
    for (size_t i = 0; i < request->input_count; i++) {
        char *name = model->node.input[i] = request->inputs[i].count ? (char *)rk_ort_input_names[i] : "";
        if (!request->inputs[i].count)
            continue;
        rk_tensor tensor = rk_dlpack_to(&request->inputs[i].items->tensor);
        if (request->inputs[i].items->constant) {
            graph->initializer[graph->n_initializer] = tensor_proto(model, &tensor);
            graph->initializer[graph->n_initializer++]->name = name;
        } else {
            graph->input[graph->n_input++] = value_info(model, name, &tensor);
        }
    }
}

static size_t output_count(const rk_ort_model *model) {
    if (model->request->outputs)
        return model->request->outputs;
    if (model->schema)
        return model->schema->least_outputs;
    /* The standard operators that need more than one. */
    const char *type = model->node.op_type;
    return strcmp(type, "TopK") == 0 ? 2 : strcmp(type, "DynamicQuantizeLinear") == 0 ? 3 : 1;
}

static void add_outputs(rk_ort_model *model, Onnx__GraphProto *graph) {
    graph->n_output = model->node.n_output = output_count(model);
    model->node.output = (char **)rk_ort_output_names;
    graph->output = ARRAY(model, Onnx__ValueInfoProto *, graph->n_output);
    for (size_t i = 0; i < graph->n_output; i++)
        graph->output[i] = value_info(model, model->node.output[i], NULL);
}

static void add_attributes(rk_ort_model *model) {
    const rk_request *request = model->request;
    model->node.attribute = ARRAY(model, Onnx__AttributeProto *, request->attr_count);
    model->attrs = ARRAY(model, rk_attr, request->attr_count);
    for (size_t i = 0; i < request->attr_count; i++) {
        if (request->attrs[i].kind == RK_ATTR_NONE)
            continue;
        size_t place = model->node.n_attribute++;
        model->attrs[place] = converted(model, request->attrs[i]);
        model->node.attribute[place] = attribute_proto(model, &model->attrs[place]);
    }
}

static void serialise(rk_ort_model *model, Onnx__GraphProto *graph) {
    Onnx__OperatorSetIdProto opset = ONNX__OPERATOR_SET_ID_PROTO__INIT, *opsets = &opset;
    opset.domain = model->node.domain;
    opset.has_version = true;
    opset.version = model->opset;
    Onnx__ModelProto proto = ONNX__MODEL_PROTO__INIT;
    proto.has_ir_version = true;
    proto.ir_version = RK_ORT_IR_VERSION;
    proto.n_opset_import = 1;
    proto.opset_import = &opsets;
    proto.graph = graph;
    uint8_t *bytes = take(model, onnx__model_proto__get_packed_size(&proto));
    model->size = onnx__model_proto__pack(&proto, bytes);
    model->bytes = bytes;
}

rk_status rk_ort_model_build(rk_ort_model *model, const rk_request *request, rk_message *message) {
    const char *op = request->op, *separator = strstr(op, "::");
    if (!separator)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is not an ONNX operator", op);
    *model = (rk_ort_model){.request = request,
                            .schema = rk_ort_schema_find(op, request->opset),
                            .opset = request->opset,
                            .node = ONNX__NODE_PROTO__INIT};
    if (model->schema && model->schema->left_out)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is left out: it %s", op, model->schema->left_out);
    obstack_init(&model->memory);
    model->node.op_type = (char *)separator + 2;
    if (strncmp(op, "onnx::", 6) != 0) {
        model->node.domain = keep(model, op, (size_t)(separator - op) + 1);
        model->node.domain[separator - op] = '\0';
    }
    if (!model->opset)
        model->opset = model->schema ? model->schema->opset : model->node.domain ? 1 : USUAL_OPSET;

    Onnx__NodeProto *node = &model->node;
    Onnx__GraphProto graph = ONNX__GRAPH_PROTO__INIT;
    graph.name = "test";
    graph.n_node = 1;
    graph.node = &node;
    add_inputs(model, &graph);
    add_outputs(model, &graph);
    add_attributes(model);
    serialise(model, &graph);
    return RK_OK;
}

void rk_ort_model_free(rk_ort_model *model) {
    obstack_free(&model->memory, NULL);
}
