#include "python.h"

#include "schemas.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define NUMPY_DTYPES (RK_REALS & ~RK_ONLY(RK_BFLOAT16))

static bool lacks[RK_ORT_ABILITY_END];

void rk_ort_python_prepare(const char *folder) {
    static const char *const names[RK_ORT_ABILITY_END] = {"onnx", "ml-dtypes", "typed-feeds",
                                                          "optional-sequences"};
    for (size_t i = 0; i < RK_ORT_ABILITY_END; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/lacks-%s", folder, names[i]);
        lacks[i] = access(path, F_OK) == 0;
    }
}

bool rk_ort_python_has(rk_ort_ability ability) {
    return !lacks[ability];
}

static uint32_t types_in_attrs(const char *op, int64_t opset, const rk_attr *attrs, size_t count) {
    const rk_schema *schema = count ? rk_ort_schema_find(op, opset) : NULL;
    uint32_t types = 0;
    for (const rk_attr *attr = attrs; attr < attrs + count; attr++)
        types |= 1U << (attr->kind == RK_ATTR_TENSOR ? (int32_t)attr->tensor->dtype
                                                     : rk_ort_attr_type(schema, attr));
    return types & ~1U;
}

uint32_t rk_ort_types_in(const rk_request *request) {
    uint32_t types = types_in_attrs(request->op, request->opset, request->attrs, request->attr_count);
    for (size_t i = 0; request->graph && i < request->graph->node_count; i++) {
        const rk_node *node = &request->graph->nodes[i];
        types |= types_in_attrs(node->op, node->opset, node->attrs, node->attr_count);
    }
    for (size_t i = 0; i < request->input_count; i++)
        types |= request->inputs[i].count ? 1U << rk_ort_input_type(request, i) : 0;
    return types;
}

/* Python can make no OrtValue of strings or of a container. */
bool rk_ort_passes_values(const rk_request *request) {
    for (const rk_argument *input = request->inputs; input < request->inputs + request->input_count; input++)
        if (rk_ort_is_container(input) || (input->kind == RK_VALUE_STRINGS && rk_ort_is_fed(input)))
            return false;
    return !lacks[RK_ORT_ML_DTYPES] && rk_ort_types_in(request) >> RK_BFLOAT16;
}

static rk_status cannot_pass(int32_t type, rk_message *message) {
    rk_value_kind kind = rk_value_kind_numbered(type);
    return RK_FAIL(message, RK_UNSUPPORTED, "%s cannot pass between NumPy and ONNX Runtime in this call",
                   kind ? rk_value_dtype_name(kind) : rk_dtype_name((rk_dtype)type));
}

rk_status rk_ort_result_check(const rk_request *request, rk_dtype dtype, rk_message *message) {
    return rk_dtype_in(dtype, NUMPY_DTYPES) || (dtype == RK_BFLOAT16 && rk_ort_passes_values(request))
               ? RK_OK
               : cannot_pass((int32_t)dtype, message);
}

/* NumPy refuses even an empty array if the product of its other dimensions overflows. */
static rk_status check_shape(const int64_t *dims, int rank, size_t element_size, rk_message *message) {
    int64_t bytes = (int64_t)element_size;
    for (int axis = 0; axis < rank; axis++)
        if (dims[axis] && __builtin_mul_overflow(bytes, dims[axis], &bytes))
            return RK_FAIL(message, RK_UNSUPPORTED, "NumPy cannot make an array with dimensions this large");
    return RK_OK;
}

static rk_status check_attrs(const rk_attr *attrs, size_t count, rk_message *message) {
    for (size_t i = 0; i < count; i++) {
        if (attrs[i].kind != RK_ATTR_TENSOR)
            continue;
        const rk_tensor *tensor = attrs[i].tensor;
        if (!rk_dtype_in(tensor->dtype, lacks[RK_ORT_ML_DTYPES] ? NUMPY_DTYPES : RK_REALS))
            return cannot_pass((int32_t)tensor->dtype, message);
        RK_TRY(check_shape(tensor->shape.dims, tensor->shape.rank, rk_dtype_size(tensor->dtype), message));
    }
    return RK_OK;
}

static int64_t count_of(const rk_operand *operand) {
    rk_tensor tensor = rk_dlpack_to(&operand->tensor);
    return rk_shape_count(&tensor.shape);
}

bool rk_ort_is_text(const rk_operand *strings) {
    for (int64_t i = 0, count = count_of(strings); i < count; i++)
        if (!rk_is_utf8(rk_operand_string(strings, i)))
            return false;
    return true;
}

/* The library takes an array of bytes as C strings. */
static rk_status check_fed_strings(const rk_operand *strings, rk_message *message) {
    if (strings[1].bytes && memchr(strings[1].tensor.data, '\0', strings[1].bytes) &&
        !rk_ort_is_text(strings))
        return RK_FAIL(message, RK_UNSUPPORTED,
                       "Python cannot feed a tensor that has both a NUL and bytes that are not UTF-8");
    return RK_OK;
}

static rk_status check_container(const rk_argument *input, rk_message *message) {
    if (input->kind == RK_VALUE_OPTIONAL_SEQUENCE && lacks[RK_ORT_OPTIONAL_SEQUENCES])
        return RK_FAIL(message, RK_UNSUPPORTED, "this release's Python cannot feed an optional sequence");
    for (const rk_operand *item = input->items; item < input->items + input->count; item++) {
        rk_dtype dtype = rk_dlpack_dtype(&item->tensor);
        if (!rk_dtype_in(dtype, NUMPY_DTYPES))
            return cannot_pass((int32_t)dtype, message);
        if (dtype != rk_dlpack_dtype(&input->items->tensor))
            return RK_FAIL(message, RK_UNSUPPORTED, "the tensors of a sequence must have one dtype");
        RK_TRY(check_shape(item->tensor.shape, item->tensor.ndim, item->tensor.dtype.bits / 8, message));
    }
    return RK_OK;
}

static rk_status check_input(const rk_request *request, size_t index, rk_message *message) {
    const rk_argument *input = &request->inputs[index];
    if (rk_ort_is_container(input))
        return check_container(input, message);
    if (input->kind && !rk_onnx_has_kind(input->kind))
        return RK_FAIL(message, RK_UNSUPPORTED, "input %zu is of the kind \"%s\", which a model cannot take",
                       index, rk_value_forms[input->kind].name);
    if (input->is_list && rk_argument_is_list(input))
        return RK_FAIL(message, RK_UNSUPPORTED, "input %zu is a list; ONNX's variadic inputs are flat",
                       index);
    if (!input->count)
        return RK_OK;
    const DLTensor *tensor = &input->items->tensor;
    bool is_fed = !input->items->constant;
    if (input->kind == RK_VALUE_STRINGS) {
        RK_TRY(check_shape(tensor->shape, tensor->ndim, sizeof(void *), message));
        return is_fed ? check_fed_strings(input->items, message) : RK_OK;
    }
    int32_t type = rk_onnx_element_type(input->kind, rk_dlpack_dtype(tensor));
    bool passes = !rk_ort_numpy_lacks(type) ? rk_dtype_in((rk_dtype)type, NUMPY_DTYPES)
                  : is_fed                  ? !lacks[RK_ORT_TYPED_FEEDS] && rk_ort_passes_values(request)
                                            : !lacks[RK_ORT_ML_DTYPES];
    return passes ? check_shape(tensor->shape, tensor->ndim, tensor->dtype.bits / 8, message)
                  : cannot_pass(type, message);
}

rk_status rk_ort_request_check(const rk_request *request, rk_message *message) {
    if ((!request->graph && request->input_count > RK_MAX_INPUTS) || request->outputs > RK_ORT_MAX_OUTPUTS)
        return RK_FAIL(message, RK_UNSUPPORTED, "too many inputs or outputs");
    for (size_t i = 0; i < request->input_count; i++)
        RK_TRY(check_input(request, i, message));
    for (size_t i = 0; request->graph && i < request->graph->node_count; i++)
        RK_TRY(check_attrs(request->graph->nodes[i].attrs, request->graph->nodes[i].attr_count, message));
    return check_attrs(request->attrs, request->attr_count, message);
}
