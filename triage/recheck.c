#include "triage/recheck.h"

#include "harnesses/oracles/oracle.h"
#include "triage/graphs/fault.h"

#include <string.h>

void rk_recheck_clear(rk_recheck *recheck) {
    g_free(recheck->detail);
}

/* None for a process that died, so that its fault is not hidden behind a wrong result. Where the reference
 * knows the answer it can stand in for a second call. */
static unsigned oracles_of(const rk_finding *finding) {
    unsigned own = finding->oracle ? rk_oracle_named(finding->oracle) : 0;
    return own & (RK_ORACLE_AGAINST | RK_ORACLE_TRANSFORM) ? own | RK_ORACLE_REFERENCE : own;
}

bool rk_recheck_case(const rk_finding *finding, const char *file, rk_arena *arena, rk_case *item,
                     GError **error) {
    if (!rk_finding_case(finding, NULL, file, arena, item, error))
        return false;
    if (oracles_of(finding) != RK_ORACLE_EXPECTED)
        item->expected = (rk_arrays){0};
    return true;
}

static bool is_same_failure(const rk_finding *finding, const rk_replayed *replayed) {
    if (finding->oracle || rk_is_judged(replayed))
        return finding->kind == replayed->kind || strcmp(finding->signature, replayed->signature) == 0;
    return rk_is_same_fault(finding->signature, replayed->signature);
}

static rk_recheck outcome_of(const rk_finding *finding, const rk_replayed *replayed) {
    const rk_run *run = &replayed->run;
    /* A graph's finding is signed by the pass to blame, which a replay does not know. */
    if (finding->kind == replayed->kind && rk_is_judged(replayed) &&
        g_str_has_prefix(replayed->signature, RK_GRAPH_OP "("))
        return (rk_recheck){RK_FAILS, g_strdup(finding->signature)};
    if (replayed->kind)
        return (rk_recheck){is_same_failure(finding, replayed) ? RK_FAILS : RK_DIFFERS,
                            g_strdup(replayed->signature)};
    if (run->died || run->status == RK_UNSUPPORTED)
        return (rk_recheck){RK_UNTESTED, g_strdup(replayed->summary)};
    if (run->status != RK_OK)
        return (rk_recheck){RK_REJECTS, g_strdup(replayed->summary)};
    if (!finding->oracle || run->compared)
        return (rk_recheck){RK_PASSES, NULL};
    return (rk_recheck){RK_UNTESTED,
                        oracles_of(finding) & RK_ORACLE_AGAINST
                            ? g_strdup_printf("only a second target can judge it: give --against %s",
                                              finding->against ? finding->against : "T2")
                            : g_strdup_printf("the oracle `%s` cannot judge it here", finding->oracle)};
}

bool rk_recheck_finding(rk_worker *worker, const rk_finding *finding, const rk_run_options *limits,
                        rk_recheck *recheck, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    g_autoptr(GError) unreadable = NULL;
    if (!rk_recheck_case(finding, "case.json", &arena, &item, &unreadable)) {
        *recheck = (rk_recheck){RK_UNREADABLE, g_strdup(unreadable->message)};
        return true;
    }
    rk_run_options options = {.no_outputs = true,
                              .oracles = oracles_of(finding),
                              .milliseconds = limits->milliseconds,
                              .cap = limits->cap};
    if (item.graph)
        options = rk_graph_limits(&(rk_triage_options){.oracles = options.oracles,
                                                       .milliseconds = options.milliseconds,
                                                       .cap = options.cap},
                                  &item);
    options.fresh = true;
    rk_replayed replayed = {0};
    for (unsigned i = 0; i < rk_finding_attempts(finding) && !replayed.kind; i++)
        if (!rk_replay(worker, &arena, &item, &options, &replayed, error))
            return false;
    *recheck = outcome_of(finding, &replayed);
    return true;
}
