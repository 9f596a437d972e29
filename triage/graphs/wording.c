#include "triage/graphs/wording.h"

#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/usual_rules.h"
#include "triage/graphs/parts.h"

#include <rankle/model_file.h>

#include <string.h>

/* A pass often has several faults, and one that is hidden costs more than one that is told twice. */
static const char *traits_of(rk_arena *arena, const rk_graph_fault *fault) {
    const rk_wrong *wrong = &fault->replayed.run.wrong;
    bool has_empty = false;
    for (size_t i = 0; i < fault->item.input_count; i++)
        has_empty |= fault->item.inputs[i].count && !rk_array_count(fault->item.inputs[i].items);
    bool is_integer = g_str_equal(wrong->difference, "value") && wrong->output < wrong->expected.count &&
                      rk_dtype_in(wrong->expected.items[wrong->output].dtype, RK_INTEGERS);
    return rk_sentence(arena, "%s%s%s",
                       g_str_equal(wrong->difference, "non-finite") ? "value" : wrong->difference,
                       is_integer ? ", integer" : "", has_empty ? ", empty" : "");
}

/* Reduction leaves only the attributes that a fault needs. One that is a switch may well be its cause. */
static const char *switches_of(rk_arena *arena, const rk_graph *graph) {
    const char *names = "";
    for (const rk_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (const rk_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++)
            if (rk_is_switch(attr) && !strstr(names, attr->name))
                names = rk_sentence(arena, "%s, %s", names, attr->name);
    return names;
}

const char *rk_fault_signature(rk_arena *arena, const rk_graph_fault *fault) {
    const rk_replayed *replayed = &fault->replayed;
    const rk_graph *graph = fault->item.graph;
    if (!rk_is_judged(replayed))
        return replayed->signature;
    /* Whole models have no operators to be told apart by. */
    const char *subject = rk_is_model_file(graph)
                              ? rk_sentence(arena, "a model of %zu bytes", rk_model_size(graph))
                              : rk_graph_operators(arena, graph, true);
    if (!fault->blame.count)
        return rk_is_model_file(graph) ? rk_sentence(arena, "%s, in %s", replayed->signature, subject)
                                       : replayed->signature;
    const char *place = rk_sentence(arena, "%s on %s", rk_blame_text(arena, &fault->blame, "and"), subject);
    if (replayed->kind == RK_WRONG_RESULT)
        return rk_sentence(arena, "wrong result in %s: %s%s", place, traits_of(arena, fault),
                           switches_of(arena, graph));
    return rk_sentence(arena, "%s in %s%s", rk_kinds[replayed->kind].name, place, rk_refusal_words(replayed));
}

static bool feeds(const rk_node *from, const rk_node *to) {
    for (size_t i = 0; from->output_count && *from->outputs && i < to->input_count; i++)
        if (to->inputs[i].count && g_strcmp0(*to->inputs[i].names, *from->outputs) == 0)
            return true;
    return false;
}

static char *trigger_of(const rk_graph_fault *fault, const char *of_tensors) {
    RK_SCOPED_ARENA(arena);
    const rk_graph *graph = fault->item.graph;
    const rk_blame *blame = &fault->blame;
    if (rk_is_model_file(graph))
        return NULL;
    GString *text = g_string_new(NULL);
    if (graph->node_count == 2 && feeds(graph->nodes, graph->nodes + 1))
        g_string_printf(text, "%s feeds %s",
                        rk_graph_operators(&arena, &(rk_graph){graph->nodes, .node_count = 1}, false),
                        rk_graph_operators(&arena, &(rk_graph){graph->nodes + 1, .node_count = 1}, false));
    else
        g_string_printf(text, "the graph has %s", rk_graph_operators(&arena, graph, false));
    if (of_tensors)
        g_string_append_printf(text, "; %s", of_tensors);
    if (blame->count)
        g_string_append_printf(text, "; and %s %s on",
                               rk_blame_text(&arena, blame, blame->each_cures ? "and" : "or"),
                               blame->each_cures && blame->count > 1 ? "are" : "is");
    return g_string_free(text, FALSE);
}

static const char *deed_of(const rk_replayed *replayed) {
    switch (replayed->kind) {
    case RK_WRONG_RESULT:
        return g_str_equal(replayed->run.wrong.difference, "shape")   ? "gives a wrong shape"
               : g_str_equal(replayed->run.wrong.difference, "dtype") ? "gives a wrong dtype"
                                                                      : "gives a wrong result";
    case RK_REFUSAL:
        return "is refused";
    case RK_INTERNAL_ERROR:
        return "meets an internal error";
    case RK_ABORT:
        return "aborts";
    case RK_HANG:
        return "hangs";
    case RK_LEAK:
        return "leaks memory";
    case RK_MEMORY:
        return "takes excessive memory";
    case RK_UNINITIALIZED:
        return "gives a result from unwritten memory";
    case RK_OUT_OF_BOUNDS:
        return "goes out of bounds";
    case RK_USE_AFTER_FREE:
        return "uses freed memory";
    default:
        return "crashes";
    }
}

/* A pass that rewrites one pattern has a fault for each thing that it overlooks. The others have code of
 * their own for each operator, but one check that is missing there gives one message, or one trigger. */
static char *cause_of(const rk_graph_fault *fault, const rk_explanation *explanation, const char *target) {
    RK_SCOPED_ARENA(arena);
    const char *passes = rk_blame_text(&arena, &fault->blame, "and");
    rk_blame narrow = rk_blame_narrowed(&fault->blame);
    if (narrow.count) {
        const char *key = explanation->is_overlooked ? explanation->key : "",
                   *need = rk_sentence(&arena, "%.*s", (int)strcspn(key, ": "), key);
        /* Some value or size is needed by nearly any fault, and does not make two of them one. */
        if (g_strv_contains((const char *[]){"", "value", "values", "size", NULL}, need))
            need = rk_kinds[fault->replayed.kind].name;
        return rk_finding_id(target,
                             rk_sentence(&arena, "%s %s", rk_blame_text(&arena, &narrow, "and"), need));
    }
    if (fault->blame.count && fault->replayed.kind == RK_REFUSAL)
        return rk_finding_id(target, rk_sentence(&arena, "%s%s", passes, rk_refusal_words(&fault->replayed)));
    if (!fault->blame.count || !explanation->is_overlooked)
        return NULL;
    g_auto(GStrv) clauses = g_strsplit(explanation->trigger, " and ", 2);
    return rk_finding_id(target, rk_sentence(&arena, "%s %s", *fault->blame.passes, *clauses));
}

void rk_fault_describe(const rk_graph_fault *fault, const rk_explanation *explanation, rk_finding *finding) {
    RK_SCOPED_ARENA(arena);
    const rk_blame *blame = &fault->blame;
    const rk_graph *graph = fault->item.graph;
    const char *subject = rk_is_model_file(graph) ? "A whole model"
                                                  : rk_sentence(&arena, "A graph of %s",
                                                                rk_graph_operators(&arena, graph, false)),
               *passes = rk_blame_text(&arena, blame, "and"), *summary = fault->replayed.summary;
    finding->title = g_strdup_printf(
        "%s %s%s%s%s%s", subject, deed_of(&fault->replayed), blame->count ? " under " : "", passes,
        explanation->is_overlooked ? " when " : "", explanation->is_overlooked ? explanation->trigger : "");
    finding->trigger = trigger_of(fault, explanation->trigger);
    finding->summary = !blame->count
                           ? g_strdup(summary)
                           : g_strdup_printf("%s%s To avoid it, turn off %s.", summary,
                                             g_str_has_suffix(summary, ".") ? "" : ".",
                                             rk_blame_text(&arena, blame, blame->each_cures ? "or" : "and"));
    for (size_t i = 0; i < blame->count; i++)
        g_tree_insert(finding->passes, g_strdup(blame->passes[i]), NULL);
    finding->cause = cause_of(fault, explanation, finding->target);
}
