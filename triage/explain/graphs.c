/* What a graph's failure needs of its nodes. */
#include "case/graph.h"
#include "harnesses/operator.h"
#include "harnesses/oracles/graphs/usual_rules.h"
#include "triage/explain/names.h"
#include "triage/explain/variants.h"
#include "triage/graphs/parts.h"

#include <inttypes.h>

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

static bool is_unusual(const rk_attr *attr) {
    return !attr->count || (attr->kind == RK_ATTR_FLOAT && *attr->floats <= 0);
}

/* An ordinary axis or permutation may only be what it takes for the fault to show. */
static void note_attr(rk_variants *variants, size_t node, const rk_attr *attr) {
    const rk_graph *graph = variants->failing.graph;
    rk_variants_note(variants,
                     is_unusual(attr) || rk_is_switch(attr) ? RK_NEEDS_NODE_SETTING : RK_NEEDS_SETTING,
                     attr->name, "%s's %s is %s", rk_node_name(variants->arena, graph, &graph->nodes[node]),
                     attr->name, rk_attr_text(variants, attr));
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
        note_attr(variants, node, attr);
        return;
    }
}

static void explain_result(rk_variants *variants, size_t index) {
    const rk_graph *graph = variants->failing.graph;
    rk_definitions definitions = rk_graph_definitions(variants->arena, &variants->failing);
    const rk_definition *definition = rk_definition_of(&definitions, graph->results[index]);
    if (!definition || definition->input || !rk_graph_takes(graph, graph->results[index]))
        return;
    rk_graph *draft = rk_graph_unshare(variants->arena, rk_variants_draft(variants), &(rk_node *){0});
    const rk_node *last = &graph->nodes[graph->node_count - 1];
    /* Where it is the only result, the nodes after it are dead, and the last of them takes its place. */
    if (graph->result_count > 1)
        ((const char **)draft->results)[index] = draft->results[--draft->result_count];
    else if (last->output_count && *last->outputs)
        ((const char **)draft->results)[index] = *last->outputs;
    if (rk_variants_works(variants))
        rk_variants_note(variants, RK_NEEDS_NODE_SETTING, "result", "the output of %s is a result too",
                         rk_node_name(variants->arena, graph, &graph->nodes[definition->node]));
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

/* A pass may make a node that an old opset does not have, or not for that dtype. */
static void explain_opset(rk_variants *variants) {
    enum { MOST_LATER = 4 };
    int64_t opset = variants->failing.opset;
    for (int64_t later = opset + 1; opset && later <= opset + MOST_LATER; later++) {
        rk_variants_draft(variants)->opset = later;
        if (works_rewritten(variants)) {
            rk_variants_note(variants, RK_NEEDS_NODE_SETTING, "opset",
                             "the opset is %" PRId64 " (%" PRId64 " works)", opset, later);
            return;
        }
    }
}

/* The draft's last tensor becomes one more input of the node. */
static void draft_with_input(rk_variants *variants, size_t node, const rk_array *tensor) {
    static const char *const name = "supplied";
    rk_case *draft = rk_variants_draft(variants);
    rk_case_add_input(variants->arena, draft, tensor);
    draft->inputs[draft->input_count - 1].name = name;
    rk_node *nodes;
    rk_graph_unshare(variants->arena, draft, &nodes);
    rk_node_input *inputs = RK_NEW(variants->arena, rk_node_input, nodes[node].input_count + 1);
    for (size_t i = 0; i < nodes[node].input_count; i++)
        inputs[i] = nodes[node].inputs[i];
    inputs[nodes[node].input_count++] = (rk_node_input){.count = 1, .names = &name};
    nodes[node].inputs = inputs;
}

/* Zeros stand in, with the shape of the constant before them, as a zero point has that of its scale. */
static void explain_omitted_input(rk_variants *variants, size_t node) {
    const rk_case *failing = &variants->failing;
    const rk_node *own = &failing->graph->nodes[node];
    rk_definitions definitions = rk_graph_definitions(variants->arena, failing);
    const rk_node_input *last = own->input_count ? &own->inputs[own->input_count - 1] : NULL;
    const rk_definition *before = last && last->count ? rk_definition_of(&definitions, *last->names) : NULL;
    if (!before || !before->input || !before->input->count || own->input_count < 2)
        return;
    rk_dtypes dtypes = RK_ONLY(RK_UINT8);
    for (size_t field = 0; field < rk_case_tensor_count(failing); field++)
        dtypes |= RK_ONLY(rk_field_get(failing, field).dtype);
    for (rk_dtype dtype = RK_NO_DTYPE + 1; dtype < RK_DTYPE_END; dtype++) {
        if (!rk_dtype_in(dtype, dtypes))
            continue;
        rk_array zeros = rk_array_new(variants->arena, dtype, before->input->items->shape);
        zeros.constant = true;
        draft_with_input(variants, node, &zeros);
        if (works_rewritten(variants)) {
            const rk_explainer_options *options = variants->options;
            rk_argument_id supplied = {failing->input_count, NULL};
            const char *name = options->name
                                   ? options->name(variants->attempts->context, &variants->draft, supplied)
                                   : rk_variants_text(variants, "input %zu of %s", own->input_count,
                                                      rk_node_name(variants->arena, failing->graph, own));
            rk_variants_note(variants, RK_NEEDS_OMISSION, "omitted", "%s is omitted", name);
            return;
        }
    }
}

/* Axes of size 1 come or go at the front, which leaves the elements and their broadcasting as they are. */
static bool works_with_rank(rk_variants *variants, size_t field, int rank) {
    rk_case *draft = rk_variants_draft(variants);
    rk_edit_raise_rank(variants->arena, draft, field, rank, false);
    for (rk_shape shape; (shape = rk_field_get(draft, field).shape).rank > rank;) {
        if (shape.dims[0] != 1)
            return false;
        rk_edit_drop_axis(variants->arena, draft, field, 0);
    }
    return works_rewritten(variants);
}

bool rk_explain_graph_ranks(rk_variants *variants) {
    bool any = false;
    for (size_t field = 0; field < MIN(rk_case_tensor_count(&variants->failing), MOST_NODES); field++) {
        int own = rk_field_get(&variants->failing, field).shape.rank;
        const int ranks[] = {own - 1, own > 1 ? 0 : -1, own < 2 ? own + 1 : -1};
        for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
            if (ranks[i] >= 0 && works_with_rank(variants, field, ranks[i])) {
                any = rk_variants_note(
                    variants, RK_NEEDS_RANK, rk_variants_field_key(variants, "rank", field),
                    "%s has rank %d (%d works)", rk_variants_field_name(variants, field), own, ranks[i]);
                break;
            }
    }
    return any;
}

static bool has_overlooked_need(const rk_variants *variants) {
    return rk_variants_begin_by(variants, RK_NEEDS_NODE) &&
           g_array_index(variants->needs, rk_need, 0).is_overlooked;
}

/* A pass may look through a node that it should stop at. */
static void explain_node(rk_variants *variants, size_t node) {
    const rk_graph *graph = variants->failing.graph;
    rk_case bypassed;
    if (!graph->nodes[node].input_count ||
        !rk_graph_bypass(variants->arena, &variants->failing, node, 0, &bypassed))
        return;
    variants->draft = bypassed;
    if (works_rewritten(variants))
        rk_variants_note(variants, RK_NEEDS_NODE, "node", "the data goes through %s",
                         rk_node_name(variants->arena, graph, &graph->nodes[node]));
}

/* A pass may match the operands of a node in either order, and then go on as if they were in one. */
static void explain_order(rk_variants *variants, size_t node) {
    const rk_graph *graph = variants->failing.graph;
    const rk_node *own = &graph->nodes[node];
    const rk_operator *described = rk_operator_find(own->op);
    if (own->input_count != 2 || !described || !(described->traits & RK_ELEMENTWISE))
        return;
    rk_node *nodes;
    rk_graph_unshare(variants->arena, rk_variants_draft(variants), &nodes);
    const rk_node_input swapped[] = {own->inputs[1], own->inputs[0]};
    nodes[node].inputs = rk_arena_copy(variants->arena, swapped, sizeof swapped);
    if (works_rewritten(variants))
        rk_variants_note(variants, RK_NEEDS_NODE, "order", "the operands of %s are swapped",
                         rk_node_name(variants->arena, graph, own));
}

/* Sizes that differ may leave an axis or a permutation no other valid value. With all sizes equal it has. */
static void explain_attrs_when_square(rk_variants *variants) {
    rk_case own = variants->failing, *square = rk_variants_draft(variants);
    for (size_t field = 0; field < rk_case_tensor_count(square); field++) {
        int rank = rk_field_get(square, field).shape.rank;
        for (int axis = 0; rank > 1 && axis < rank; axis++)
            rk_edit_dim(variants->arena, square, field, axis, 2, false);
        if (rank > 1)
            rk_edit_count_up(variants->arena, square, field, 1, 1);
    }
    if (rk_variants_try(variants) < RK_FAILS_ALIKE)
        return;
    variants->failing = *square;
    for (size_t node = 0; node < MIN(own.graph->node_count, MOST_NODES); node++)
        for (size_t i = 0; i < own.graph->nodes[node].attr_count && !has_overlooked_need(variants); i++)
            explain_attr(variants, node, i);
    variants->failing = own;
}

/* Without it the graph may be invalid. That it then fails in another way must do. */
static void explain_switch(rk_variants *variants, size_t node, size_t index) {
    const rk_attr *attr = &variants->failing.graph->nodes[node].attrs[index];
    if (!rk_is_switch(attr) && !is_unusual(attr))
        return;
    draft_with_attr(variants, node, index, (rk_attr){0});
    if (rk_variants_try(variants) != RK_FAILS_ALIKE)
        note_attr(variants, node, attr);
}

void rk_explain_structure(rk_variants *variants) {
    const rk_graph *graph = variants->failing.graph;
    size_t count = MIN(graph->node_count, MOST_NODES);
    for (size_t node = 0; node < count && !has_overlooked_need(variants); node++)
        explain_node(variants, node);
    for (size_t node = 0; node < count && !has_overlooked_need(variants); node++)
        explain_order(variants, node);
    if (!has_overlooked_need(variants) && rk_case_next_size(&variants->failing, 1))
        explain_attrs_when_square(variants);
    for (size_t node = 0; node < count && !has_overlooked_need(variants); node++)
        for (size_t i = 0; i < graph->nodes[node].attr_count; i++)
            explain_switch(variants, node, i);
}

void rk_explain_nodes(rk_variants *variants) {
    const rk_graph *graph = variants->failing.graph;
    explain_opset(variants);
    /* Any input that is added changes a result, and so may hide a wrong one. */
    for (size_t node = 0;
         node < MIN(graph->node_count, MOST_NODES) && variants->options->form != RK_FORM_WRONG_VALUE; node++)
        explain_omitted_input(variants, node);
    for (size_t node = 0; node < MIN(graph->node_count, MOST_NODES); node++)
        for (size_t i = 0; i < graph->nodes[node].attr_count; i++)
            explain_attr(variants, node, i);
    for (size_t i = 0; i < graph->result_count; i++)
        explain_result(variants, i);
    for (size_t field = 1; field < MIN(rk_case_tensor_count(&variants->failing), MOST_NODES); field++)
        explain_feed(variants, field);
}
