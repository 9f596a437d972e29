#include "call.h"

#include <string.h>

#define REFUSE(...) RK_FAIL(message, RK_UNSUPPORTED, __VA_ARGS__)

const char *const *rk_torch_enum_names(rk_torch_type type) {
    /* Saved models hold these numbers, so they do not change. */
    static const char *const layouts[] = {"strided",    "sparse_coo", "sparse_csr", "_mkldnn",
                                          "sparse_csc", "sparse_bsr", "sparse_bsc", NULL};
    static const char *const formats[] = {"contiguous_format", "preserve_format", "channels_last",
                                          "channels_last_3d", NULL};
    return type == RK_TORCH_LAYOUT ? layouts : formats;
}

bool rk_torch_is_settable(const rk_torch_parameter *parameter) {
    if (parameter->type == RK_TORCH_BOOL)
        return strcmp(parameter->name, "pin_memory") != 0;
    bool is_named = parameter->type >= RK_TORCH_DTYPE || parameter->type == RK_TORCH_STRING;
    return parameter->type != RK_TORCH_OTHER && !(is_named && parameter->is_list);
}

bool rk_torch_is_plain(const rk_operand *operand) {
    const DLTensor *tensor = &operand->tensor;
    int64_t stride = 1;
    bool empty = false;
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
        if (tensor->strides[axis] != stride)
            return false;
        empty |= tensor->shape[axis] == 0;
        /* As rk_tensor_dense lays out an empty tensor. */
        if (tensor->shape[axis] > 1 && __builtin_mul_overflow(stride, tensor->shape[axis], &stride))
            stride = 0;
    }
    return tensor->byte_offset == 0 &&
           operand->bytes == (empty ? 0 : (size_t)stride * (tensor->dtype.bits / 8));
}

static int64_t element_at(const rk_tensor *tensor, int64_t row, int64_t column) {
    int64_t at = row * tensor->strides[0] + (tensor->shape.rank > 1 ? column * tensor->strides[1] : 0);
    return rk_load(tensor->dtype, tensor->data, at).sint;
}

bool rk_torch_is_coalesced(const rk_operand *parts) {
    rk_tensor indices = rk_dlpack_to(&parts[0].tensor), shape = rk_dlpack_to(&parts[2].tensor);
    for (int64_t entry = 0; entry < indices.shape.dims[0]; entry++) {
        bool rises = entry == 0;
        for (int64_t axis = 0; axis < indices.shape.dims[1]; axis++) {
            int64_t index = element_at(&indices, entry, axis);
            if (index < 0 || index >= element_at(&shape, axis, 0) ||
                (!rises && index < element_at(&indices, entry - 1, axis)))
                return false;
            rises = rises || index > element_at(&indices, entry - 1, axis);
        }
        if (!rises)
            return false;
    }
    return true;
}

bool rk_torch_is_dense(const rk_torch_operator *op, const rk_torch_value *values) {
    for (size_t i = 0; i < op->parameter_count; i++)
        if (values[i].input && values[i].input->kind != RK_VALUE_DENSE)
            return false;
    return true;
}

rk_value_kinds rk_torch_kinds_taken(const rk_torch_operator *op) {
    return op->is_composite && !op->loaded ? RK_VALUES(DENSE) | RK_SPARSE_VALUES | RK_VALUES(QUANTISED)
                                           : op->kinds | RK_VALUES(DENSE);
}

static rk_status check_dtype(rk_dtype dtype, rk_message *message) {
    if (rk_dtype_in(dtype, rk_torch_dtypes()))
        return RK_OK;
    return REFUSE("PyTorch %s has no %s", rk_torch_version(), rk_dtype_name(dtype));
}

static rk_status check_operand(const rk_torch_parameter *parameter, const DLTensor *tensor,
                               rk_message *message) {
    if (!tensor->dtype.bits)
        return parameter->optional_items ? RK_OK : REFUSE("'%s' cannot hold None", parameter->name);
    for (int axis = 0; axis < tensor->ndim; axis++)
        if (tensor->strides[axis] < 0)
            return REFUSE("'%s' has a negative stride, which PyTorch lacks", parameter->name);
    return check_dtype(rk_dlpack_dtype(tensor), message);
}

static rk_status bind_input(const rk_torch_parameter *parameter, const rk_argument *input,
                            rk_torch_value *value, rk_message *message) {
    if (!input->is_list && !input->count)
        return RK_OK;
    if (rk_argument_is_list(input) != parameter->is_list)
        return REFUSE("'%s' must be a %s", parameter->name, parameter->type_name);
    for (size_t i = 0; i < input->count; i++)
        RK_TRY(check_operand(parameter, &input->items[i].tensor, message));
    for (size_t i = 0; input->kind == RK_VALUE_QUANTISED && i < rk_argument_length(input); i++)
        if (!rk_dtype_in(rk_dlpack_dtype(&rk_argument_value(input, i)->tensor),
                         RK_ONLY(RK_UINT8) | RK_ONLY(RK_INT8) | RK_ONLY(RK_INT32)))
            return REFUSE("'%s': quantised: integers must be uint8, int8 or int32", parameter->name);
    value->input = input;
    return RK_OK;
}

static bool attr_fits(const rk_torch_parameter *parameter, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_NONE)
        return parameter->optional;
    if (!rk_torch_is_settable(parameter) ||
        (attr->is_list ? !parameter->is_list : parameter->is_list && !parameter->length))
        return false;
    bool whole = attr->count == 0 || attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL;
    if (parameter->type == RK_TORCH_INT || parameter->type == RK_TORCH_BOOL)
        return whole;
    if (parameter->type == RK_TORCH_FLOAT || parameter->type == RK_TORCH_SCALAR)
        return whole || attr->kind == RK_ATTR_FLOAT;
    /* torch.ops takes any integer for an enumeration. */
    return attr->kind == RK_ATTR_STRING || (attr->kind == RK_ATTR_INT && parameter->type >= RK_TORCH_DTYPE);
}

static rk_status bind_attr(const rk_torch_parameter *parameter, const rk_attr *attr, rk_torch_value *value,
                           rk_message *message) {
    if (!attr_fits(parameter, attr))
        return REFUSE("'%s', of type %s, cannot take that value", parameter->name, parameter->type_name);
    value->attr = attr;
    if (attr->kind == RK_ATTR_NONE || parameter->type < RK_TORCH_DTYPE)
        return RK_OK;
    if (attr->kind == RK_ATTR_INT) {
        value->number = attr->ints[0];
        return RK_OK;
    }
    const char *name = attr->strings[0];
    if (parameter->type == RK_TORCH_DTYPE) {
        rk_dtype dtype = rk_dtype_parse(name);
        value->number = dtype;
        if (dtype != RK_NO_DTYPE)
            return check_dtype(dtype, message);
        value->kind = rk_value_kind_parse(name);
        if (rk_value_kind_in(value->kind, RK_TORCH_QUANTISED_DTYPES))
            return RK_OK;
    } else {
        const char *const *names = rk_torch_enum_names(parameter->type);
        for (value->number = 0; names[value->number]; value->number++)
            if (strcmp(names[value->number], name) == 0)
                return RK_OK;
    }
    return REFUSE("'%s' is no %s", name, parameter->type_name);
}

static rk_status check_attr_names(const rk_torch_binding *binding, const rk_request *request,
                                  rk_message *message) {
    for (const rk_attr *attr = request->attrs; attr < request->attrs + request->attr_count; attr++) {
        bool bound = false;
        for (size_t i = 0; i < binding->op->parameter_count; i++)
            bound |= binding->values[i].attr == attr;
        if (!bound)
            return REFUSE("%s has no attribute '%s'", binding->op->name, attr->name);
    }
    return RK_OK;
}

rk_status rk_torch_bind(rk_torch_binding *binding, const rk_request *request, rk_message *message) {
    const rk_torch_operator *op = binding->op;
    size_t inputs = 0;
    for (size_t i = 0; i < op->parameter_count; i++) {
        const rk_torch_parameter *parameter = &op->parameters[i];
        rk_torch_value *value = &binding->values[i];
        *value = (rk_torch_value){0};
        if (parameter->type != RK_TORCH_TENSOR) {
            const rk_attr *attr = rk_attr_find(request->attrs, request->attr_count, parameter->name);
            RK_TRY(attr ? bind_attr(parameter, attr, value, message) : RK_OK);
        } else if (inputs < request->input_count) {
            const rk_argument *input = &request->inputs[inputs++];
            if (input->kind && !rk_value_kind_in(input->kind, rk_torch_kinds_taken(op)))
                return REFUSE("%s has no kernel for a value of the kind \"%s\"", op->name,
                              rk_value_forms[input->kind].name);
            RK_TRY(bind_input(parameter, input, value, message));
        }
        if (!value->input && !value->attr && !parameter->has_default && !parameter->optional)
            return REFUSE("%s needs '%s'", op->name, parameter->name);
    }
    if (inputs < request->input_count)
        return REFUSE("%s takes %zu inputs, not %zu", op->name, inputs, request->input_count);
    return check_attr_names(binding, request, message);
}
