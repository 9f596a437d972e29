#include "harnesses/graphs/regrow.h"

#include "case/graph.h"
#include "harnesses/graphs/attach.h"
#include "harnesses/graphs/near_miss.h"
#include "harnesses/graphs/pattern.h"
#include "harnesses/graphs/values.h"

#include <string.h>

typedef struct regrowth {
    rk_builder *builder;
    const rk_case *parent;
    rk_definitions definitions;
    rk_value **values; /* one for each definition; NULL if it has none now */
    rk_dtype from, to; /* a dtype that changes throughout */
} regrowth;

static rk_value **slot_of(const regrowth *state, const char *name) {
    return &state->values[rk_definition_of(&state->definitions, name) - state->definitions.items];
}

static void add_tensors(regrowth *state, bool redraws) {
    rk_builder *builder = state->builder;
    for (const rk_input *input = state->parent->inputs;
         input < state->parent->inputs + state->parent->input_count; input++) {
        if (input->is_list || !input->count || rk_array_count(input->items) > RK_MOST_GROWN_ELEMENTS)
            continue;
        rk_array tensor = *input->items;
        if (tensor.dtype == state->from)
            tensor = rk_array_cast(builder->arena, &tensor, state->to);
        if (redraws && !tensor.constant && rk_dtype_in(tensor.dtype, RK_FLOATS))
            tensor = rk_draw_values(builder, tensor.dtype, tensor.shape);
        *slot_of(state, input->name) = rk_builder_tensor(builder, &tensor);
    }
}

static bool sketch_node(const regrowth *state, const rk_node *node, rk_sketch *sketch) {
    rk_arena *arena = state->builder->arena;
    const rk_schema *schema = rk_builder_schema(state->builder, node->op);
    if (!schema || node->input_count > RK_MOST_OPERANDS)
        return false;
    *sketch = rk_sketch_of(state->builder, schema);
    sketch->call.opset =
        node->opset && node->opset != state->parent->opset ? node->opset : sketch->call.opset;
    sketch->call.attrs = rk_arena_copy(arena, node->attrs, node->attr_count * sizeof *node->attrs);
    sketch->call.attr_count = node->attr_count;
    sketch->call.outputs = node->output_count > 1 ? node->output_count : 0;
    for (size_t i = 0; i < node->input_count; i++) {
        if (!node->inputs[i].count)
            continue;
        rk_value *source = node->inputs[i].is_list ? NULL : *slot_of(state, *node->inputs[i].names);
        if (!source)
            return false;
        rk_sketch_set(arena, sketch, i, source, NULL);
    }
    return true;
}

static void regrow_node(regrowth *state, const rk_node *node, bool changes) {
    enum { LEFT_OUT, COMPUTED_FURTHER, ATTACHED, DOUBLED, WAYS = 12 };
    rk_builder *builder = state->builder;
    rk_sketch sketch = {0};
    uint64_t way = changes ? rk_choose(&builder->choices, WAYS) : WAYS;
    const rk_grown_node *grown = NULL;
    if (sketch_node(state, node, &sketch) && way != LEFT_OUT)
        grown = way > DOUBLED && way < WAYS ? rk_place_near_miss(builder, &sketch, rk_apply_macro)
                                            : rk_builder_place(builder, &sketch);
    for (size_t k = 0; k < node->output_count; k++)
        if (node->outputs[k])
            *slot_of(state, node->outputs[k]) = !grown                    ? sketch.sources[0]
                                                : k < grown->output_count ? grown->outputs[k]
                                                                          : NULL;
    if (!grown || !*node->outputs)
        return;
    rk_value **first = slot_of(state, *node->outputs);
    if (way == COMPUTED_FURTHER)
        *first = rk_apply_macro(builder, "@compute", *first);
    if (way == ATTACHED && rk_attach(builder, rk_draw_operator(builder), *first))
        *first = rk_builder_last(builder);
    /* Two nodes that are almost the same must not be taken for one. */
    if (way == DOUBLED && rk_place_near_miss(builder, &sketch, rk_apply_macro))
        rk_apply_macro(builder, "@use", rk_builder_last(builder));
}

static int64_t opset_of(const rk_case *item, int64_t usual) {
    for (size_t i = 0; !item->opset && i < item->graph->node_count; i++)
        if (item->graph->nodes[i].opset && strncmp(item->graph->nodes[i].op, "onnx::", strlen("onnx::")) == 0)
            return item->graph->nodes[i].opset;
    return item->opset ? item->opset : usual;
}

void rk_regrow(rk_builder *builder, const rk_case *parent, unsigned changes) {
    const rk_graph *graph = parent->graph;
    rk_draft draft = rk_builder_draft(builder, NULL);
    regrowth state = {
        .builder = builder, .parent = parent, .definitions = rk_graph_definitions(builder->arena, parent)};
    state.values = RK_NEW(builder->arena, rk_value *, state.definitions.count);
    if (!changes || !rk_one_in(&draft, 12))
        builder->opset = opset_of(parent, builder->opset);
    if (!changes || !rk_one_in(&draft, 4))
        builder->options = parent->options;
    if (changes && rk_one_in(&draft, 10) && rk_case_input(parent, 0)) {
        state.from = rk_case_input(parent, 0)->dtype;
        state.to = rk_draw_graph_dtype(builder);
    }
    add_tensors(&state, changes && rk_one_in(&draft, 2));
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        builder->lineage = rk_hash(builder->lineage, node->op, strlen(node->op));
        regrow_node(&state, node, rk_choose(&builder->choices, graph->node_count) < changes);
    }
    /* Exports would pile up over generations, and keep passes from firing. */
    bool keeps_exports = !changes || rk_one_in(&draft, 2);
    for (size_t k = 0; keeps_exports && k < graph->result_count; k++)
        if (*slot_of(&state, graph->results[k]))
            (*slot_of(&state, graph->results[k]))->is_exported = true;
}
