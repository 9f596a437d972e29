/* The structure-aware mutator and crossover that both engines call. */
#ifndef RK_HARNESSES_MUTATOR_H
#define RK_HARNESSES_MUTATOR_H

#include "harnesses/decoder.h"

enum { RK_POOL_CASES = 64, RK_FAVOURED_CASES = 384, RK_POOL_BYTES = 2040 };

typedef struct rk_pooled {
    uint64_t size;
    uint8_t bytes[RK_POOL_BYTES];
} rk_pooled;

/* Accepted cases, which the mutator prefers as parents: a sample of the recent ones, and the latest of those
 * that reached something new. Starts zeroed, and may be shared between processes that take turns. */
typedef struct rk_pool {
    uint64_t offered, favours;
    uint64_t in_hand; /* one more than the favoured slot that the last mutant came from, or 0 */
    rk_pooled recent[RK_POOL_CASES], favoured[RK_FAVOURED_CASES];
} rk_pool;

void rk_pool_offer(rk_pool *pool, rk_bytes accepted);
void rk_pool_favour(rk_pool *pool, rk_bytes accepted);
/* The last mutant ended its process. If its parent was favoured it no longer is, since more children would do
 * so. */
void rk_pool_blame(rk_pool *pool);

/* Each gives a case that has passed the gate. `pool` may be NULL. */
rk_case rk_mutant(rk_arena *arena, const rk_subject *subject, rk_pool *pool, rk_bytes parent, uint64_t seed);
/* Differs from `parent`, which it leaves as it is, only in shapes and values. A library that has built a
 * session or a kernel for the one can use it for the other. */
rk_case rk_sibling(rk_arena *arena, const rk_subject *subject, const rk_case *parent, uint64_t seed);
rk_case rk_crossover(rk_arena *arena, const rk_subject *subject, rk_bytes first, rk_bytes second,
                     uint64_t seed);

/* Serialises a case into an engine's buffer, and returns its size. One that does not fit is replaced by a
 * short stream of choices. */
size_t rk_hand_over(rk_arena *arena, const rk_case *item, uint8_t *buffer, size_t capacity);
/* Writes enough random bytes to decode a case from, and returns how many. */
size_t rk_random_choices(rk_choices *choices, uint8_t *buffer, size_t capacity);

#endif
