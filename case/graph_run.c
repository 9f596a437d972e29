/* Running a graph as one Case for each node. */
#include "case/graph.h"
#include "case/results.h"

#include <stdlib.h>
#include <string.h>

/* Of the outputs that later nodes still need. */
#define MOST_HELD (4 * RK_MAX_BYTES)

/* A node's output, from when it is made to its last use. */
typedef struct slot {
    rk_array *array; /* one block, with its values after it; NULL if there is none */
    size_t uses_left;
} slot;

typedef struct runner {
    const rk_case *item;
    rk_definitions definitions;
    slot *slots; /* one for each definition */
    size_t held;
} runner;

static slot *slot_of(const runner *state, const char *name) {
    return &state->slots[rk_definition_of(&state->definitions, name) - state->definitions.items];
}

static size_t bytes_of(const rk_array *array) {
    return (size_t)rk_array_stored(array) * rk_dtype_size(array->dtype);
}

static void release(runner *state, slot *value) {
    state->held -= value->array ? bytes_of(value->array) : 0;
    free(value->array);
    value->array = NULL;
}

static void count_uses(runner *state, const rk_node *node, bool is_done) {
    for (size_t i = 0; i < node->input_count; i++)
        for (size_t k = 0; k < node->inputs[i].count; k++) {
            slot *value = node->inputs[i].names[k] ? slot_of(state, node->inputs[i].names[k]) : NULL;
            if (value && !is_done)
                value->uses_left++;
            else if (value && --value->uses_left == 0)
                release(state, value);
        }
}

static rk_status dense_value(const runner *state, const char *name, rk_array *array, rk_message *message) {
    const rk_input *input = rk_definition_of(&state->definitions, name)->input;
    const rk_array *known = !input ? slot_of(state, name)->array : input->kind ? NULL : input->items;
    if (!known)
        return RK_FAIL(message, RK_UNSUPPORTED, "the run gave no dense tensor for \"%s\"", name);
    *array = *known;
    return RK_OK;
}

static rk_status project_input(const runner *state, rk_arena *arena, const rk_node_input *names,
                               rk_input *input, rk_message *message) {
    const rk_input *given =
        names->count && !names->is_list ? rk_definition_of(&state->definitions, *names->names)->input : NULL;
    if (given) {
        *input = *given;
        input->name = NULL;
        input->items = rk_arena_copy(arena, given->items, given->count * sizeof *given->items);
        return RK_OK;
    }
    *input = (rk_input){
        .is_list = names->is_list, .count = names->count, .items = RK_NEW(arena, rk_array, names->count)};
    for (size_t i = 0; i < names->count; i++)
        if (names->names[i])
            RK_TRY(dense_value(state, names->names[i], &input->items[i], message));
    return RK_OK;
}

static rk_status project(const runner *state, rk_arena *arena, const rk_node *node, rk_case *call,
                         rk_message *message) {
    *call = (rk_case){.op = node->op,
                      .opset = rk_node_opset(state->item, node),
                      .inputs = RK_NEW(arena, rk_input, node->input_count),
                      .input_count = node->input_count,
                      .attrs = rk_arena_copy(arena, node->attrs, node->attr_count * sizeof *node->attrs),
                      .attr_count = node->attr_count,
                      .outputs = node->output_count > 1 ? node->output_count : 0,
                      .options = state->item->options};
    for (size_t i = 0; i < node->output_count; i++)
        if (!node->outputs[i])
            rk_case_omit(arena, call, i);
    for (size_t i = 0; i < node->input_count; i++)
        RK_TRY(project_input(state, arena, &node->inputs[i], &call->inputs[i], message));
    /* The graph has passed the gate, so only sizes can be at fault. */
    return rk_case_check(call, message) == RK_OK ? RK_OK : RK_OVER_BUDGET;
}

static rk_status hold(runner *state, const rk_node *node, const rk_arrays *outputs, rk_message *message) {
    for (size_t i = 0; i < node->output_count && i < outputs->count; i++) {
        const rk_array *output = &outputs->items[i];
        slot *value = node->outputs[i] ? slot_of(state, node->outputs[i]) : NULL;
        if (!value || !value->uses_left || output->dtype == RK_NO_DTYPE)
            continue;
        size_t bytes = bytes_of(output);
        value->array = bytes <= MOST_HELD - state->held ? malloc(sizeof *output + bytes) : NULL;
        if (!value->array)
            return RK_FAIL(message, RK_OVER_BUDGET, "the values that later nodes need exceed 1 GiB");
        state->held += bytes;
        *value->array = *output;
        value->array->values = value->array + 1;
        if (bytes)
            memcpy(value->array->values, output->values, bytes);
    }
    return RK_OK;
}

static rk_status run_nodes(runner *state, rk_node_runner *run, void *context, rk_message *message) {
    const rk_graph *graph = state->item->graph;
    rk_status passed_over = RK_OK;
    RK_SCOPED_ARENA(arena);
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        rk_case call;
        rk_arrays outputs = {0};
        rk_message why = {""};
        rk_status status = project(state, &arena, node, &call, &why);
        if (status == RK_OK) {
            status = run(context, &arena, node, &call, &outputs, &why);
            if (status == RK_OK && rk_result_kind(&call, &outputs) == RK_VALUE_DENSE)
                status = hold(state, node, &outputs, &why);
            if (status != RK_OK)
                return RK_FAIL(message, status, "%s: %s", rk_node_label_of(node).text, why.text);
        } else if (passed_over == RK_OK) {
            passed_over = RK_FAIL(message, status, "%s: %s", rk_node_label_of(node).text, why.text);
        }
        count_uses(state, node, true);
        rk_arena_reset(&arena);
    }
    return passed_over;
}

static rk_status collect(const runner *state, rk_arena *arena, rk_arrays *results, rk_message *message) {
    const rk_graph *graph = state->item->graph;
    rk_array *arrays = RK_NEW(arena, rk_array, graph->result_count);
    size_t bytes = 0;
    for (size_t i = 0; i < graph->result_count; i++) {
        rk_array array;
        RK_TRY(dense_value(state, graph->results[i], &array, message));
        bytes += (size_t)rk_array_count(&array) * rk_dtype_size(array.dtype);
        if (bytes > RK_MAX_BYTES)
            return RK_FAIL(message, RK_OVER_BUDGET, "the results exceed 256 MiB");
        rk_tensor view = rk_array_view(&array);
        arrays[i] = rk_array_of_tensor(arena, &view);
    }
    *results = (rk_arrays){arrays, graph->result_count};
    return RK_OK;
}

rk_status rk_graph_run(rk_arena *arena, const rk_case *item, rk_node_runner *run, void *context,
                       rk_arrays *results, rk_message *message) {
    const rk_graph *graph = item->graph;
    runner state = {.item = item, .definitions = rk_graph_definitions(arena, item)};
    state.slots = RK_NEW(arena, slot, state.definitions.count);
    for (size_t i = 0; i < graph->node_count; i++)
        count_uses(&state, &graph->nodes[i], false);
    for (size_t i = 0; results && i < graph->result_count; i++)
        slot_of(&state, graph->results[i])->uses_left++;
    rk_status status = run_nodes(&state, run, context, message);
    if (status == RK_OK && results)
        status = collect(&state, arena, results, message);
    for (size_t i = 0; i < state.definitions.count; i++)
        release(&state, &state.slots[i]);
    return status;
}
