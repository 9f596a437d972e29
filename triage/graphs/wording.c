#include "triage/graphs/wording.h"

#include "harnesses/oracles/comparison/compare.h"
#include "host/text/pattern.h"
#include "triage/graphs/parts.h"

#include <rankle/model_file.h>

/* One that rewrites one pattern. Others, such as constant folding, have a way to go wrong for each operator.
 */
static bool has_narrow_pass(const rk_blame *blame) {
    for (size_t i = 0; i < blame->count; i++)
        if (rk_pattern_matches("Fus(e|ion)|Eliminat|Remov|Rewrite", blame->passes[i]))
            return true;
    return false;
}

const char *rk_fault_signature(rk_arena *arena, const rk_graph_fault *fault) {
    const rk_replayed *replayed = &fault->replayed;
    if (!rk_is_judged(replayed))
        return replayed->signature;
    /* Whole models have no operators to be told apart by. */
    if (rk_is_model_file(fault->item.graph) && !has_narrow_pass(&fault->blame))
        return rk_sentence(arena, "%s, in a model of %zu bytes", replayed->signature,
                           rk_model_size(fault->item.graph));
    if (!fault->blame.count)
        return replayed->signature;
    const char *place = rk_blame_text(arena, &fault->blame, "and"),
               *difference = replayed->run.wrong.difference;
    if (!has_narrow_pass(&fault->blame))
        place = rk_sentence(arena, "%s on %s", place, rk_graph_operators(arena, fault->item.graph, true));
    if (replayed->kind != RK_WRONG_RESULT)
        return rk_sentence(arena, "%s in %s", rk_kinds[replayed->kind].name, place);
    return rk_sentence(arena, "wrong result in %s: %s", place,
                       g_str_equal(difference, "non-finite") ? "value" : difference);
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

void rk_fault_describe(const rk_graph_fault *fault, rk_finding *finding) {
    RK_SCOPED_ARENA(arena);
    const rk_blame *blame = &fault->blame;
    const rk_graph *graph = fault->item.graph;
    const char *subject = rk_is_model_file(graph) ? "A whole model"
                                                  : rk_sentence(&arena, "A graph of %s",
                                                                rk_graph_operators(&arena, graph, false)),
               *passes = rk_blame_text(&arena, blame, "and"), *summary = fault->replayed.summary;
    finding->title = g_strdup_printf("%s %s%s%s", subject, deed_of(&fault->replayed),
                                     blame->count ? " under " : "", passes);
    finding->summary = !blame->count
                           ? g_strdup(summary)
                           : g_strdup_printf("%s%s To avoid it, turn off %s.", summary,
                                             g_str_has_suffix(summary, ".") ? "" : ".",
                                             rk_blame_text(&arena, blame, blame->each_cures ? "or" : "and"));
    for (size_t i = 0; i < blame->count; i++)
        g_tree_insert(finding->passes, g_strdup(blame->passes[i]), NULL);
    if (has_narrow_pass(blame))
        finding->cause = rk_finding_id(finding->target, passes);
}
