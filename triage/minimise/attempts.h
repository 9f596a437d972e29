/* Attempts at variants of a failing case, cached and within a budget. */
#ifndef RK_TRIAGE_MINIMISE_ATTEMPTS_H
#define RK_TRIAGE_MINIMISE_ATTEMPTS_H

#include "case/formats/wire.h"

#include <glib.h>

typedef enum rk_attempt {
    RK_UNTRIED, /* it fails the gate, the budget is spent, or the attempt showed nothing */
    RK_ACCEPTED,
    RK_REFUSED,
    RK_FAILS_ALIKE,
    RK_FAILS_WEAKLY, /* the same fault, but it would make a worse report */
    RK_FAILS_OTHERWISE,
} rk_attempt;

/* The caller sets the first four members, and leaves the rest zero. */
typedef struct rk_attempts {
    rk_attempt (*run)(void *context, const rk_case *item); /* may set `left` to 0 */
    void *context;
    unsigned left;          /* calls of `run` */
    unsigned failures_left; /* calls that fail, which cost the most */
    unsigned used;
    bool was_cached; /* of the last attempt */
    GHashTable *cache;
} rk_attempts;

rk_attempt rk_try(rk_attempts *attempts, const rk_case *item);
bool rk_attempts_spent(const rk_attempts *attempts);
/* Empties the cache. */
void rk_attempts_clear(rk_attempts *attempts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_attempts, rk_attempts_clear)

#endif
