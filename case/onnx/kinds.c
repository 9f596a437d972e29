#include "case/onnx/kinds.h"

#include "case/onnx/file.h"
#include "case/onnx/onnx_protos.h"
#include "case/parts.h"

/* The type of the tensors, and in `kind` the container around them. NULL if there is no such type. */
static const Onnx__TypeProto *held_type(const Onnx__TypeProto *type, rk_value_kind *kind) {
    *kind = RK_VALUE_DENSE;
    if (type && type->value_case == ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE) {
        *kind = RK_VALUE_OPTIONAL;
        type = type->optional_type->elem_type;
    }
    if (type && type->value_case == ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE) {
        *kind = *kind ? RK_VALUE_OPTIONAL_SEQUENCE : RK_VALUE_SEQUENCE;
        type = type->sequence_type->elem_type;
    }
    return type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE ? type : NULL;
}

rk_value_kind rk_onnx_declared_kind(const Onnx__TypeProto *type) {
    rk_value_kind kind;
    const Onnx__TypeProto *held = held_type(type, &kind);
    if (!held || (kind && rk_onnx_type_check(held, NULL) != RK_OK))
        return RK_VALUE_DENSE;
    return kind ? kind : rk_value_kind_numbered(held->tensor_type->elem_type);
}

static rk_input one_tensor(rk_arena *arena, rk_value_kind kind, const rk_array *array) {
    return (rk_input){.count = 1, .items = rk_arena_copy(arena, array, sizeof *array), .kind = kind};
}

static rk_input strings_of(rk_arena *arena, const rk_array *codes, const rk_string *strings, size_t count) {
    rk_array(*pair)[2] = rk_arena_take(arena, sizeof *pair);
    rk_string_table(arena, strings, count, *pair);
    rk_input input = one_tensor(arena, RK_VALUE_STRINGS, codes);
    input.outline = rk_arena_copy(arena, &(rk_outline){.pairs = pair, .pair_count = 1}, sizeof(rk_outline));
    return input;
}

static rk_status read_strings(rk_arena *arena, const Onnx__TensorProto *tensor, rk_shape shape,
                              rk_input *input, rk_message *why) {
    size_t count = (size_t)rk_shape_count(&shape);
    if (tensor->n_string_data != count)
        return RK_FAIL(why, RK_UNSUPPORTED, "has %zu strings, where its shape %s needs %zu",
                       tensor->n_string_data, rk_shape_format(&shape).text, count);
    rk_array codes = rk_array_new(arena, RK_STRING_CODE, shape);
    rk_string *strings = RK_NEW(arena, rk_string, count);
    for (size_t i = 0; i < count; i++) {
        ProtobufCBinaryData text = tensor->string_data[i];
        strings[i] = (rk_string){text.len ? (const char *)text.data : "", text.len};
        rk_array_set(&codes, (int64_t)i, (rk_scalar){.uint = i});
    }
    *input = strings_of(arena, &codes, strings, count);
    return RK_OK;
}

rk_status rk_onnx_other_tensor(rk_arena *arena, const Onnx__TensorProto *tensor, rk_input *input,
                               rk_message *why) {
    rk_value_kind kind = rk_value_kind_numbered(tensor->data_type);
    Onnx__TensorProto stored = *tensor;
    stored.data_type = (int32_t)(kind == RK_VALUE_STRINGS ? RK_STRING_CODE : rk_value_forms[kind].storage);
    rk_array layout, array;
    size_t count;
    RK_TRY(rk_onnx_layout(&stored, &layout, &count, why));
    if (kind == RK_VALUE_STRINGS)
        return read_strings(arena, tensor, layout.shape, input, why);
    bool is_packed = rk_value_kind_in(kind, RK_4_BIT_VALUES);
    int64_t pairs = (int64_t)(count + 1) / 2;
    if (is_packed) {
        stored.n_dims = 1;
        stored.dims = &pairs;
    }
    RK_TRY(rk_onnx_tensor(arena, &stored, &array, why));
    if (is_packed) {
        const uint8_t *packed = array.values;
        array = rk_array_new(arena, layout.dtype, layout.shape);
        rk_onnx_unpack_nibbles(kind, packed, count, array.values);
    }
    *input = one_tensor(arena, kind, &array);
    return RK_OK;
}

rk_status rk_onnx_container(rk_arena *arena, rk_value_kind kind, const Rankle__Onnx__Container *proto,
                            rk_input *input, rk_message *why) {
    if (kind == RK_VALUE_OPTIONAL_SEQUENCE && !(proto = proto->sequence))
        return RK_FAIL(why, RK_UNSUPPORTED, "is an optional that holds no sequence");
    *input = (rk_input){.is_list = true,
                        .count = proto->n_tensors,
                        .items = RK_NEW(arena, rk_array, proto->n_tensors),
                        .kind = kind};
    for (size_t i = 0; i < input->count; i++) {
        void *tensor;
        rk_message cause;
        if (rk_onnx_unpack(arena, &onnx__tensor_proto__descriptor,
                           (rk_bytes){proto->tensors[i].data, proto->tensors[i].len}, &tensor,
                           &cause) != RK_OK)
            return RK_FAIL(why, RK_UNSUPPORTED, "holds a tensor that cannot be read: %s", cause.text);
        RK_TRY(rk_onnx_tensor(arena, tensor, &input->items[i], why));
    }
    return RK_OK;
}

rk_status rk_onnx_make_up_other(rk_arena *arena, const Onnx__TypeProto *type, uint64_t seed,
                                size_t *bytes_left, rk_input *input, rk_message *why) {
    rk_value_kind container, kind = rk_onnx_declared_kind(type);
    Onnx__TypeProto dense = *held_type(type, &container);
    Onnx__TypeProto__Tensor tensor = *dense.tensor_type;
    dense.tensor_type = &tensor;
    if (!container)
        tensor.elem_type =
            (int32_t)(kind == RK_VALUE_STRINGS ? RK_STRING_CODE : rk_value_forms[kind].storage);
    rk_array array;
    RK_TRY(rk_onnx_make_up(arena, &dense, seed, bytes_left, &array, why));
    uint8_t one;
    if (rk_value_kind_in(kind, RK_FLOAT8_VALUES) && rk_float8_bits(kind, 1, &one))
        array = rk_array_filled(arena, array.dtype, array.shape, (rk_scalar){.uint = one});
    *input = kind == RK_VALUE_STRINGS ? strings_of(arena, &array, &(rk_string){"1", 1}, 1)
                                      : one_tensor(arena, kind, &array);
    input->is_list = container != RK_VALUE_DENSE;
    return RK_OK;
}
