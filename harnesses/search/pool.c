#include "harnesses/search/pool.h"

#include <string.h>

static void store(rk_pooled *slot, rk_bytes item, uint64_t cost) {
    slot->cost = cost;
    memcpy(slot->bytes, item.data, item.size);
    slot->size = item.size;
}

static rk_bytes bytes_of(const rk_pooled *slot) {
    return (rk_bytes){slot->bytes, slot->size};
}

void rk_pool_offer(rk_pool *pool, rk_bytes accepted, uint64_t cost) {
    if (accepted.size > RK_POOL_BYTES)
        return;
    uint64_t turn = pool->offered++;
    if (turn < RK_RECENT_CASES || turn % 5 == 0)
        store(&pool->recent[turn % RK_RECENT_CASES], accepted, cost);
}

void rk_pool_favour(rk_pool *pool, rk_bytes novel, uint64_t cost) {
    if (novel.size <= RK_POOL_BYTES)
        store(&pool->favoured[pool->favours++ % RK_FAVOURED_CASES], novel, cost);
}

void rk_pool_suggest(rk_pool *pool, rk_bytes item) {
    if (item.size <= RK_POOL_BYTES && pool->suggestions < RK_SUGGESTED_CASES)
        store(&pool->suggested[pool->suggestions++], item, 0);
}

void rk_pool_blame(rk_pool *pool) {
    if (pool->in_hand)
        pool->favoured[(pool->in_hand - 1) % RK_FAVOURED_CASES].size = 0;
}

/* Their chances are such that each would get the same time. */
static const rk_pooled *one_of(const rk_pooled *first, const rk_pooled *second, rk_choices *choices) {
    return rk_choose(choices, first->cost + second->cost) < first->cost ? second : first;
}

rk_bytes rk_pool_recent(const rk_pool *pool, rk_choices *choices) {
    uint64_t filled = pool->offered < RK_RECENT_CASES ? pool->offered : RK_RECENT_CASES;
    const rk_pooled *first = &pool->recent[rk_choose(choices, filled)];
    const rk_pooled *second = &pool->recent[rk_choose(choices, filled)];
    return bytes_of(one_of(first, second, choices));
}

/* New code tends to lie beside the newest, so those get a share of their own. */
static const rk_pooled *any_favoured(const rk_pool *pool, rk_choices *choices) {
    enum { NEWEST = 12 };
    uint64_t span = rk_choose(choices, 3) ? RK_FAVOURED_CASES : NEWEST;
    uint64_t age = rk_choose(choices, pool->favours < span ? pool->favours : span);
    return &pool->favoured[(pool->favours - 1 - age) % RK_FAVOURED_CASES];
}

rk_bytes rk_pool_favoured(const rk_pool *pool, rk_choices *choices, uint64_t *number) {
    const rk_pooled *first = any_favoured(pool, choices);
    const rk_pooled *second = any_favoured(pool, choices);
    const rk_pooled *slot = one_of(first, second, choices);
    *number = slot->size ? (uint64_t)(slot - pool->favoured) + 1 : 0;
    return bytes_of(slot);
}

rk_bytes rk_pool_take_suggestion(rk_pool *pool) {
    return pool->suggestions ? bytes_of(&pool->suggested[--pool->suggestions % RK_SUGGESTED_CASES])
                             : (rk_bytes){0};
}
