/* Checks and readers for a kernel's inputs and attributes. */
#include "kernels/core/kernel.h"

#include <rankle/value.h>

/* The place of `word` among the space-separated `words`, or -1. */
static int place_of(const char *word, const char *words) {
    size_t wanted = strlen(word);
    for (int place = 0; *words; place++) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(word, words, length) == 0)
            return place;
        words += length + (words[length] == ' ');
    }
    return -1;
}

const rk_tensor *rk_input_at(const rk_call *call, size_t index) {
    return index < call->input_count && call->inputs[index].dtype != RK_NO_DTYPE ? &call->inputs[index]
                                                                                 : NULL;
}

static bool is_well_formed(const rk_tensor *tensor) {
    return rk_dtype_size(tensor->dtype) && tensor->shape.rank >= 0 && tensor->shape.rank <= RK_MAX_RANK &&
           rk_shape_count(&tensor->shape) >= 0;
}

rk_status rk_expect(rk_call *call, size_t least, size_t most, const char *attrs) {
    RK_REQUIRE(call, call->input_count >= least && call->input_count <= most,
               "there are %zu inputs; the operator takes %zu to %zu", call->input_count, least, most);
    for (size_t i = 0; i < call->input_count; i++) {
        const rk_tensor *input = rk_input_at(call, i);
        RK_REQUIRE(call, input || i >= least, "input %zu is omitted, but is required", i);
        RK_REQUIRE(call, !input || is_well_formed(input), "input %zu has no valid dtype and shape", i);
    }
    for (size_t i = 0; i < call->attr_count; i++)
        RK_REQUIRE(call, place_of(call->attrs[i].name, attrs) >= 0, "attribute %s is not one of: %s",
                   call->attrs[i].name, attrs);
    return RK_OK;
}

rk_status rk_expect_dtype(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed) {
    if (!tensor || rk_dtype_in(tensor->dtype, allowed))
        return RK_OK;
    if (rk_dtype_in(tensor->dtype, RK_COMPLEX))
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s is complex; the kernels are real", role);
    char names[160] = "", *end = names;
    for (int dtype = 0; dtype < RK_DTYPE_END; dtype++)
        if (rk_dtype_in((rk_dtype)dtype, allowed))
            end = stpcpy(stpcpy(end, " "), rk_dtype_name((rk_dtype)dtype));
    return RK_FAIL(&call->message, RK_INVALID, "%s is %s; it must be one of:%s", role,
                   rk_dtype_name(tensor->dtype), names);
}

rk_status rk_expect_rank(rk_call *call, const rk_tensor *tensor, const char *role, int least, int most) {
    RK_REQUIRE(call, !tensor || (tensor->shape.rank >= least && tensor->shape.rank <= most),
               "%s has rank %d; it must be %d to %d", role, tensor->shape.rank, least, most);
    return RK_OK;
}

rk_status rk_expect_shape(rk_call *call, const rk_tensor *tensor, const char *role, rk_shape shape) {
    RK_REQUIRE(call, !tensor || rk_shape_equal(&tensor->shape, &shape), "%s has shape %s; it must be %s",
               role, rk_shape_format(&tensor->shape).text, rk_shape_format(&shape).text);
    return RK_OK;
}

rk_status rk_expect_broadcast(rk_call *call, const rk_tensor *tensor, const char *role,
                              const rk_shape *shape) {
    rk_shape joined;
    RK_REQUIRE(call,
               !tensor ||
                   (rk_shape_broadcast(shape, &tensor->shape, &joined) && rk_shape_equal(&joined, shape)),
               "%s has shape %s; it must broadcast to %s", role, rk_shape_format(&tensor->shape).text,
               rk_shape_format(shape).text);
    return RK_OK;
}

rk_status rk_resolve_axis(rk_call *call, int64_t axis, int rank, int *resolved) {
    RK_REQUIRE(call, axis >= -rank && axis < rank, "axis %" PRId64 " is outside [%d, %d)", axis, -rank, rank);
    *resolved = (int)(axis < 0 ? axis + rank : axis);
    return RK_OK;
}

rk_status rk_join_shape(rk_call *call, const rk_tensor *tensor, rk_shape *shape) {
    RK_REQUIRE(call, rk_shape_broadcast(shape, &tensor->shape, shape), "shapes %s and %s do not broadcast",
               rk_shape_format(shape).text, rk_shape_format(&tensor->shape).text);
    return RK_OK;
}

static rk_status set_count(rk_call *call, const char *role, uint64_t count, rk_ints *values) {
    if (count > 2 * RK_MAX_RANK)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s has %" PRIu64 " items; the limit is %d", role,
                       count, 2 * RK_MAX_RANK);
    values->count = (int)count;
    return RK_OK;
}

rk_status rk_read_ints(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed,
                       rk_ints *values) {
    if (!tensor)
        return RK_OK;
    RK_TRY(rk_expect_dtype(call, tensor, role, allowed));
    RK_TRY(rk_expect_rank(call, tensor, role, 1, 1));
    RK_TRY(set_count(call, role, (uint64_t)tensor->shape.dims[0], values));
    for (int i = 0; i < values->count; i++)
        values->items[i] = rk_get(tensor, i * tensor->strides[0]).sint;
    return RK_OK;
}

static const rk_attr *find(const rk_call *call, const char *name) {
    return rk_attr_find(call->attrs, call->attr_count, name);
}

bool rk_has_attr(const rk_call *call, const char *name) {
    return find(call, name) != NULL;
}

static bool is_single(const rk_attr *attr, rk_attr_kind kind) {
    return attr->kind == kind && !attr->is_list;
}

rk_status rk_attr_int(rk_call *call, const char *name, int64_t *value) {
    const rk_attr *attr = find(call, name);
    if (!attr)
        return RK_OK;
    RK_REQUIRE(call, is_single(attr, RK_ATTR_INT) || is_single(attr, RK_ATTR_BOOL), "%s must be an integer",
               name);
    *value = attr->ints[0];
    return RK_OK;
}

rk_status rk_attr_flag(rk_call *call, const char *name, bool *value) {
    int64_t number = *value;
    RK_TRY(rk_attr_int(call, name, &number));
    RK_REQUIRE(call, number == 0 || number == 1, "%s is %" PRId64 "; it must be 0 or 1", name, number);
    *value = number;
    return RK_OK;
}

rk_status rk_attr_real(rk_call *call, const char *name, double *value) {
    const rk_attr *attr = find(call, name);
    if (!attr)
        return RK_OK;
    RK_REQUIRE(call, is_single(attr, RK_ATTR_FLOAT) || is_single(attr, RK_ATTR_INT), "%s must be a number",
               name);
    *value = attr->kind == RK_ATTR_FLOAT ? attr->floats[0] : (double)attr->ints[0];
    return RK_OK;
}

rk_status rk_attr_ints(rk_call *call, const char *name, rk_ints *value) {
    const rk_attr *attr = find(call, name);
    if (!attr)
        return RK_OK;
    RK_REQUIRE(call, attr->is_list && (attr->kind == RK_ATTR_INT || attr->count == 0),
               "%s must be a list of integers", name);
    RK_TRY(set_count(call, name, attr->count, value));
    for (int i = 0; i < value->count; i++)
        value->items[i] = attr->ints[i];
    return RK_OK;
}

rk_status rk_attr_dtype(rk_call *call, const char *name, rk_dtype *value) {
    const rk_attr *attr = find(call, name);
    int64_t number = *value;
    if (!attr)
        return RK_OK;
    if (is_single(attr, RK_ATTR_STRING) && rk_value_kind_parse(attr->strings[0]))
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s is %s, which is no bool, integer or real dtype",
                       name, attr->strings[0]);
    if (is_single(attr, RK_ATTR_STRING))
        number = rk_dtype_parse(attr->strings[0]);
    else
        RK_TRY(rk_attr_int(call, name, &number));
    RK_REQUIRE(call, number > 0, "%s names no dtype", name);
    if (number >= RK_DTYPE_END || !rk_dtype_in((rk_dtype)number, RK_REALS))
        return RK_FAIL(&call->message, RK_UNSUPPORTED,
                       "%s is %" PRId64 ", which is no bool, integer or real dtype", name, number);
    *value = (rk_dtype)number;
    return RK_OK;
}

rk_status rk_attr_tensor(rk_call *call, const char *name, const rk_tensor **value) {
    const rk_attr *attr = find(call, name);
    if (!attr)
        return RK_OK;
    RK_REQUIRE(call, is_single(attr, RK_ATTR_TENSOR) && is_well_formed(attr->tensor), "%s must be a tensor",
               name);
    *value = attr->tensor;
    return RK_OK;
}

rk_status rk_attr_word(rk_call *call, const char *name, const char *words, int *value) {
    const rk_attr *attr = find(call, name);
    if (!attr)
        return RK_OK;
    RK_REQUIRE(call, is_single(attr, RK_ATTR_STRING), "%s must be a string", name);
    *value = place_of(attr->strings[0], words);
    RK_REQUIRE(call, *value >= 0, "%s is \"%s\"; it must be one of: %s", name, attr->strings[0], words);
    return RK_OK;
}
