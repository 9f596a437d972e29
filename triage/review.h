/* Brings a campaign's findings up to date with a new build of the library. */
#ifndef RK_TRIAGE_REVIEW_H
#define RK_TRIAGE_REVIEW_H

#include "triage/registry.h"
#include "triage/reproduce/runner.h"

/* A stored case that may now be a finding that the registry lacks. It lives in the arena. */
typedef struct rk_suspect {
    const char *name; /* of its operator, as it is fuzzed */
    rk_case item;
} rk_suspect;

/* Replays each finding that has not been on this build. One whose fault is gone becomes fixed; one that
 * cannot be replayed stays as it is. Adds rk_suspects, for the caller to triage. */
bool rk_review_findings(rk_triage *triage, rk_worker *worker, rk_arena *arena, GArray *suspects,
                        GError **error);

/* Gives a title, a trigger, a cause and a priority to each open finding that has not been explained, because
 * an earlier release wrote it or its campaign ended first. Its ID and its other files stay as they are. A
 * campaign spends only a share of its time on this, and the next goes on. */
bool rk_explain_stored(rk_triage *triage, rk_worker *worker, rk_runner *runner, GError **error);

#endif
