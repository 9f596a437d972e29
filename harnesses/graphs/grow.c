#include "harnesses/graphs/grow.h"

#include "harnesses/graphs/attach.h"
#include "harnesses/graphs/notation.h"
#include "harnesses/graphs/pattern.h"
#include "harnesses/graphs/regrow.h"

#include <stdio.h>
#include <string.h>

/* Further steps add to no graph of this many nodes: a small one is quick, and shows the same faults. */
enum { ENOUGH_NODES = 24 };

rk_recipe rk_recipe_of(rk_bytes bytes) {
    rk_recipe recipe = {0};
    while (bytes.size && !rk_looks_like_case(bytes) && recipe.step_count < RK_MOST_STEPS) {
        size_t taken = bytes.size < RK_STEP_BYTES ? bytes.size : RK_STEP_BYTES;
        memcpy(&recipe.steps[recipe.step_count++], bytes.data, taken);
        bytes = (rk_bytes){bytes.data + taken, bytes.size - taken};
    }
    if (rk_looks_like_case(bytes))
        recipe.parent = bytes;
    return recipe;
}

/* Passes list the opsets that they know, so old and new ones both matter. */
static int64_t draw_opset(rk_builder *builder, const char *around) {
    static const int64_t opsets[] = {13, 13, 13, 17, 17, 17, 18, 18, 21, 21,
                                     11, 12, 14, 15, 16, 19, 20, 22, 23, 10};
    size_t count;
    const rk_catalog *catalog = &builder->executor->catalog;
    const rk_schema *identity = rk_catalog_find(catalog, "onnx::Identity", &count);
    int64_t newest = count ? identity[count - 1].opset : opsets[0];
    int64_t opset = rk_choose(&builder->choices, 32)
                        ? opsets[rk_choose(&builder->choices, RK_COUNT(opsets))]
                        : 7 + (int64_t)rk_choose(&builder->choices, (uint64_t)newest - 6);
    opset = opset < newest ? opset : newest;
    const rk_schema *first = around ? rk_catalog_find(catalog, around, &count) : NULL;
    return first && first->opset > opset ? first->opset : opset;
}

static rk_call_options draw_options(rk_choices *choices) {
    uint64_t way = rk_choose(choices, 10);
    uint32_t axes = rk_choose(choices, 2) ? 1 : 1 + (uint32_t)rk_choose(choices, 15);
    return (rk_call_options){
        .static_shapes = way > 0,
        .open_axes = {.symbolic = way == 1 || way == 2 ? axes : 0, .unknown = way == 3 ? axes : 0}};
}

static bool has_operator(const rk_builder *builder, const char *op) {
    for (size_t i = 0; i < builder->node_count; i++)
        if (strcmp(builder->nodes[i].sketch.call.op, op) == 0)
            return true;
    return false;
}

static bool mentions(const char *text, const char *op) {
    char call[80];
    snprintf(call, sizeof call, " %s(",
             op + (strncmp(op, "onnx::", strlen("onnx::")) == 0 ? strlen("onnx::") : 0));
    return strstr(text, call);
}

/* `wanted` may be NULL. False if no pattern was found that has that operator. */
static bool add_pattern(rk_builder *builder, rk_value *start, const char *wanted) {
    static const unsigned misses[] = {0, 1, 1, 1, 1, 2, 2, 3};
    const rk_patterns *patterns = builder->patterns;
    for (size_t draws = 0; draws < patterns->pattern_count; draws++) {
        size_t index = rk_choose(&builder->choices, patterns->pattern_count);
        const char *text = rk_patterns_expand(patterns, builder->arena, &builder->choices,
                                              patterns->patterns[index].body, &builder->complaint);
        if (!text || (wanted && !mentions(text, wanted)))
            continue;
        builder->lineage = index + 1;
        rk_apply_pattern(builder, text, start, misses[rk_choose(&builder->choices, RK_COUNT(misses))]);
        return true;
    }
    return false;
}

static void take_step(rk_builder *builder, const char *wanted) {
    rk_value *start = rk_choose(&builder->choices, 4) ? rk_builder_last(builder) : rk_builder_any(builder);
    if (rk_choose(&builder->choices, builder->node_count || wanted ? 2 : 6) &&
        add_pattern(builder, start, wanted))
        return;
    const char *op = wanted ? wanted : rk_draw_operator(builder);
    builder->lineage = builder->lineage ? builder->lineage : rk_hash(0, op, strlen(op));
    if (!rk_attach(builder, op, start) && wanted && start)
        rk_attach(builder, op, NULL);
}

/* A pass has to leave alone what another node uses, and what the graph gives. */
static void add_users(rk_builder *builder) {
    if (rk_choose(&builder->choices, 2))
        rk_apply_macro(builder, "@use", rk_builder_last(builder));
    while (rk_choose(&builder->choices, 5) == 0)
        rk_apply_macro(builder, "@use", rk_builder_any(builder));
    while (rk_choose(&builder->choices, 5) == 0)
        rk_builder_any(builder)->is_exported = true;
    for (const rk_grown_node *node = builder->nodes; node < builder->nodes + builder->node_count; node++)
        for (size_t k = 1; k < node->output_count; k++)
            node->outputs[k]->is_exported |= rk_choose(&builder->choices, 2) != 0;
}

void rk_grow(rk_builder *builder, const rk_recipe *recipe, const char *around) {
    enum { WILD_EVERY = 24, FURTHER_STEPS = 4 };
    builder->nodes = rk_arena_take_dirty(builder->arena, RK_MOST_GROWN_NODES * sizeof *builder->nodes);
    builder->choices = rk_choices_of_seed(~recipe->steps[0]);
    builder->opset = draw_opset(builder, around);
    builder->options = draw_options(&builder->choices);
    builder->is_wild = !recipe->step_count || rk_choose(&builder->choices, WILD_EVERY) == 0;
    /* Where all sizes are equal, a wrong axis still fits, and so gives wrong values. */
    builder->extent = rk_choose(&builder->choices, 4) ? 0 : 2 + (int64_t)rk_choose(&builder->choices, 2);
    rk_case parent;
    bool has_parent = recipe->parent.size &&
                      rk_case_unpack(builder->arena, recipe->parent, &parent, NULL) == RK_OK && parent.graph;
    if (has_parent)
        rk_regrow(builder, &parent, recipe->step_count ? 1 + (unsigned)rk_choose(&builder->choices, 2) : 0);
    if (has_parent && !recipe->step_count)
        return;
    for (size_t step = has_parent; step < recipe->step_count && builder->node_count < ENOUGH_NODES; step++) {
        builder->choices = rk_choices_of_seed(recipe->steps[step]);
        take_step(builder, around && !has_operator(builder, around) ? around : NULL);
    }
    for (int step = 0;
         step < FURTHER_STEPS && (around ? !has_operator(builder, around) : !builder->node_count); step++)
        take_step(builder, around);
    if (around && !has_operator(builder, around))
        builder->node_count = 0;
    if (builder->node_count && (!has_parent || rk_choose(&builder->choices, 4) == 0))
        add_users(builder);
    /* Shape inference would refuse it before any pass has run. */
    if (builder->is_invalid && rk_choose(&builder->choices, 4))
        builder->options = (rk_call_options){0};
}
