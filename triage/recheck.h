/* Whether a stored finding fails on a target. */
#ifndef RK_TRIAGE_RECHECK_H
#define RK_TRIAGE_RECHECK_H

#include "findings/finding.h"

typedef struct rk_recheck {
    enum { RK_FAILS, RK_DIFFERS, RK_PASSES, RK_REJECTS, RK_UNTESTED, RK_UNREADABLE } outcome;
    char *detail; /* the signature, or why there was no result; may be NULL */
} rk_recheck;
void rk_recheck_clear(rk_recheck *recheck);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_recheck, rk_recheck_clear)

/* Reads the finding's "case.json" or "original.pb" as it is to be replayed: `expected` counts only where a
 * user gave it. */
bool rk_recheck_case(const rk_finding *finding, const char *file, rk_arena *arena, rk_case *item,
                     GError **error);
/* Of `limits` it reads the time and the cap. A wrong result passes only where its oracle has judged it. */
bool rk_recheck_finding(rk_worker *worker, const rk_finding *finding, const rk_run_options *limits,
                        rk_recheck *recheck, GError **error);

#endif
