#include "triage/review.h"

#include "harnesses/oracles/oracle.h"
#include "harnesses/search/large.h"
#include "triage/headline.h"
#include "triage/recheck.h"
#include "triage/signature/verdict.h"
#include "triage/validity.h"

static const char *fuzzed_name(const rk_finding *finding) {
    GTreeNode *fuzzed = g_tree_node_first(finding->conditions);
    const rk_operator *described = rk_operator_find(finding->op);
    return fuzzed ? g_tree_node_key(fuzzed) : described ? described->name : finding->op;
}

static void suspect(const rk_finding *finding, const char *file, rk_arena *arena, GArray *suspects) {
    rk_suspect one = {rk_arena_string(arena, fuzzed_name(finding)), {0}};
    if (rk_recheck_case(finding, file, arena, &one.item, NULL))
        g_array_append_val(suspects, one);
}

static bool is_hurried(const rk_triage_options *options) {
    return options->hurry && options->hurry(options->context);
}

bool rk_review_findings(rk_triage *triage, rk_worker *worker, rk_arena *arena, GArray *suspects,
                        GError **error) {
    const rk_triage_options *options = &triage->options;
    rk_run_options limits = {.milliseconds = options->milliseconds, .cap = options->cap};
    g_autoptr(GPtrArray) findings = rk_registry_unchecked(triage);
    for (guint i = 0; i < findings->len && !is_hurried(options); i++) {
        rk_finding *finding = findings->pdata[i];
        g_auto(rk_recheck) recheck = {0};
        if (!rk_recheck_finding(worker, finding, &limits, &recheck, error))
            return false;
        if (recheck.outcome == RK_UNTESTED || recheck.outcome == RK_UNREADABLE)
            continue;
        g_autofree char *signature = rk_signature_today(finding->signature, finding->op);
        bool is_open = !rk_finding_is_fixed(finding),
             fails = recheck.outcome == RK_FAILS || recheck.outcome == RK_DIFFERS,
             is_unchanged = fails ? is_open && g_str_equal(recheck.detail, signature) : !is_open;
        /* A fix may cover the minimal case alone. */
        if (!is_unchanged)
            suspect(finding, fails ? "case.json" : "original.pb", arena, suspects);
        /* One that has come back is replayed again until triage has reopened it. */
        if (is_open || !fails)
            rk_registry_check(triage, finding, fails && is_unchanged);
    }
    return true;
}

static bool explain_stored(rk_triage *triage, rk_worker *worker, rk_runner *runner, rk_finding *finding,
                           GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_triage_options options = triage->options;
    options.oracles = finding->oracle ? rk_oracles_up_to(finding->oracle) : 0;
    rk_run_options run = {.fresh = true,
                          .no_outputs = true,
                          .oracles = options.oracles,
                          .milliseconds =
                              finding->kind == RK_HANG ? rk_short_limit(&options) : options.milliseconds,
                          .cap = options.cap};
    g_autofree char *signature = rk_signature_today(finding->signature, finding->op);
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    rk_case item;
    rk_replayed first;
    if (!rk_recheck_case(finding, "case.json", &arena, &item, NULL))
        return true;
    if (!rk_replay(worker, &arena, &item, &run, &first, error))
        return false;
    if (g_strcmp0(first.signature, signature) != 0)
        return true;
    rk_investigation investigation = {.options = &options,
                                      .worker = worker,
                                      .skip_list = rk_registry_notes(triage, fuzzed_name(finding))->skip_list,
                                      .arena = &arena,
                                      .original = &item,
                                      .first = &first,
                                      .flaky = finding->rate > 0,
                                      .is_large = rk_case_is_large(&item),
                                      .others = others};
    rk_conclusion conclusion;
    if (!rk_investigate(&investigation, &conclusion, error))
        return false;
    if (!conclusion.holds || conclusion.was_cut_short)
        return true;
    g_auto(GStrv) details = rk_headline_details(&conclusion);
    rk_headline_write(finding, &conclusion, worker);
    rk_ask_library_of_validity(finding, &conclusion, worker, runner);
    rk_registry_complete(triage, finding, (const char *const *)details);
    return true;
}

bool rk_explain_stored(rk_triage *triage, rk_worker *worker, rk_runner *runner, GError **error) {
    const rk_triage_options *options = &triage->options;
    g_autoptr(GPtrArray) findings = rk_registry_unexplained(triage);
    g_autoptr(GTimer) timer = g_timer_new();
    for (guint i = 0; i < findings->len && !is_hurried(options) &&
                      (!options->defer || i == 0 || g_timer_elapsed(timer, NULL) < options->slow_seconds);
         i++)
        if (!explain_stored(triage, worker, runner, findings->pdata[i], error))
            return false;
    return true;
}
