#include "values.h"

#include "python.h"
#include "session.h"

#include <string.h>

static OrtMemoryInfo *host_memory;
static OrtAllocator *allocator;
static bool takes_strings;
static OrtValue *empty_sequences[RK_DTYPE_END];

/* The C API makes no empty sequence, but an operator does. */
static void make_empty_sequence(rk_dtype dtype) {
    rk_attr attr = {.name = "dtype", .kind = RK_ATTR_INT, .count = 1, .ints = &(int64_t){dtype}};
    rk_request request = {.op = "onnx::SequenceEmpty",
                          .opset = 11,
                          .attrs = &attr,
                          .attr_count = 1,
                          .threads = 1,
                          .unoptimized = true};
    rk_ort_session session;
    rk_message why;
    if (rk_ort_session_load(&request, &session, &why) == RK_OK)
        rk_ort_status(
            rk_ort->Run(session.handle, NULL, NULL, NULL, 0, rk_ort_output_names, 1, &empty_sequences[dtype]),
            &why);
    rk_ort->ReleaseSession(session.handle);
}

rk_status rk_ort_values_prepare(rk_message *message) {
    /* Release 1.N has version N of the API. To ask for one that it lacks would print an error. */
    const char *minor = strchr(OrtGetApiBase()->GetVersionString(), '.');
    takes_strings = minor && strtol(minor + 1, NULL, 10) >= RK_ORT_STRINGS_VERSION;
    for (rk_dtype dtype = 0; dtype < RK_BFLOAT16; dtype++)
        if (rk_dtype_in(dtype, RK_REALS))
            make_empty_sequence(dtype);
    RK_TRY(rk_ort_status(rk_ort->GetAllocatorWithDefaultOptions(&allocator), message));
    return rk_ort_status(rk_ort->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &host_memory),
                         message);
}

/* The library reads the host's own buffers, so that it is their guards that an overrun meets. */
static rk_status wrap(const rk_operand *operand, rk_value_kind kind, OrtValue **value, rk_message *message) {
    const DLTensor *tensor = &operand->tensor;
    ONNXTensorElementDataType type =
        (ONNXTensorElementDataType)rk_onnx_element_type(kind, rk_dlpack_dtype(tensor));
    return rk_ort_status(rk_ort->CreateTensorWithDataAsOrtValue(host_memory, tensor->data, operand->bytes,
                                                                tensor->shape, (size_t)tensor->ndim, type,
                                                                value),
                         message);
}

static rk_status wrap_packed(const rk_argument *input, rk_ort_feed *feed, rk_message *message) {
    rk_operand packed = *input->items;
    packed.bytes = (packed.bytes + 1) / 2;
    packed.tensor.data = feed->packed = malloc(packed.bytes);
    if (!feed->packed)
        return RK_FAIL(message, RK_OVER_BUDGET, "the inputs do not fit in the memory cap");
    rk_onnx_pack_nibbles(input->items->tensor.data, input->items->bytes, feed->packed);
    return wrap(&packed, input->kind, &feed->value, message);
}

static rk_status copy_strings(const rk_operand *parts, OrtValue **value, rk_message *message) {
    if (!takes_strings)
        return RK_FAIL(message, RK_UNSUPPORTED, "strings are fed to ONNX Runtime from 1.%d on",
                       RK_ORT_STRINGS_VERSION);
    rk_shape shape = rk_dlpack_to(&parts->tensor).shape;
    RK_TRY(rk_ort_status(rk_ort->CreateTensorAsOrtValue(allocator, shape.dims, (size_t)shape.rank,
                                                        ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING, value),
                         message));
    for (int64_t i = 0, count = rk_shape_count(&shape); i < count; i++) {
        rk_string text = rk_operand_string(parts, i);
        char *buffer;
        RK_TRY(rk_ort_status(
            rk_ort->GetResizedStringTensorElementBuffer(*value, (size_t)i, text.size, &buffer), message));
        memcpy(buffer, text.bytes, text.size);
    }
    return RK_OK;
}

static rk_status wrap_sequence(const rk_request *request, size_t index, rk_ort_feed *feed,
                               rk_message *message) {
    const rk_argument *input = &request->inputs[index];
    if (!input->count) {
        int32_t type = rk_ort_input_type(request, index);
        *feed = (rk_ort_feed){type < RK_DTYPE_END ? empty_sequences[type] : NULL, .is_shared = true};
        return feed->value ? RK_OK
                           : RK_FAIL(message, RK_UNSUPPORTED, "there is no empty sequence of this dtype");
    }
    OrtValue *tensors[input->count];
    size_t count = 0;
    rk_status status = RK_OK;
    while (count < input->count &&
           (status = wrap(&input->items[count], RK_VALUE_DENSE, &tensors[count], message)) == RK_OK)
        count++;
    if (status == RK_OK)
        status = rk_ort_status(
            rk_ort->CreateValue((const OrtValue *const *)tensors, count, ONNX_TYPE_SEQUENCE, &feed->value),
            message);
    while (count)
        rk_ort->ReleaseValue(tensors[--count]);
    return status;
}

static rk_status make_feed(const rk_request *request, size_t index, rk_ort_feed *feed, rk_message *message) {
    const rk_argument *input = &request->inputs[index];
    switch (input->kind) {
    case RK_VALUE_STRINGS:
        return copy_strings(input->items, &feed->value, message);
    case RK_VALUE_SEQUENCE:
    case RK_VALUE_OPTIONAL_SEQUENCE:
        return wrap_sequence(request, index, feed, message);
    case RK_VALUE_INT4:
    case RK_VALUE_UINT4:
        return wrap_packed(input, feed, message);
    default:
        return input->count ? wrap(input->items, input->kind, &feed->value, message) : RK_OK;
    }
}

rk_status rk_ort_feed_make(const rk_request *request, size_t index, rk_ort_feed *feed, rk_message *message) {
    *feed = (rk_ort_feed){0};
    rk_status status = make_feed(request, index, feed, message);
    if (status != RK_OK)
        rk_ort_feed_release(feed);
    return status;
}

void rk_ort_feed_release(const rk_ort_feed *feed) {
    if (!feed->is_shared)
        rk_ort->ReleaseValue(feed->value);
    free(feed->packed);
}

/* The host knows from the specification which results of these are sequences or coded. */
static bool is_standard_call(const rk_request *request) {
    return strncmp(request->op, "onnx::", strlen("onnx::")) == 0;
}

/* Leaves the dtype unset where there is nothing to hand over. */
static rk_status read_layout(const rk_request *request, const OrtTensorTypeAndShapeInfo *info,
                             rk_tensor *tensor, rk_value_kind *kind, rk_message *message) {
    ONNXTensorElementDataType type;
    size_t rank;
    RK_TRY(rk_ort_status(rk_ort->GetTensorElementType(info, &type), message));
    RK_TRY(rk_ort_status(rk_ort->GetDimensionsCount(info, &rank), message));
    rk_dtype dtype = (rk_dtype)type;
    if (!rk_dtype_in(dtype, RK_ALL_DTYPES)) {
        *kind = rk_value_kind_numbered(type);
        dtype = is_standard_call(request) && rk_ort_passes_values(request) ? rk_value_forms[*kind].storage
                                                                           : RK_NO_DTYPE;
    }
    if (rank > RK_MAX_RANK || dtype == RK_NO_DTYPE)
        return RK_OK;
    rk_shape shape = {.rank = (int)rank};
    RK_TRY(rk_ort_result_check(request, dtype, message));
    RK_TRY(rk_ort_status(rk_ort->GetDimensions(info, shape.dims, rank), message));
    if (rk_shape_count(&shape) >= 0)
        *tensor = rk_tensor_dense(dtype, shape, NULL);
    return RK_OK;
}

static rk_status hand_over_tensor(const rk_request *request, OrtValue *value, rk_reply *reply) {
    rk_tensor tensor = {.dtype = RK_NO_DTYPE};
    rk_value_kind kind = RK_VALUE_DENSE;
    OrtTensorTypeAndShapeInfo *info;
    RK_TRY(rk_ort_status(rk_ort->GetTensorTypeAndShape(value, &info), &reply->message));
    rk_status status = read_layout(request, info, &tensor, &kind, &reply->message);
    rk_ort->ReleaseTensorTypeAndShapeInfo(info);
    RK_TRY(status);
    if (tensor.dtype == RK_NO_DTYPE) {
        reply->output(reply, NULL);
        return RK_OK;
    }
    RK_TRY(rk_ort_status(rk_ort->GetTensorMutableData(value, &tensor.data), &reply->message));
    void *codes = NULL;
    if (rk_value_kind_in(kind, RK_4_BIT_VALUES)) {
        size_t count = (size_t)rk_shape_count(&tensor.shape);
        if (!(codes = malloc(count + 1)))
            return RK_FAIL(&reply->message, RK_OVER_BUDGET, "the results do not fit in the memory cap");
        rk_onnx_unpack_nibbles(kind, tensor.data, count, codes);
        tensor.data = codes;
    }
    DLTensor result = rk_dlpack_from(&tensor);
    reply->output(reply, &result);
    free(codes);
    return RK_OK;
}

static rk_status hand_over_sequence(const rk_request *request, OrtValue *sequence, rk_reply *reply) {
    size_t count;
    RK_TRY(rk_ort_status(rk_ort->GetValueCount(sequence, &count), &reply->message));
    if (count > RK_ORT_MAX_OUTPUTS) {
        reply->output(reply, NULL);
        return RK_OK;
    }
    for (size_t i = 0; i < count; i++) {
        OrtValue *item;
        RK_TRY(rk_ort_status(rk_ort->GetValue(sequence, (int)i, allocator, &item), &reply->message));
        rk_status status = rk_ort_hand_over(request, item, reply);
        rk_ort->ReleaseValue(item);
        RK_TRY(status);
    }
    return RK_OK;
}

rk_status rk_ort_hand_over(const rk_request *request, OrtValue *value, rk_reply *reply) {
    int has_value = 0;
    ONNXType type = ONNX_TYPE_UNKNOWN;
    if (value)
        RK_TRY(rk_ort_status(rk_ort->HasValue(value, &has_value), &reply->message));
    int is_tensor = 0;
    if (has_value)
        RK_TRY(rk_ort_status(rk_ort->IsTensor(value, &is_tensor), &reply->message));
    if (is_tensor)
        return hand_over_tensor(request, value, reply);
    if (has_value && is_standard_call(request) && !rk_ort_passes_values(request))
        RK_TRY(rk_ort_status(rk_ort->GetValueType(value, &type), &reply->message));
    if (type == ONNX_TYPE_SEQUENCE)
        return hand_over_sequence(request, value, reply);
    reply->output(reply, NULL);
    return RK_OK;
}
