#include "case/onnx/values.h"

#include "case/onnx/onnx_protos.h"

#include <string.h>

#define ATTRIBUTE_TYPE(name) ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##name

static rk_status check_dtype(int32_t number, rk_message *why) {
    if (rk_value_kind_numbered(number))
        return RK_FAIL(why, RK_UNSUPPORTED, "has an unsupported type, %s",
                       rk_value_dtype_name(rk_value_kind_numbered(number)));
    if (!rk_dtype_in((rk_dtype)number, RK_ALL_DTYPES))
        return RK_FAIL(why, RK_UNSUPPORTED, "has an unsupported type, number %d in ONNX's list", number);
    return RK_OK;
}

static rk_status check_rank(size_t rank, rk_message *why) {
    return rank > RK_MAX_RANK
               ? RK_FAIL(why, RK_UNSUPPORTED, "has rank %zu, above the limit of %d", rank, RK_MAX_RANK)
               : RK_OK;
}

static rk_status check_size(const rk_array *array, size_t limit, size_t *bytes, rk_message *why) {
    int64_t count = rk_array_count(array);
    if (count < 0 || (size_t)count > limit / rk_dtype_size(array->dtype))
        return RK_FAIL(why, RK_UNSUPPORTED,
                       "has the shape %s, which is negative or above the limit of %zu MiB",
                       rk_shape_format(&array->shape).text, limit >> 20);
    *bytes = (size_t)count * rk_dtype_size(array->dtype);
    return RK_OK;
}

/* The field that holds a dtype's values, each in the low bytes of an item of `width` bytes. */
typedef struct storage {
    const void *items;
    size_t count, width;
} storage;

static storage storage_of(const Onnx__TensorProto *tensor, rk_dtype part) {
    if (part == RK_FLOAT32)
        return (storage){tensor->float_data, tensor->n_float_data, 4};
    if (part == RK_FLOAT64)
        return (storage){tensor->double_data, tensor->n_double_data, 8};
    if (part == RK_INT64)
        return (storage){tensor->int64_data, tensor->n_int64_data, 8};
    if (part == RK_UINT32 || part == RK_UINT64)
        return (storage){tensor->uint64_data, tensor->n_uint64_data, 8};
    return (storage){tensor->int32_data, tensor->n_int32_data, 4};
}

bool rk_onnx_is_external(const Onnx__TensorProto *tensor) {
    return tensor->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
}

rk_status rk_onnx_layout(const Onnx__TensorProto *tensor, rk_array *array, size_t *bytes, rk_message *why) {
    RK_TRY(check_dtype(tensor->data_type, why));
    RK_TRY(check_rank(tensor->n_dims, why));
    *array = (rk_array){.dtype = (rk_dtype)tensor->data_type, .shape.rank = (int)tensor->n_dims};
    for (size_t axis = 0; axis < tensor->n_dims; axis++)
        array->shape.dims[axis] = tensor->dims[axis];
    return check_size(array, RK_ONNX_MAX_BYTES, bytes, why);
}

size_t rk_onnx_tensor_bytes(const Onnx__TensorProto *tensor) {
    size_t bytes;
    rk_value_kind kind = rk_value_kind_numbered(tensor->data_type);
    Onnx__TensorProto stored = *tensor;
    stored.data_type = kind ? (int32_t)rk_value_forms[kind].storage : tensor->data_type;
    if (rk_onnx_layout(&stored, &(rk_array){0}, &bytes, NULL) != RK_OK)
        return SIZE_MAX;
    return rk_value_kind_in(kind, RK_4_BIT_VALUES) ? (bytes + 1) / 2 : bytes;
}

rk_status rk_onnx_tensor(rk_arena *arena, const Onnx__TensorProto *tensor, rk_array *array, rk_message *why) {
    if (rk_onnx_is_external(tensor))
        return RK_FAIL(why, RK_UNSUPPORTED,
                       "is external data, which is read only for the model's own tensors");
    size_t bytes;
    RK_TRY(rk_onnx_layout(tensor, array, &bytes, why));
    size_t size = rk_dtype_size(rk_dtype_part(array->dtype));
    storage typed = storage_of(tensor, rk_dtype_part(array->dtype));
    size_t stored = tensor->raw_data.len ? tensor->raw_data.len : typed.count * size;
    if (stored != bytes)
        return RK_FAIL(why, RK_UNSUPPORTED, "has %zu bytes of values, where its shape %s needs %zu", stored,
                       rk_shape_format(&array->shape).text, bytes);
    array->values = tensor->raw_data.len ? tensor->raw_data.data : rk_arena_take(arena, bytes);
    for (size_t i = 0; !tensor->raw_data.len && i < typed.count; i++)
        memcpy((char *)array->values + i * size, (const char *)typed.items + i * typed.width, size);
    return RK_OK;
}

static rk_status convert_floats(rk_arena *arena, const float *values, size_t count, rk_attr *attr) {
    double *floats = RK_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = values[i];
    *attr = (rk_attr){.kind = RK_ATTR_FLOAT, .count = count, .floats = floats};
    return RK_OK;
}

static rk_status convert_strings(rk_arena *arena, const ProtobufCBinaryData *values, size_t count,
                                 rk_attr *attr, rk_message *why) {
    const char **strings = RK_NEW(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        char *text = rk_arena_take(arena, values[i].len + 1);
        strings[i] = values[i].len ? memcpy(text, values[i].data, values[i].len) : text;
        if (strlen(text) != values[i].len)
            return RK_FAIL(why, RK_UNSUPPORTED, "holds binary data");
    }
    *attr = (rk_attr){.kind = RK_ATTR_STRING, .count = count, .strings = strings};
    return RK_OK;
}

static rk_status convert_tensor(rk_arena *arena, const Onnx__TensorProto *proto, rk_attr *attr,
                                rk_message *why) {
    rk_array array;
    if (!proto)
        return RK_FAIL(why, RK_UNSUPPORTED, "lacks its tensor");
    RK_TRY(rk_onnx_tensor(arena, proto, &array, why));
    rk_tensor view = rk_array_view(&array);
    *attr = (rk_attr){.kind = RK_ATTR_TENSOR, .count = 1, .tensor = rk_arena_copy(arena, &view, sizeof view)};
    return RK_OK;
}

static rk_status convert_items(rk_arena *arena, const Onnx__AttributeProto *proto, rk_attr *attr,
                               rk_message *why) {
    switch (proto->type) {
    case ATTRIBUTE_TYPE(INT):
        *attr = (rk_attr){.kind = RK_ATTR_INT, .count = 1, .ints = &proto->i};
        return RK_OK;
    case ATTRIBUTE_TYPE(INTS):
        *attr = (rk_attr){.kind = RK_ATTR_INT, .count = proto->n_ints, .ints = proto->ints};
        return RK_OK;
    case ATTRIBUTE_TYPE(FLOAT):
        return convert_floats(arena, &proto->f, 1, attr);
    case ATTRIBUTE_TYPE(FLOATS):
        return convert_floats(arena, proto->floats, proto->n_floats, attr);
    case ATTRIBUTE_TYPE(STRING):
        return convert_strings(arena, &proto->s, 1, attr, why);
    case ATTRIBUTE_TYPE(STRINGS):
        return convert_strings(arena, proto->strings, proto->n_strings, attr, why);
    case ATTRIBUTE_TYPE(TENSOR):
        return convert_tensor(arena, proto->t, attr, why);
    case ATTRIBUTE_TYPE(GRAPH):
    case ATTRIBUTE_TYPE(GRAPHS):
        return RK_FAIL(why, RK_UNSUPPORTED, "is a subgraph");
    default:
        return RK_FAIL(why, RK_UNSUPPORTED, "has an unsupported type of attribute, number %d",
                       (int)proto->type);
    }
}

rk_status rk_onnx_attr(rk_arena *arena, const Onnx__AttributeProto *proto, rk_attr *attr, rk_message *why) {
    RK_TRY(convert_items(arena, proto, attr, why));
    attr->is_list = proto->type == ATTRIBUTE_TYPE(INTS) || proto->type == ATTRIBUTE_TYPE(FLOATS) ||
                    proto->type == ATTRIBUTE_TYPE(STRINGS);
    if (attr->count == 0)
        *attr = (rk_attr){.kind = RK_ATTR_INT, .is_list = true};
    return RK_OK;
}

rk_status rk_onnx_constant(rk_arena *arena, const Onnx__NodeProto *node, rk_array *array, rk_message *why) {
    if (node->n_attribute != 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "comes from a Constant without exactly one attribute");
    Onnx__AttributeProto *value = node->attribute[0];
    if (value->type == ATTRIBUTE_TYPE(TENSOR) && value->t)
        return rk_onnx_tensor(arena, value->t, array, why);
    if (value->type == ATTRIBUTE_TYPE(INT))
        *array = (rk_array){.dtype = RK_INT64, .values = &value->i};
    else if (value->type == ATTRIBUTE_TYPE(FLOAT))
        *array = (rk_array){.dtype = RK_FLOAT32, .values = &value->f};
    else if (value->type == ATTRIBUTE_TYPE(INTS))
        *array = (rk_array){.dtype = RK_INT64,
                            .shape = RK_SHAPE((int64_t)value->n_ints),
                            .values = rk_arena_copy(arena, value->ints, value->n_ints * sizeof(int64_t))};
    else if (value->type == ATTRIBUTE_TYPE(FLOATS))
        *array = (rk_array){.dtype = RK_FLOAT32,
                            .shape = RK_SHAPE((int64_t)value->n_floats),
                            .values = rk_arena_copy(arena, value->floats, value->n_floats * sizeof(float))};
    else
        return RK_FAIL(why, RK_UNSUPPORTED, "is a Constant of an unsupported type");
    return RK_OK;
}

rk_status rk_onnx_type_check(const Onnx__TypeProto *type, rk_message *why) {
    if (type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
        return RK_FAIL(why, RK_UNSUPPORTED,
                       "has an unsupported type: a sequence, map, optional or sparse tensor");
    return check_dtype(type->tensor_type->elem_type, why);
}

bool rk_onnx_is_fixed(const Onnx__TensorShapeProto__Dimension *dimension) {
    return dimension->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
           dimension->dim_value >= 0;
}

bool rk_onnx_type_is_static(const Onnx__TypeProto *type) {
    if (!type || type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
        return false;
    const Onnx__TensorShapeProto *shape = type->tensor_type->shape;
    bool fixed = shape && shape->n_dim <= RK_MAX_RANK;
    for (size_t axis = 0; fixed && axis < shape->n_dim; axis++)
        fixed = rk_onnx_is_fixed(shape->dim[axis]);
    return fixed;
}

rk_status rk_onnx_make_up(rk_arena *arena, const Onnx__TypeProto *type, uint64_t seed, size_t *bytes_left,
                          rk_array *array, rk_message *why) {
    RK_TRY(rk_onnx_type_check(type, why));
    const Onnx__TensorShapeProto *declared = type->tensor_type->shape;
    if (!declared)
        return RK_FAIL(why, RK_UNSUPPORTED, "has no value and no declared shape");
    RK_TRY(check_rank(declared->n_dim, why));
    rk_dtype dtype = (rk_dtype)type->tensor_type->elem_type;
    rk_shape shape = {.rank = (int)declared->n_dim};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = rk_onnx_is_fixed(declared->dim[axis]) ? declared->dim[axis]->dim_value : 1;
    /* An integer is often an index, a size or a divisor, and 1 is usually valid as each. */
    size_t bytes;
    *array = rk_array_filled(arena, dtype, shape, rk_scalar_from_int(dtype, 1));
    RK_TRY(check_size(array, RK_MAX_BYTES, &bytes, why));
    if (!rk_dtype_in(dtype, RK_FLOATS) || bytes > *bytes_left)
        return RK_OK;
    *bytes_left -= bytes;
    *array = rk_array_new(arena, dtype, shape);
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        rk_array_set(array, i, (rk_scalar){.real = (double)(1 + (seed >> 59)) / 32});
    }
    return RK_OK;
}
