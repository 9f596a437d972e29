/* The names of a graph, and the order of its nodes. */
#include "case/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right) {
    return strcmp(((const rk_definition *)left)->name, ((const rk_definition *)right)->name);
}

static size_t place_of(const rk_definition *definition) {
    return definition->input ? 0 : 1 + definition->node;
}

static int by_name_and_place(const void *left, const void *right) {
    int order = by_name(left, right);
    return order ? order : (place_of(left) > place_of(right)) - (place_of(left) < place_of(right));
}

rk_definitions rk_graph_definitions(rk_arena *arena, const rk_case *item) {
    const rk_graph *graph = item->graph;
    size_t most = item->input_count;
    for (size_t i = 0; i < graph->node_count; i++)
        most += graph->nodes[i].output_count;
    rk_definitions all = {RK_NEW(arena, rk_definition, most), 0};
    for (size_t i = 0; i < item->input_count; i++)
        all.items[all.count++] = (rk_definition){.name = item->inputs[i].name, .input = &item->inputs[i]};
    for (size_t i = 0; i < graph->node_count; i++)
        for (size_t k = 0; k < graph->nodes[i].output_count; k++)
            if (graph->nodes[i].outputs[k])
                all.items[all.count++] = (rk_definition){.name = graph->nodes[i].outputs[k], .node = i};
    qsort(all.items, all.count, sizeof *all.items, by_name_and_place);
    return all;
}

const rk_definition *rk_definition_of(const rk_definitions *definitions, const char *name) {
    return name ? bsearch(&(rk_definition){.name = name}, definitions->items, definitions->count,
                          sizeof *definitions->items, by_name)
                : NULL;
}

rk_node_label rk_node_label_of(const rk_node *node) {
    const char *name = node->name;
    for (size_t i = 0; !name && i < node->output_count; i++)
        name = node->outputs[i];
    rk_node_label label;
    snprintf(label.text, sizeof label.text, "node \"%.100s\" (%.80s)", name ? name : "",
             node->op ? node->op : "");
    for (char *at = label.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return label;
}

int64_t rk_node_opset(const rk_case *item, const rk_node *node) {
    bool is_standard = !strstr(node->op, "::") || strncasecmp(node->op, "onnx::", 6) == 0;
    return node->opset || !is_standard ? node->opset : item->opset;
}

typedef enum progress { UNSEEN, WAITING, PLACED } progress;

typedef struct sorter {
    const rk_graph *graph;
    rk_definitions definitions;
    progress *progress;
    rk_node *sorted;
    size_t count;
} sorter;

static rk_status place(sorter *state, size_t index, rk_message *message) {
    const rk_node *node = &state->graph->nodes[index];
    if (state->progress[index] == PLACED)
        return RK_OK;
    if (state->progress[index] == WAITING)
        return RK_FAIL(message, RK_INVALID, "%s is part of a cycle: it depends on its own output",
                       rk_node_label_of(node).text);
    state->progress[index] = WAITING;
    for (size_t i = 0; i < node->input_count; i++)
        for (size_t k = 0; k < node->inputs[i].count; k++) {
            const rk_definition *source = rk_definition_of(&state->definitions, node->inputs[i].names[k]);
            if (source && !source->input)
                RK_TRY(place(state, source->node, message));
        }
    state->progress[index] = PLACED;
    state->sorted[state->count++] = *node;
    return RK_OK;
}

static bool repeats_a_name(const rk_definitions *definitions) {
    for (size_t i = 1; i < definitions->count; i++)
        if (by_name(&definitions->items[i - 1], &definitions->items[i]) == 0)
            return true;
    return false;
}

rk_status rk_graph_sort(rk_arena *arena, rk_case *item, rk_message *message) {
    RK_SCOPED_ARENA(scratch);
    rk_graph *graph = rk_arena_copy(arena, item->graph, sizeof *graph);
    sorter state = {.graph = graph, .definitions = rk_graph_definitions(&scratch, item)};
    if (graph->node_count > RK_MAX_NODES || repeats_a_name(&state.definitions))
        return RK_OK;
    state.progress = RK_NEW(&scratch, progress, graph->node_count);
    state.sorted = RK_NEW(arena, rk_node, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++)
        RK_TRY(place(&state, i, message));
    graph->nodes = state.sorted;
    item->graph = graph;
    return RK_OK;
}

void rk_graph_choose_results(rk_arena *arena, rk_case *item) {
    RK_SCOPED_ARENA(scratch);
    rk_graph *graph = rk_arena_copy(arena, item->graph, sizeof *graph);
    const rk_node *end = graph->nodes + graph->node_count;
    rk_definitions definitions = rk_graph_definitions(&scratch, item);
    bool *used = RK_NEW(&scratch, bool, definitions.count);
    for (const rk_node *node = graph->nodes; node < end; node++)
        for (size_t i = 0; i < node->input_count; i++)
            for (size_t k = 0; k < node->inputs[i].count; k++) {
                const rk_definition *source = rk_definition_of(&definitions, node->inputs[i].names[k]);
                if (source)
                    used[source - definitions.items] = true;
            }
    const char **results = RK_NEW(arena, const char *, definitions.count);
    graph->results = results;
    graph->result_count = 0;
    for (const rk_node *node = graph->nodes; node < end; node++)
        for (size_t i = 0; i < node->output_count; i++)
            if (node->outputs[i] &&
                !used[rk_definition_of(&definitions, node->outputs[i]) - definitions.items])
                results[graph->result_count++] = node->outputs[i];
    item->graph = graph;
}
