/* Other sizes for a call or a graph that was cut out of a model. */
#ifndef RK_CAMPAIGN_MODELS_RESIZE_H
#define RK_CAMPAIGN_MODELS_RESIZE_H

#include "triage/replay.h"

typedef enum rk_validity {
    RK_NOT_VALID,   /* the specification forbids a node, or the library refuses one */
    RK_MAYBE_VALID, /* a node gave no result for another reason, and the specification is silent */
    RK_VALID,
} rk_validity;

/* Asks Rankle's own kernels and the library about each node. */
rk_validity rk_validity_of(rk_worker *worker, const rk_run_options *limits, const rk_case *item);

/* Each size that is a multiple of `from` becomes that multiple of `to`: in shapes, in short lists of integers
 * and in attributes. Indices wrap. The result shares with `item`, and may fail the gate. */
rk_case rk_resized(rk_arena *arena, const rk_case *item, int64_t from, int64_t to);
/* The greatest size in its tensors' shapes and short lists that is below `limit`; or 0. */
int64_t rk_size_below(const rk_case *item, int64_t limit);

/* Makes each size above `largest` small, where the result has at least that validity. */
rk_case rk_shrunk(rk_worker *worker, const rk_run_options *limits, rk_arena *arena, const rk_case *item,
                  int64_t largest, rk_validity least);

#endif
