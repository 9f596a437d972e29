/* From failing cases to finished findings. docs/triage.md describes the steps. */
#ifndef RK_TRIAGE_TRIAGE_H
#define RK_TRIAGE_TRIAGE_H

#include "case/case.h"
#include "host/worker.h"
#include "triage/event.h"
#include "triage/registry.h"
#include "triage/replay.h"

/* One thread's workers, started when first needed. */
typedef struct rk_triager rk_triager;

/* `scratch` is a folder that only this triager uses. */
rk_triager *rk_triager_new(rk_triage *triage, const char *scratch);
/* Gives a new triager a worker to own, which spares loading the library. It was started with only `against`
 * set. */
void rk_triager_adopt(rk_triager *triager, rk_worker *worker);
void rk_triager_free(rk_triager *triager);

/* If the library's build has changed, replays the stored findings: see triage/review.h. It does so once for
 * all threads, and comes before any use of skips. rk_triage_case calls it too. */
bool rk_triage_review(rk_triager *triager, GError **error);
/* Replays a case once, in a child that may have run others. `replayed` lives in the arena. */
bool rk_triage_replay(rk_triager *triager, rk_arena *arena, const rk_case *item, rk_replayed *replayed,
                      GError **error);

/* Replays, groups, minimises, explains, writes and checks, and learns what to skip. `name` is the operator as
 * it is fuzzed. */
bool rk_triage_case(rk_triager *triager, const char *name, const rk_case *item, rk_event event,
                    rk_triaged *triaged, GError **error);

#endif
