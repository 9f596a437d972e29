/* Brings a campaign's findings up to date with a new build of the library. */
#ifndef RK_TRIAGE_REVIEW_H
#define RK_TRIAGE_REVIEW_H

#include "triage/registry.h"

/* A stored case that may now be a finding that the registry lacks. It lives in the arena. */
typedef struct rk_suspect {
    const char *name; /* of its operator, as it is fuzzed */
    rk_case item;
} rk_suspect;

/* Replays each finding that has not been on this build. One whose fault is gone becomes fixed; one that
 * cannot be replayed stays as it is. Adds rk_suspects, for the caller to triage. */
bool rk_review_findings(rk_triage *triage, rk_worker *worker, rk_arena *arena, GArray *suspects,
                        GError **error);

#endif
