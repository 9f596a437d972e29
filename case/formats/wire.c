#include "case/formats/wire.h"

#include "case.pb-c.h"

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

rk_bytes rk_case_pack(rk_arena *arena, const rk_case *item) {
    Rk__Pb__Case packed = RK__PB__CASE__INIT;
    /* Corpus files are named by their hash, so a Case that uses nothing new keeps its bytes. */
    packed.version = item->tolerance.is_set ? 2 : 1;
    packed.op = (char *)item->op;
    packed.opset = item->opset;
    packed.n_inputs = item->input_count;
    packed.inputs = RK_NEW(arena, Rk__Pb__Input *, item->input_count);
    for (size_t i = 0; i < item->input_count; i++) {
        Rk__Pb__Input *input = packed.inputs[i] = NEW_MESSAGE(arena, Rk__Pb__Input, RK__PB__INPUT__INIT);
        input->is_list = item->inputs[i].is_list;
        input->n_items = item->inputs[i].count;
        input->items = pack_arrays(arena, item->inputs[i].items, input->n_items);
    }
    packed.n_attrs = item->attr_count;
    packed.attrs = RK_NEW(arena, Rk__Pb__Attr *, item->attr_count);
    for (size_t i = 0; i < item->attr_count; i++)
        packed.attrs[i] = pack_attr(arena, &item->attrs[i]);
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
    if (packed->n_inputs > RK_MAX_INPUTS || packed->n_attrs > RK_MAX_ATTRS)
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
    item->inputs = RK_NEW(arena, rk_input, item->input_count);
    for (size_t i = 0; i < item->input_count; i++) {
        const Rk__Pb__Input *input = packed->inputs[i];
        item->inputs[i] = (rk_input){.is_list = input->is_list, .count = input->n_items};
        RK_TRY(unpack_arrays(arena, input->items, input->n_items, &item->inputs[i].items, message));
    }
    item->attrs = RK_NEW(arena, rk_attr, item->attr_count);
    for (size_t i = 0; i < item->attr_count; i++)
        RK_TRY(unpack_attr(arena, packed->attrs[i], &item->attrs[i], message));
    item->transformations = RK_NEW(arena, rk_transformation, item->transformation_count);
    for (size_t i = 0; i < item->transformation_count; i++) {
        const Rk__Pb__Transformation *step = packed->transformations[i];
        item->transformations[i] = (rk_transformation){step->name, step->input, step->choice};
    }
    RK_TRY(unpack_arrays(arena, packed->expected, packed->n_expected, &item->expected.items, message));
    return rk_case_check(item, message);
}
