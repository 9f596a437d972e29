/* Reading and editing a case in memory. */
#include "case/case.h"

#include <string.h>

rk_case rk_case_copy(rk_arena *arena, const rk_case *from) {
    rk_case copy = *from;
    copy.inputs = rk_arena_copy(arena, from->inputs, from->input_count * sizeof *from->inputs);
    for (size_t i = 0; i < copy.input_count; i++)
        copy.inputs[i].items =
            rk_arena_copy(arena, from->inputs[i].items, from->inputs[i].count * sizeof(rk_array));
    copy.attrs = rk_arena_copy(arena, from->attrs, from->attr_count * sizeof *from->attrs);
    copy.transformations = rk_arena_copy(arena, from->transformations,
                                         from->transformation_count * sizeof *from->transformations);
    return copy;
}

rk_array *rk_case_input(const rk_case *item, size_t index) {
    const rk_input *input = index < item->input_count ? &item->inputs[index] : NULL;
    return input && !input->is_list && input->count ? input->items : NULL;
}

size_t rk_case_arrays(const rk_case *item, rk_array **arrays) {
    size_t count = 0;
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count && count < RK_MAX_INPUTS; k++)
            if (item->inputs[i].items[k].dtype != RK_NO_DTYPE)
                arrays[count++] = &item->inputs[i].items[k];
    return count;
}

int64_t rk_case_elements(const rk_case *item) {
    int64_t total = 0;
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count; k++)
            total += rk_array_count(&item->inputs[i].items[k]);
    return total;
}

static void *with_one_more(rk_arena *arena, const void *items, size_t count, size_t size) {
    void *grown = rk_arena_take(arena, (count + 1) * size);
    return count ? memcpy(grown, items, count * size) : grown;
}

static rk_array *append(rk_arena *arena, rk_case *item, bool is_list, const rk_array *arrays, size_t count) {
    rk_array *items = rk_arena_copy(arena, arrays, count * sizeof *arrays);
    item->inputs = with_one_more(arena, item->inputs, item->input_count, sizeof *item->inputs);
    item->inputs[item->input_count++] = (rk_input){.is_list = is_list, .count = count, .items = items};
    return count ? items : NULL;
}

rk_array *rk_case_add_input(rk_arena *arena, rk_case *item, const rk_array *array) {
    return append(arena, item, false, array, array != NULL);
}

void rk_case_add_list(rk_arena *arena, rk_case *item, const rk_array *arrays, size_t count) {
    append(arena, item, true, arrays, count);
}

bool rk_case_omits(const rk_case *item, size_t output) {
    return item->omitted_outputs && output < item->outputs && output < RK_MAX_OUTPUTS &&
           item->omitted_outputs[output];
}

bool rk_case_omits_any(const rk_case *item) {
    for (size_t i = 0; item->omitted_outputs && i < item->outputs; i++)
        if (rk_case_omits(item, i))
            return true;
    return false;
}

void rk_case_omit(rk_arena *arena, rk_case *item, size_t output) {
    bool *omitted = RK_NEW(arena, bool, RK_MAX_OUTPUTS);
    for (size_t i = 0; i < RK_MAX_OUTPUTS; i++)
        omitted[i] = i == output || (item->omitted_outputs && item->omitted_outputs[i]);
    item->omitted_outputs = omitted;
}

const rk_attr *rk_case_attr(const rk_case *item, const char *name) {
    return rk_attr_find(item->attrs, item->attr_count, name);
}

static const rk_attr *single(const rk_case *item, const char *name, rk_attr_kind kind, rk_attr_kind other) {
    const rk_attr *attr = rk_case_attr(item, name);
    return attr && !attr->is_list && (attr->kind == kind || attr->kind == other) ? attr : NULL;
}

int64_t rk_case_int(const rk_case *item, const char *name, int64_t preset) {
    const rk_attr *attr = single(item, name, RK_ATTR_INT, RK_ATTR_BOOL);
    return attr ? attr->ints[0] : preset;
}

double rk_case_real(const rk_case *item, const char *name, double preset) {
    const rk_attr *attr = single(item, name, RK_ATTR_FLOAT, RK_ATTR_INT);
    if (!attr)
        return preset;
    return attr->kind == RK_ATTR_FLOAT ? attr->floats[0] : (double)attr->ints[0];
}

const char *rk_case_string(const rk_case *item, const char *name, const char *preset) {
    const rk_attr *attr = single(item, name, RK_ATTR_STRING, RK_ATTR_STRING);
    return attr ? attr->strings[0] : preset;
}

void rk_case_set(rk_arena *arena, rk_case *item, rk_attr attr) {
    const rk_attr *old = rk_case_attr(item, attr.name);
    size_t index = old ? (size_t)(old - item->attrs) : item->attr_count;
    if (!old)
        item->attrs = with_one_more(arena, item->attrs, item->attr_count++, sizeof attr);
    /* JSON cannot tell one empty list from another, so there is only one. */
    if (attr.is_list && attr.count == 0)
        attr.kind = RK_ATTR_INT;
    attr.ints = attr.ints ? rk_arena_copy(arena, attr.ints, attr.count * sizeof *attr.ints) : NULL;
    attr.floats = attr.floats ? rk_arena_copy(arena, attr.floats, attr.count * sizeof *attr.floats) : NULL;
    attr.strings =
        attr.strings ? rk_arena_copy(arena, attr.strings, attr.count * sizeof *attr.strings) : NULL;
    item->attrs[index] = attr;
}

void rk_case_set_none(rk_arena *arena, rk_case *item, const char *name) {
    rk_case_set(arena, item, (rk_attr){.name = name, .kind = RK_ATTR_NONE});
}

void rk_case_set_int(rk_arena *arena, rk_case *item, const char *name, int64_t value) {
    rk_case_set(arena, item, (rk_attr){.name = name, .kind = RK_ATTR_INT, .count = 1, .ints = &value});
}

void rk_case_set_bool(rk_arena *arena, rk_case *item, const char *name, bool value) {
    rk_case_set(arena, item,
                (rk_attr){.name = name, .kind = RK_ATTR_BOOL, .count = 1, .ints = &(int64_t){value}});
}

void rk_case_set_real(rk_arena *arena, rk_case *item, const char *name, double value) {
    rk_case_set(arena, item, (rk_attr){.name = name, .kind = RK_ATTR_FLOAT, .count = 1, .floats = &value});
}

void rk_case_set_string(rk_arena *arena, rk_case *item, const char *name, const char *value) {
    rk_case_set(arena, item, (rk_attr){.name = name, .kind = RK_ATTR_STRING, .count = 1, .strings = &value});
}

void rk_case_set_ints(rk_arena *arena, rk_case *item, const char *name, const int64_t *values, size_t count) {
    rk_case_set(
        arena, item,
        (rk_attr){.name = name, .kind = RK_ATTR_INT, .is_list = true, .count = count, .ints = values});
}

void rk_case_set_reals(rk_arena *arena, rk_case *item, const char *name, const double *values, size_t count) {
    rk_case_set(
        arena, item,
        (rk_attr){.name = name, .kind = RK_ATTR_FLOAT, .is_list = true, .count = count, .floats = values});
}

void rk_case_set_tensor(rk_arena *arena, rk_case *item, const char *name, const rk_array *value) {
    rk_array dense = rk_array_unshared(arena, value);
    rk_tensor view = rk_array_view(&dense);
    const rk_tensor *tensor = rk_arena_copy(arena, &view, sizeof view);
    rk_case_set(arena, item, (rk_attr){.name = name, .kind = RK_ATTR_TENSOR, .count = 1, .tensor = tensor});
}

void rk_case_remove_attr(rk_case *item, const char *name) {
    const rk_attr *old = rk_case_attr(item, name);
    if (!old)
        return;
    size_t index = (size_t)(old - item->attrs);
    memmove(&item->attrs[index], old + 1, (--item->attr_count - index) * sizeof *old);
}
