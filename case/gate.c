/* Whether a case is within the limits, and safe to call. */
#include "case/case.h"

#include "kernels/core/walk.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ATTR_ITEMS = 1 << 20, LONGEST_NAME = 200 };

static bool is_name(const char *text) {
    size_t length = 0;
    while (text && text[length] > ' ' && text[length] < 0x7F)
        length++;
    return length > 0 && length <= LONGEST_NAME && !text[length];
}

/* JSON and Python source can hold nothing else. */
static bool is_utf8(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t point = *at++;
        int more = point < 0x80 ? 0 : __builtin_clz(~(point << 24)) - 1;
        if (point < 0x80)
            continue;
        if (more < 1 || more > 3)
            return false;
        point &= 0x3FU >> more;
        for (int i = 0; i < more; i++, at++) {
            if ((*at & 0xC0) != 0x80)
                return false;
            point = point << 6 | (*at & 0x3FU);
        }
        if (point < (uint32_t[]){0, 0x80, 0x800, 0x10000}[more] || point > 0x10FFFF || (point >> 11) == 0x1B)
            return false;
    }
    return true;
}

/* Each stride must step past all that the smaller strides reach. */
static bool strides_overlap(const rk_array *array) {
    for (int axis = 0; axis < array->shape.rank; axis++) {
        int64_t reach = 0, stride = array->strides[axis];
        for (int other = 0; other < array->shape.rank; other++)
            if (other != axis && array->strides[other] <= stride)
                reach += (array->shape.dims[other] - 1) * array->strides[other];
        if (stride > 0 && array->shape.dims[axis] > 1 && reach >= stride)
            return true;
    }
    return false;
}

static bool shared_values_agree(const rk_array *array) {
    rk_tensor all = rk_array_view(array), first = all;
    bool shares = false;
    for (int axis = 0; axis < all.shape.rank; axis++)
        if (array->strides[axis] == 0) {
            first.strides[axis] = 0;
            shares = true;
        }
    int64_t size = (int64_t)rk_dtype_size(array->dtype);
    if (shares && !array->is_fill)
        RK_WALK (walk, &all.shape, &all, &first)
            if (memcmp((char *)all.data + walk.at[0] * size, (char *)all.data + walk.at[1] * size,
                       (size_t)size) != 0)
                return false;
    return true;
}

static rk_status check_array(const rk_array *array, size_t *bytes_left, rk_message *message) {
    if (array->dtype == RK_NO_DTYPE)
        return RK_OK;
    size_t size = rk_dtype_size(array->dtype);
    if (!size || array->shape.rank < 0 || array->shape.rank > RK_MAX_RANK)
        return RK_FAIL(message, RK_INVALID, "its dtype is unknown, or its rank is above %d", RK_MAX_RANK);
    int64_t count = rk_array_count(array),
            span = array->has_strides || array->offset ? rk_array_span(array) : count;
    if (count < 0)
        return RK_FAIL(message, RK_INVALID, "shape %s is negative or overflows",
                       rk_shape_format(&array->shape).text);
    if (span < 0)
        return RK_FAIL(message, RK_INVALID, "its strides or offset are negative or overflow");
    size_t elements = (size_t)(span > count ? span : count);
    if (elements > *bytes_left / size)
        return RK_FAIL(message, RK_INVALID, "shape %s takes the tensor data above the limit of 256 MiB",
                       rk_shape_format(&array->shape).text);
    *bytes_left -= elements * size;
    for (int64_t i = 0; array->dtype == RK_BOOL && i < (array->is_fill ? 1 : count); i++)
        if (((const uint8_t *)array->values)[i] > 1)
            return RK_FAIL(message, RK_INVALID, "a bool is neither 0 nor 1");
    if (array->has_strides && count && strides_overlap(array))
        return RK_FAIL(message, RK_INVALID,
                       "its strides interleave or overlap; only a stride of 0 may share memory");
    if (array->has_strides && count && !shared_values_agree(array))
        return RK_FAIL(message, RK_INVALID, "its values differ along a stride of 0");
    return RK_OK;
}

static rk_status check_attr(const rk_attr *attr, size_t *bytes_left, rk_message *message) {
    bool listable = attr->kind != RK_ATTR_NONE && attr->kind != RK_ATTR_TENSOR;
    if ((unsigned)attr->kind > RK_ATTR_TENSOR ||
        (attr->is_list ? !listable : attr->count != (attr->kind != RK_ATTR_NONE)))
        return RK_FAIL(message, RK_INVALID, "its value does not match its kind");
    if (attr->count > MOST_ATTR_ITEMS)
        return RK_FAIL(message, RK_INVALID, "%zu items are above the limit of %d", attr->count,
                       MOST_ATTR_ITEMS);
    for (size_t i = 0; i < attr->count; i++) {
        if (attr->kind == RK_ATTR_STRING && !is_utf8(attr->strings[i]))
            return RK_FAIL(message, RK_INVALID, "it is not UTF-8");
        if (attr->kind == RK_ATTR_BOOL && (uint64_t)attr->ints[i] > 1)
            return RK_FAIL(message, RK_INVALID, "a bool is neither 0 nor 1");
    }
    if (attr->kind != RK_ATTR_TENSOR)
        return RK_OK;
    const rk_tensor *tensor = attr->tensor;
    return check_array(&(rk_array){.dtype = tensor->dtype, .shape = tensor->shape, .values = tensor->data},
                       bytes_left, message);
}

static rk_status check_counts(const rk_case *item, rk_message *message) {
    size_t tensors = 0;
    for (size_t i = 0; i < item->input_count; i++)
        tensors += item->inputs[i].count ? item->inputs[i].count : 1;
    const struct {
        const char *what;
        uint64_t count, limit;
    } counts[] = {
        {"inputs", tensors, RK_MAX_INPUTS},
        {"attributes", item->attr_count, RK_MAX_ATTRS},
        {"outputs", item->outputs, RK_MAX_OUTPUTS},
        {"expected tensors", item->expected.count, RK_MAX_OUTPUTS},
        {"threads", (uint64_t)item->options.threads, RK_MAX_THREADS},
        {"transformations", item->transformation_count, RK_MAX_TRANSFORMATIONS},
    };
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (counts[i].count > counts[i].limit)
            return RK_FAIL(message, RK_INVALID, "%" PRIu64 " %s are above the limit of %" PRIu64,
                           counts[i].count, counts[i].what, counts[i].limit);
    return RK_OK;
}

rk_status rk_case_check(const rk_case *item, rk_message *message) {
    if (!is_name(item->op) || item->opset < 0)
        return RK_FAIL(message, RK_INVALID,
                       "the operator's name is missing or no name, or its opset is negative");
    RK_TRY(check_counts(item, message));
    const rk_closeness *tolerance = &item->tolerance;
    if (!isfinite(tolerance->relative) || !isfinite(tolerance->absolute) || tolerance->relative < 0 ||
        tolerance->absolute < 0)
        return RK_FAIL(message, RK_INVALID, "tolerance: rtol and atol must be finite, and not negative");
    size_t bytes_left = RK_MAX_BYTES;
    rk_message why;
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        if (!input->is_list && input->count && (input->count > 1 || input->items->dtype == RK_NO_DTYPE))
            return RK_FAIL(message, RK_INVALID, "input %zu is neither one tensor nor a list", i);
        for (size_t k = 0; k < input->count; k++)
            if (check_array(&input->items[k], &bytes_left, &why) != RK_OK)
                return RK_FAIL(message, RK_INVALID, "input %zu: %s", i, why.text);
    }
    for (size_t i = 0; i < item->attr_count; i++) {
        const rk_attr *attr = &item->attrs[i];
        if (!is_name(attr->name) || rk_attr_find(item->attrs, i, attr->name))
            return RK_FAIL(message, RK_INVALID, "attribute %zu has no name of its own", i);
        if (check_attr(attr, &bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "attribute %s: %s", attr->name, why.text);
    }
    for (size_t i = 0; i < item->transformation_count; i++)
        if (!is_name(item->transformations[i].name))
            return RK_FAIL(message, RK_INVALID, "transformation %zu has no name", i);
    for (size_t i = 0; i < item->expected.count; i++)
        if (check_array(&item->expected.items[i], &bytes_left, &why) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "expected tensor %zu: %s", i, why.text);
    return RK_OK;
}
