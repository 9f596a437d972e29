#include "triage/explain/arguments.h"

#include <string.h>

static rk_bytes packed(rk_arena *arena, const rk_case *item, rk_argument_id argument) {
    rk_case alone = {.op = ""};
    if (argument.attr && rk_case_attr(item, argument.attr))
        rk_case_set(arena, &alone, *rk_case_attr(item, argument.attr));
    if (!argument.attr && argument.input < item->input_count) {
        alone.inputs = &item->inputs[argument.input];
        alone.input_count = 1;
    }
    return rk_case_pack(arena, &alone);
}

static void add_if_differing(rk_argument_ids *found, const rk_case *left, const rk_case *right,
                             rk_argument_id argument) {
    RK_SCOPED_ARENA(arena);
    rk_bytes one = packed(&arena, left, argument), other = packed(&arena, right, argument);
    if (one.size != other.size || memcmp(one.data, other.data, one.size) != 0)
        found->items[found->count++] = argument;
}

rk_argument_ids rk_arguments_differing(rk_arena *arena, const rk_case *left, const rk_case *right) {
    size_t inputs = MAX(left->input_count, right->input_count);
    rk_argument_ids found = {RK_NEW(arena, rk_argument_id, inputs + left->attr_count + right->attr_count), 0};
    for (size_t i = 0; i < inputs; i++)
        add_if_differing(&found, left, right, (rk_argument_id){i, NULL});
    for (size_t i = 0; i < left->attr_count; i++)
        add_if_differing(&found, left, right, (rk_argument_id){0, left->attrs[i].name});
    for (size_t i = 0; i < right->attr_count; i++)
        if (!rk_case_attr(left, right->attrs[i].name))
            found.items[found.count++] = (rk_argument_id){0, right->attrs[i].name};
    return found;
}

bool rk_argument_is_given(const rk_case *item, rk_argument_id argument) {
    if (!argument.attr)
        return argument.input < item->input_count &&
               (item->inputs[argument.input].count || item->inputs[argument.input].is_list);
    const rk_attr *attr = rk_case_attr(item, argument.attr);
    return attr && attr->kind != RK_ATTR_NONE;
}

static void take_input(rk_arena *arena, rk_case *item, const rk_case *from, size_t index) {
    while (item->input_count <= index)
        rk_case_add_input(arena, item, NULL);
    rk_input input = index < from->input_count ? from->inputs[index] : (rk_input){0};
    input.items = rk_arena_copy(arena, input.items, input.count * sizeof *input.items);
    item->inputs[index] = input;
    while (item->input_count > from->input_count &&
           !rk_argument_is_given(item, (rk_argument_id){item->input_count - 1, NULL}))
        item->input_count--;
}

void rk_argument_take(rk_arena *arena, rk_case *item, const rk_case *from, rk_argument_id argument) {
    if (!argument.attr)
        take_input(arena, item, from, argument.input);
    else if (rk_case_attr(from, argument.attr))
        rk_case_set(arena, item, *rk_case_attr(from, argument.attr));
    else
        rk_case_remove_attr(item, argument.attr);
}

rk_argument_id rk_argument_of_field(const rk_case *item, size_t field, size_t *member) {
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count; k++)
            if (item->inputs[i].items[k].dtype != RK_NO_DTYPE && field-- == 0) {
                if (member)
                    *member = k;
                return (rk_argument_id){i, NULL};
            }
    return (rk_argument_id){0, item->attrs[field].name};
}

bool rk_argument_equal(rk_argument_id left, rk_argument_id right) {
    return left.input == right.input && g_strcmp0(left.attr, right.attr) == 0;
}
