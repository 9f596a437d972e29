#include "harnesses/graphs/fingerprint.h"

#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/usual_rules.h"

#include <string.h>

typedef struct search {
    const rk_builder *builder;
    const rk_wrong *wrong;
    rk_executor executor;
} search;

/* A quick stand-in for the oracle. A difference that it allowed nothing for was exact. */
static bool differs(const rk_array *expected, const rk_array *actual, const rk_wrong *wrong) {
    if (!rk_same_form(expected, actual) || wrong->element < 0)
        return !rk_same_form(expected, actual);
    double allowed = wrong->tolerance <= rk_flushed(RK_FLOAT32) ? 0
                     : rk_dtype_in(expected->dtype, RK_FLOATS)  ? rk_scale_of(expected) / 50
                                                                : 1;
    for (int64_t i = 0, count = rk_array_count(expected); i < count; i++)
        if (!(rk_distance(expected, actual, i) <= allowed))
            return true;
    return false;
}

static bool fails(const search *state, uint64_t kept, const char *disabled, rk_pass_set *fired) {
    rk_arrays values;
    rk_case item = rk_builder_case(state->builder, kept, &values);
    item.options.disabled_passes = disabled;
    rk_outcome outcome;
    rk_execute(&state->executor, state->builder->arena, &item, &outcome);
    *fired = outcome.fired;
    if (state->wrong->kind == RK_REFUSAL)
        return outcome.status != RK_OK;
    for (size_t k = 0; k < outcome.outputs.count && k < values.count; k++)
        if (differs(&values.items[k], &outcome.outputs.items[k], state->wrong))
            return true;
    return false;
}

static uint64_t drop_nodes(const search *state) {
    uint64_t kept = rk_builder_all(state->builder);
    for (size_t index = state->builder->node_count; index-- > 0;) {
        uint64_t fewer = kept & ~((uint64_t)1 << index);
        if (fewer && fails(state, fewer, NULL, &(rk_pass_set){0}))
            kept = fewer;
    }
    return kept;
}

static uint64_t blame(search *state, uint64_t kept) {
    const rk_plugin *plugin = state->executor.catalog.plugin;
    const rk_optimizer *optimizer = plugin->optimizer ? plugin->optimizer() : NULL;
    if (!optimizer || !optimizer->can_disable)
        return 0;
    rk_pass_set fired;
    state->executor.trace = RK_TRACE_RULES;
    fails(state, kept, NULL, &fired);
    state->executor.trace = RK_TRACE_NOTHING;
    uint64_t hash = 0;
    for (size_t i = 0; i < optimizer->pass_count; i++) {
        const rk_pass *pass = &optimizer->passes[i];
        if (rk_pass_set_has(&fired, i) && !pass->is_group && !pass->is_required &&
            !fails(state, kept, pass->name, &(rk_pass_set){0}))
            hash = rk_hash(hash, &i, sizeof i);
    }
    return hash;
}

static uint64_t hash_operators(const rk_graph *graph) {
    uint64_t sum = 0;
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const rk_node *first = graph->nodes;
        while (strcmp(first->op, node->op) != 0)
            first++;
        sum += first == node ? rk_hash(0, node->op, strlen(node->op)) : 0;
        for (const rk_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++)
            sum += rk_is_switch(attr) ? rk_hash((uint64_t)attr->ints[0], attr->name, strlen(attr->name)) : 0;
    }
    return sum;
}

rk_fingerprint rk_take_fingerprint(const rk_builder *builder, const rk_wrong *wrong) {
    search state = {builder, wrong, *builder->executor};
    state.executor.trace = RK_TRACE_NOTHING;
    uint64_t kept = drop_nodes(&state);
    const char *symptom = wrong->signature;
    rk_fingerprint fault = {.smaller = rk_builder_case(builder, kept, &(rk_arrays){0})};
    fault.operators = hash_operators(fault.smaller.graph);
    uint64_t passes = blame(&state, kept);
    fault.cause = rk_hash(passes ? passes : fault.operators, symptom, strlen(symptom));
    return fault;
}
