/* What the minimiser's passes share. An attempt that fails costs a process, and one that passes next to
 * nothing, so every pass offers its boldest edit first. */
#ifndef RK_TRIAGE_MINIMISE_SHRINKER_H
#define RK_TRIAGE_MINIMISE_SHRINKER_H

#include "triage/minimise/attempts.h"
#include "triage/minimise/edits.h"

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

typedef struct rk_shrinker {
    rk_attempts *attempts;
    const rk_minimiser_options *options;
    rk_case best, draft;
    rk_arena kept, scratch; /* of the best case, and of the draft */
    bool fine;              /* bold edits have come to an end: try small steps too */
    unsigned adopted;
} rk_shrinker;

/* Makes the draft a copy of the best case, to be edited in `scratch`. */
rk_case *rk_shrinker_draft(rk_shrinker *shrinker);
/* True if the draft is now the best case, which ends the life of all that pointed into the last. A draft that
 * is refused is tried once more, after rk_shrinker_follow_totals. */
bool rk_shrinker_offer(rk_shrinker *shrinker);
/* Whether to look for the very least size that fails. Of a huge one, which overflows, that tells nothing. */
bool rk_shrinker_is_exact(const rk_shrinker *shrinker, int64_t size);
/* The next size to try in place of `size`, above `tried`; or -1. */
int64_t rk_shrinker_rung(const rk_shrinker *shrinker, int64_t size, int64_t tried);

void rk_shrink_all_sizes(rk_shrinker *shrinker);
void rk_shrink_linked_sizes(rk_shrinker *shrinker);
void rk_shrink_each_size(rk_shrinker *shrinker);
void rk_shrink_ranks(rk_shrinker *shrinker);
void rk_shrink_to_empty(rk_shrinker *shrinker);

void rk_shrink_shape_tensors(rk_shrinker *shrinker);
/* Where sizes are kept, a list of them may still become their product. */
void rk_shrink_to_products(rk_shrinker *shrinker);
/* Where the draft has resized its first tensor, a list that multiplied to that tensor's count, or added up to
 * one of its sizes, is made to do so again. False if there is none to change. */
bool rk_shrinker_follow_totals(rk_shrinker *shrinker);

void rk_shrink_kinds(rk_shrinker *shrinker);

void rk_shrink_all_values(rk_shrinker *shrinker);
void rk_shrink_to_fills(rk_shrinker *shrinker);
void rk_shrink_each_value(rk_shrinker *shrinker);
void rk_shrink_dtypes(rk_shrinker *shrinker);

#endif
