/* Making what was cut out of a model small, and keeping it valid. */
#ifndef RK_CAMPAIGN_MODELS_SHRINK_H
#define RK_CAMPAIGN_MODELS_SHRINK_H

#include "triage/replay.h"

typedef enum rk_validity {
    RK_NOT_VALID,   /* the specification forbids a node, or the library refuses one */
    RK_MAYBE_VALID, /* a node gave no result for another reason, and the specification is silent */
    RK_VALID,
} rk_validity;

/* Asks Rankle's own kernels and the library about each node. */
rk_validity rk_validity_of(rk_worker *worker, const rk_run_options *limits, const rk_case *item);

/* Makes each size above `largest` small, where the result has at least that validity. */
rk_case rk_shrunk(rk_worker *worker, const rk_run_options *limits, rk_arena *arena, const rk_case *item,
                  int64_t largest, rk_validity least);

#endif
