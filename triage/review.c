#include "triage/review.h"

#include "triage/recheck.h"

static void suspect(const rk_finding *finding, const char *file, rk_arena *arena, GArray *suspects) {
    GTreeNode *fuzzed = g_tree_node_first(finding->conditions);
    const rk_operator *described = rk_operator_find(finding->op);
    rk_suspect one = {rk_arena_string(arena, fuzzed      ? g_tree_node_key(fuzzed)
                                             : described ? described->name
                                                         : finding->op),
                      {0}};
    if (rk_recheck_case(finding, file, arena, &one.item, NULL))
        g_array_append_val(suspects, one);
}

bool rk_review_findings(rk_triage *triage, rk_worker *worker, rk_arena *arena, GArray *suspects,
                        GError **error) {
    const rk_triage_options *options = &triage->options;
    rk_run_options limits = {.milliseconds = options->milliseconds, .cap = options->cap};
    g_autoptr(GPtrArray) findings = rk_registry_unchecked(triage);
    for (guint i = 0; i < findings->len && !(options->hurry && options->hurry(options->context)); i++) {
        rk_finding *finding = findings->pdata[i];
        g_auto(rk_recheck) recheck = {0};
        if (!rk_recheck_finding(worker, finding, &limits, &recheck, error))
            return false;
        if (recheck.outcome == RK_UNTESTED || recheck.outcome == RK_UNREADABLE)
            continue;
        bool is_open = !rk_finding_is_fixed(finding),
             fails = recheck.outcome == RK_FAILS || recheck.outcome == RK_DIFFERS,
             is_unchanged = fails ? is_open && g_str_equal(recheck.detail, finding->signature) : !is_open;
        /* A fix may cover the minimal case alone. */
        if (!is_unchanged)
            suspect(finding, fails ? "case.json" : "original.pb", arena, suspects);
        /* One that has come back is replayed again until triage has reopened it. */
        if (is_open || !fails)
            rk_registry_check(triage, finding, fails && is_unchanged);
    }
    return true;
}
