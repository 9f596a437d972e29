/* Runs a case in a worker, and says what came of it. */
#ifndef RK_TRIAGE_REPLAY_H
#define RK_TRIAGE_REPLAY_H

#include "host/worker.h"

/* Its strings are static, or live in the arena. */
typedef struct rk_replayed {
    rk_run run;
    const char *status; /* "ok", "rejected", "unsupported", "over-budget" or "finding" */
    rk_kind kind;
    const char *signature;     /* NULL unless it is a finding */
    const char *summary;       /* of a finding; otherwise why the case gave no result, or "" */
    const char *site, *access; /* as in rk_verdict */
    const char *log;           /* "" unless the process died */
    unsigned milliseconds;     /* that it took */
    bool needs_checker, after_refusal, needs_trace; /* as in rk_verdict */
} rk_replayed;

/* Whether it is a finding that an oracle made, rather than a death or an internal error. */
static inline bool rk_is_judged(const rk_replayed *replayed) {
    return replayed->run.wrong.kind && replayed->run.wrong.kind != RK_INTERNAL_ERROR;
}

/* Whether it crashed at an address in the first page. */
bool rk_is_null_access(const rk_replayed *replayed);

/* A canary hit is replayed again with `trace`, to name the instruction that wrote. */
bool rk_replay(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
               rk_replayed *replayed, GError **error);

/* The two halves of rk_replay. The second does nothing unless `needs_trace` is set. */
bool rk_replay_once(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                    rk_replayed *replayed, GError **error);
bool rk_replay_trace(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                     rk_replayed *replayed, GError **error);

#endif
