#include "triage/explain/names.h"

#include "harnesses/term.h"
#include "host/schemas.h"
#include "triage/explain/arguments.h"
#include "triage/minimise/edits.h"

#include <string.h>

/* False if the argument has no values to change. */
static bool mark(rk_arena *arena, rk_case *item, rk_argument_id argument) {
    for (size_t field = 0; field < rk_field_count(item); field++) {
        rk_array array = rk_field_get(item, field);
        if (!rk_argument_equal(rk_argument_of_field(item, field, NULL), argument) || !array.dtype ||
            !rk_array_count(&array))
            continue;
        rk_edit_fill(arena, item, field, rk_scalar_from_real(array.dtype, rk_array_real(&array, 0) != 1));
        return true;
    }
    return false;
}

static bool has_stayed(rk_arena *arena, const rk_case *item, const rk_case *native, rk_argument_id argument) {
    rk_argument_ids differing = rk_arguments_differing(arena, item, native);
    for (size_t i = 0; i < differing.count; i++)
        if (rk_argument_equal(differing.items[i], argument))
            return false;
    return rk_argument_is_given(item, argument);
}

/* A translation may move an argument anywhere. Changing its values shows where to. */
static bool follow(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_case *native,
                   rk_argument_id *argument) {
    rk_case marked = rk_case_copy(arena, item), lowered;
    if (!mark(arena, &marked, *argument) || !rk_worker_lower(worker, arena, &marked, &lowered, NULL) ||
        !g_str_equal(lowered.op, native->op))
        return has_stayed(arena, item, native, *argument);
    rk_argument_ids differing = rk_arguments_differing(arena, native, &lowered);
    if (differing.count)
        *argument = differing.items[0];
    return differing.count > 0;
}

/* An empty tensor has no values to follow, so it gets one. */
static rk_case plain_form(rk_arena *arena, const rk_case *item) {
    rk_case plain = rk_case_copy(arena, item);
    plain.transformation_count = 0;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(&plain, arrays); i < count; i++) {
        rk_shape ones = arrays[i]->shape;
        for (int axis = 0; axis < ones.rank; axis++)
            ones.dims[axis] = 1;
        *arrays[i] = rk_array_count(arrays[i]) ? *arrays[i] : rk_array_new(arena, arrays[i]->dtype, ones);
    }
    return plain;
}

static bool is_named(const rk_input_schema *input) {
    return input && !(input->flags & RK_VARIADIC) && input->name && *input->name;
}

const char *rk_node_name(rk_arena *arena, const rk_graph *graph, const rk_node *node) {
    static const char *const ordinals[] = {"the first ", "the second ", "the third ", "the fourth ",
                                           "a later "};
    size_t before = 0, alike = 0;
    for (const rk_node *other = graph->nodes; other < graph->nodes + graph->node_count; other++)
        if (g_str_equal(other->op, node->op)) {
            alike++;
            before += other < node;
        }
    const char *colon = strrchr(node->op, ':');
    g_autofree char *name = g_strconcat(alike > 1 ? ordinals[MIN(before, G_N_ELEMENTS(ordinals) - 1)] : "",
                                        colon ? colon + 1 : node->op, NULL);
    return rk_arena_string(arena, name);
}

/* By the first node that takes it: "Clip's min". */
static const char *name_in_graph(rk_worker *worker, rk_arena *arena, const rk_case *item,
                                 const char *tensor) {
    for (const rk_node *node = item->graph->nodes; node < item->graph->nodes + item->graph->node_count;
         node++)
        for (size_t i = 0; i < node->input_count; i++) {
            if (!node->inputs[i].count || g_strcmp0(*node->inputs[i].names, tensor) != 0)
                continue;
            rk_case call = {.op = node->op, .opset = node->opset ? node->opset : item->opset};
            const rk_input_schema *input = rk_schema_input(rk_worker_schema_of(worker, arena, &call), i);
            const char *owner = rk_node_name(arena, item->graph, node);
            g_autofree char *name = is_named(input) ? g_strdup_printf("%s's %s", owner, input->name)
                                                    : g_strdup_printf("input %zu of %s", i, owner);
            return rk_arena_string(arena, name);
        }
    return NULL;
}

const char *rk_argument_name(rk_worker *worker, rk_arena *arena, const rk_case *item,
                             rk_argument_id argument) {
    if (item->graph)
        return argument.attr || argument.input >= item->input_count
                   ? NULL
                   : name_in_graph(worker, arena, item, item->inputs[argument.input].name);
    rk_case plain = plain_form(arena, item), native;
    if (!rk_worker_lower(worker, arena, &plain, &native, NULL) ||
        (!g_str_equal(native.op, item->op) && !follow(worker, arena, &plain, &native, &argument)))
        return NULL;
    if (argument.attr)
        return argument.attr;
    const rk_input_schema *input =
        rk_schema_input(rk_worker_schema_of(worker, arena, &native), argument.input);
    return is_named(input) ? input->name : NULL;
}
