/* The structure-aware mutator and crossover that both engines call. */
#ifndef RK_HARNESSES_MUTATE_MUTATOR_H
#define RK_HARNESSES_MUTATE_MUTATOR_H

#include "harnesses/decoder.h"
#include "harnesses/search/pool.h"

/* A parent that is decoded once for several children. Starts zeroed; its user frees the arena. */
typedef struct rk_parent_cache {
    rk_arena arena;
    rk_case parent;
    uint64_t favoured; /* its number in the pool, or 0 */
    unsigned children_left;
} rk_parent_cache;

/* Each gives a case that has passed the gate. `pool` may be NULL. */
rk_case rk_mutant(rk_arena *arena, const rk_subject *subject, rk_pool *pool, rk_bytes parent, uint64_t seed);
/* The same, but faster over many calls. The case lasts until the next call. */
rk_case rk_cached_mutant(rk_parent_cache *cache, rk_arena *arena, const rk_subject *subject, rk_pool *pool,
                         rk_bytes parent, uint64_t seed);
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
