/* Makes a failing case small and plain. */
#ifndef RK_TRIAGE_MINIMISE_MINIMISER_H
#define RK_TRIAGE_MINIMISE_MINIMISER_H

#include "triage/minimise/attempts.h"

typedef struct rk_minimiser_options {
    /* A size or an integer becomes 0 or 1, or stays: one that sits at a limit on memory or time would fail on
     * no other machine. */
    bool keeps_sizes;
    /* A size may become 0. Without this none does, since an empty tensor is a fault of its own in many a
     * function, and would take the blame. */
    bool may_empty;
    /* Optional. A case for which it is false is not tried. `context` is that of the attempts. */
    bool (*admits)(void *context, const rk_case *item);
} rk_minimiser_options;

/* Edits `item`, which fails, until no edit gives RK_FAILS_ALIKE or the attempts are spent. The result lives
 * in `arena`, and has no `expected`. */
rk_case rk_minimise(rk_arena *arena, const rk_case *item, rk_attempts *attempts,
                    const rk_minimiser_options *options);

#endif
