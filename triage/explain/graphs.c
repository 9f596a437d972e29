/* What a graph's failure needs of its nodes. */
#include "triage/explain/names.h"
#include "triage/explain/variants.h"
#include "triage/graphs/parts.h"

enum { MOST_NODES = 24, MOST_ALTERNATIVES = 6 };

static rk_attr with_ints(rk_arena *arena, rk_attr attr, int64_t **ints) {
    attr.ints = *ints = rk_arena_copy(arena, attr.ints, attr.count * sizeof *attr.ints);
    return attr;
}

/* Other values that an attribute is likely to take. One of no name stands for its absence. */
static size_t alternatives_of(rk_arena *arena, const rk_attr *attr, rk_attr *others) {
    static const double one = 1;
    size_t count = 0;
    int64_t *ints;
    others[count++] = (rk_attr){0};
    if (attr->kind == RK_ATTR_FLOAT && attr->count == 1) {
        others[count] = *attr;
        others[count++].floats = &one;
    }
    if (attr->kind != RK_ATTR_INT || !attr->count)
        return count;
    if (attr->count > 1) {
        others[count++] = with_ints(arena, *attr, &ints);
        ints[attr->count - 1] = attr->ints[attr->count - 2];
        ints[attr->count - 2] = attr->ints[attr->count - 1];
    }
    for (int64_t fill = 1; fill >= -1; fill--) {
        others[count++] = with_ints(arena, *attr, &ints);
        for (size_t i = 0; i < attr->count; i++)
            ints[i] = fill;
    }
    return count;
}

static void draft_with_attr(rk_variants *variants, size_t node, size_t index, rk_attr other) {
    rk_node *nodes;
    rk_graph_unshare(variants->arena, rk_variants_draft(variants), &nodes);
    rk_attr *attrs =
        rk_arena_copy(variants->arena, nodes[node].attrs, nodes[node].attr_count * sizeof *attrs);
    attrs[index] = other.name ? other : attrs[--nodes[node].attr_count];
    nodes[node].attrs = attrs;
}

static bool works_rewritten(rk_variants *variants) {
    return rk_variants_works(variants) && rk_variants_is_rewritten(variants);
}

/* Nearly any other value keeps some pass from its pattern, which tells nothing. */
static void explain_attr(rk_variants *variants, size_t node, size_t index) {
    const rk_graph *graph = variants->failing.graph;
    const rk_attr *attr = &graph->nodes[node].attrs[index];
    rk_attr others[MOST_ALTERNATIVES];
    for (size_t i = 0, count = alternatives_of(variants->arena, attr, others); i < count; i++) {
        draft_with_attr(variants, node, index, others[i]);
        if (!works_rewritten(variants))
            continue;
        rk_variants_note(variants, RK_NEEDS_NODE_SETTING, attr->name, "%s's %s is %s",
                         rk_node_name(variants->arena, graph, &graph->nodes[node]), attr->name,
                         rk_attr_text(variants, attr));
        return;
    }
}

static const rk_node *maker_of(const rk_graph *graph, const char *name) {
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (size_t i = 0; i < node->output_count; i++)
            if (g_strcmp0(node->outputs[i], name) == 0)
                return node;
    return NULL;
}

static bool is_used(const rk_graph *graph, const char *name) {
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (size_t i = 0; i < node->input_count; i++)
            if (node->inputs[i].count && g_strcmp0(*node->inputs[i].names, name) == 0)
                return true;
    return false;
}

static void explain_result(rk_variants *variants, size_t index) {
    const rk_graph *graph = variants->failing.graph;
    const rk_node *maker = maker_of(graph, graph->results[index]);
    if (!maker || graph->result_count == 1 || !is_used(graph, graph->results[index]))
        return;
    rk_graph *draft = rk_graph_unshare(variants->arena, rk_variants_draft(variants), &(rk_node *){0});
    ((const char **)draft->results)[index] = draft->results[--draft->result_count];
    if (rk_variants_works(variants))
        rk_variants_note(variants, RK_NEEDS_NODE_SETTING, "result", "the output of %s is a result too",
                         rk_node_name(variants->arena, graph, maker));
}

static void explain_feed(rk_variants *variants, size_t field) {
    rk_array array = rk_field_get(&variants->failing, field);
    if (array.constant)
        return;
    array.constant = true;
    rk_variants_draft_with(variants, field, array);
    if (works_rewritten(variants))
        rk_variants_note(variants, RK_NEEDS_LAYOUT, "fed", "%s is fed at run time",
                         rk_variants_field_name(variants, field));
}

void rk_explain_nodes(rk_variants *variants) {
    const rk_graph *graph = variants->failing.graph;
    for (size_t node = 0; node < MIN(graph->node_count, MOST_NODES); node++)
        for (size_t i = 0; i < graph->nodes[node].attr_count; i++)
            explain_attr(variants, node, i);
    for (size_t i = 0; i < graph->result_count; i++)
        explain_result(variants, i);
    for (size_t field = 1; field < MIN(rk_case_tensor_count(&variants->failing), MOST_NODES); field++)
        explain_feed(variants, field);
}
