#include "call.h"

#include <string.h>

#define REFUSE(...) RK_FAIL(message, RK_UNSUPPORTED, __VA_ARGS__)

/* TensorFlow multiplies dimensions in order, and aborts on an overflow even when a later one is 0. */
static bool is_countable(const int64_t *dims, size_t rank, int64_t least) {
    int64_t product = 1;
    for (size_t axis = 0; axis < rank; axis++)
        if (dims[axis] < least || (dims[axis] > 0 && __builtin_mul_overflow(product, dims[axis], &product)))
            return false;
    return true;
}

static rk_status match_input(const rk_request *request, const rk_tf_operator *entry, size_t index,
                             rk_message *message) {
    const rk_schema *schema = &entry->schema;
    int fixed_type = entry->definition->inputs[index]->type;
    const rk_input_schema *input = &schema->inputs[index];
    const rk_argument *argument = &request->inputs[index];
    bool is_list = input->flags & RK_LIST;
    size_t length = rk_argument_length(argument);
    if (argument->kind && !rk_tf_type_at(argument, 0))
        return REFUSE("input %s is of the kind \"%s\", which TensorFlow's operators lack", input->name,
                      rk_value_forms[argument->kind].name);
    if (rk_argument_is_list(argument) != is_list || (!is_list && length != 1))
        return REFUSE("input %s must be %s", input->name, is_list ? "a list" : "a tensor");
    for (size_t i = 0; i < length; i++) {
        const DLTensor *tensor = &rk_argument_value(argument, i)->tensor;
        if (!tensor->dtype.bits)
            return REFUSE("input %s cannot hold None", input->name);
        /* Python checks this before it builds the kernel, and the C API only after. */
        if (fixed_type && fixed_type != rk_tf_type_at(argument, i))
            return RK_FAIL(message, RK_INVALID, "input %s has the wrong dtype", input->name);
        if (argument->kind && !rk_value_kind_in(argument->kind, input->kinds))
            return REFUSE("%s has no CPU kernel for these types", schema->op);
        if (!is_countable(tensor->shape, (size_t)tensor->ndim, 0))
            return REFUSE("the dimensions of input %s overflow", input->name);
    }
    for (size_t other = 0; is_list && other < index; other++)
        if (schema->inputs[other].length_group == input->length_group &&
            rk_argument_length(&request->inputs[other]) != length)
            return REFUSE("inputs %s and %s must have one length", schema->inputs[other].name, input->name);
    return RK_OK;
}

static bool names_types(const rk_attr *attr) {
    for (size_t i = 0; i < attr->count; i++)
        if (!rk_tf_type_parse(attr->strings[i]))
            return false;
    return true;
}

static bool fits(const rk_attr *attr, const rk_attr_schema *schema) {
    if (attr->is_list != (schema->flags & RK_LIST || schema->type == RK_TYPE_SHAPE) ||
        attr->count > RK_TF_MAX_LIST)
        return false;
    if (attr->count == 0)
        return true;
    switch (schema->type) {
    case RK_TYPE_FLOAT:
        return attr->kind == RK_ATTR_FLOAT || attr->kind == RK_ATTR_INT;
    case RK_TYPE_STRING:
        return attr->kind == RK_ATTR_STRING;
    case RK_TYPE_DTYPE:
        return attr->kind == RK_ATTR_STRING && names_types(attr);
    case RK_TYPE_SHAPE:
        return attr->kind == RK_ATTR_INT && attr->count <= RK_MAX_RANK &&
               is_countable(attr->ints, attr->count, -1);
    default:
        return attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL;
    }
}

static rk_status match_attr(const rk_attr *attr, rk_tf_call *call, rk_message *message) {
    const rk_schema *schema = &call->entry->schema;
    size_t index = 0;
    while (index < schema->attr_count && strcmp(schema->attrs[index].name, attr->name) != 0)
        index++;
    if (index == schema->attr_count)
        return REFUSE("%s has no attribute %s, or infers it from the inputs", schema->op, attr->name);
    if (attr->kind == RK_ATTR_NONE)
        return RK_OK;
    if (!fits(attr, &schema->attrs[index]))
        return REFUSE("attribute %s cannot hold this value", attr->name);
    if (call->entry->counts >> index & 1 && (attr->ints[0] < 0 || attr->ints[0] > RK_TF_MAX_LIST))
        return REFUSE("attribute %s counts results, and must be from 0 to %d", attr->name, RK_TF_MAX_LIST);
    call->attrs[index] = attr;
    return RK_OK;
}

rk_status rk_tf_match(const rk_request *request, rk_tf_call *call, rk_message *message) {
    *call = (rk_tf_call){.entry = rk_tf_catalog_find(request->op)};
    if (!call->entry)
        return REFUSE("this TensorFlow has no operator %s", request->op);
    const rk_schema *schema = &call->entry->schema;
    if (schema->left_out)
        return REFUSE("%s is left out: it %s", schema->op, schema->left_out);
    if (request->input_count != schema->input_count)
        return REFUSE("%s takes %zu inputs, not %zu", schema->op, schema->input_count, request->input_count);
    for (size_t i = 0; i < request->input_count; i++)
        RK_TRY(match_input(request, call->entry, i, message));
    for (size_t i = 0; i < request->attr_count; i++)
        RK_TRY(match_attr(&request->attrs[i], call, message));
    for (size_t i = 0; i < schema->attr_count; i++)
        if (!call->attrs[i] && !(schema->attrs[i].flags & RK_OPTIONAL))
            return REFUSE("%s needs attribute %s", schema->op, schema->attrs[i].name);
    return RK_OK;
}

double rk_tf_real(const rk_attr *attr, size_t index) {
    return attr->kind == RK_ATTR_FLOAT ? attr->floats[index] : (double)attr->ints[index];
}
