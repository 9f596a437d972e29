/* Attempts at variants of a failing case, cached and within a budget. */
#ifndef RK_TRIAGE_TRIALS_H
#define RK_TRIAGE_TRIALS_H

#include "case/wire.h"

#include <glib.h>

typedef enum rk_trial {
    RK_UNTRIED, /* it fails the gate, the budget is spent, or the attempt showed nothing */
    RK_ACCEPTED,
    RK_REFUSED,
    RK_FAILS_ALIKE,
    RK_FAILS_WEAKLY, /* the same fault, but it would make a worse report */
    RK_FAILS_OTHERWISE,
} rk_trial;

/* The caller sets the first four members, and leaves the rest zero. */
typedef struct rk_trials {
    rk_trial (*run)(void *context, const rk_case *item); /* may set `left` to 0 */
    void *context;
    unsigned left;          /* calls of `run` */
    unsigned failures_left; /* calls that fail, which cost the most */
    unsigned used;
    bool was_cached; /* of the last attempt */
    GHashTable *cache;
} rk_trials;

rk_trial rk_try(rk_trials *trials, const rk_case *item);
bool rk_trials_spent(const rk_trials *trials);
/* Empties the cache. */
void rk_trials_clear(rk_trials *trials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_trials, rk_trials_clear)

#endif
