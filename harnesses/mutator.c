#include "harnesses/mutator.h"

#include "harnesses/mutations.h"

#include <string.h>

static void store(rk_pooled *slot, rk_bytes accepted) {
    memcpy(slot->bytes, accepted.data, accepted.size);
    slot->size = accepted.size;
}

void rk_pool_offer(rk_pool *pool, rk_bytes accepted) {
    if (accepted.size > RK_POOL_BYTES)
        return;
    uint64_t turn = pool->offered++;
    if (turn < RK_POOL_CASES || turn % 5 == 0)
        store(&pool->recent[turn % RK_POOL_CASES], accepted);
}

void rk_pool_favour(rk_pool *pool, rk_bytes accepted) {
    if (accepted.size <= RK_POOL_BYTES)
        store(&pool->favoured[pool->favours++ % RK_FAVOURED_CASES], accepted);
}

void rk_pool_blame(rk_pool *pool) {
    if (pool->in_hand)
        pool->favoured[(pool->in_hand - 1) % RK_FAVOURED_CASES].size = 0;
}

static rk_bytes pick_recent(const rk_pool *pool, rk_choices *choices) {
    const rk_pooled *slot =
        &pool->recent[rk_choose(choices, pool->offered < RK_POOL_CASES ? pool->offered : RK_POOL_CASES)];
    return (rk_bytes){slot->bytes, slot->size};
}

/* New code tends to lie beside the newest, so those get a share of their own. Empty for one that was blamed.
 */
static rk_bytes pick_favoured(rk_pool *pool, rk_choices *choices) {
    enum { NEWEST = 12 };
    uint64_t span = rk_choose(choices, 3) ? RK_FAVOURED_CASES : NEWEST;
    uint64_t age = rk_choose(choices, pool->favours < span ? pool->favours : span);
    pool->in_hand = (pool->favours - 1 - age) % RK_FAVOURED_CASES + 1;
    const rk_pooled *slot = &pool->favoured[pool->in_hand - 1];
    return (rk_bytes){slot->bytes, slot->size};
}

static void drop_model(rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++)
        arrays[i]->constant = false;
    item->static_shapes = item->unoptimized = false;
}

/* What belongs to one run of the parent is not inherited. Models of their own are slow, so only one child in
 * `rarity` keeps one. */
static void start_child(rk_draft *draft, unsigned rarity) {
    rk_case *item = draft->item;
    item->expected = (rk_arrays){0};
    item->transformation_count = 0;
    item->threads = 0;
    if (!rk_one_in(draft, rarity))
        drop_model(item);
}

static rk_case checked(rk_draft *draft, const rk_subject *subject) {
    return rk_case_check(draft->item, NULL) == RK_OK ? *draft->item
                                                     : rk_draw_case(draft->arena, subject, draft->choices);
}

rk_case rk_mutant(rk_arena *arena, const rk_subject *subject, rk_pool *pool, rk_bytes parent, uint64_t seed) {
    rk_choices choices = rk_choices_of_seed(seed);
    uint64_t source = rk_choose(&choices, 20), pooled = pool ? pool->offered : 0;
    rk_bytes favoured = {0};
    if (pool)
        pool->in_hand = 0;
    if (source < (subject->described ? 12 : 6) || (source < 15 && !pooled))
        return rk_draw_case(arena, subject, &choices);
    if (pool && pool->favours && rk_choose(&choices, 3))
        favoured = pick_favoured(pool, &choices);
    bool is_favoured = favoured.size > 0;
    if (is_favoured)
        parent = favoured;
    else if (source < 15)
        parent = pick_recent(pool, &choices);
    rk_case item = rk_decode(arena, subject, parent);
    rk_draft draft = {.choices = &choices, .arena = arena, .item = &item};
    start_child(&draft, is_favoured ? 4 : 8);
    do
        rk_mutate(&draft, subject, rk_one_in(&draft, is_favoured ? 4 : 2) ? RK_BREAKING : RK_VARYING);
    while (rk_one_in(&draft, is_favoured ? 3 : 4));
    if (rk_one_in(&draft, 8))
        rk_mutate(&draft, subject, RK_PRESENTING);
    if (is_favoured && rk_one_in(&draft, 6))
        rk_mutate(&draft, subject, RK_MODELLING);
    return checked(&draft, subject);
}

rk_case rk_sibling(rk_arena *arena, const rk_subject *subject, const rk_case *parent, uint64_t seed) {
    rk_choices choices = rk_choices_of_seed(seed);
    rk_case item = rk_case_copy(arena, parent);
    rk_draft draft = {.choices = &choices, .arena = arena, .item = &item};
    drop_model(&item);
    do
        rk_mutate_data(&draft, subject, rk_one_in(&draft, 2) ? RK_BREAKING : RK_VARYING);
    while (rk_one_in(&draft, 3));
    return checked(&draft, subject);
}

rk_case rk_crossover(rk_arena *arena, const rk_subject *subject, rk_bytes first, rk_bytes second,
                     uint64_t seed) {
    rk_choices choices = rk_choices_of_seed(seed);
    rk_case item = rk_decode(arena, subject, first), other = rk_decode(arena, subject, second);
    rk_draft draft = {.choices = &choices, .arena = arena, .item = &item};
    size_t index =
        rk_choose(&choices, item.input_count < other.input_count ? item.input_count : other.input_count);
    rk_array *own = rk_case_input(&item, index), *given = rk_case_input(&other, index);
    if (other.attr_count && rk_one_in(&draft, 2)) {
        rk_case_set(arena, &item, other.attrs[rk_choose(&choices, other.attr_count)]);
    } else if (own && given && rk_array_count(own) <= RK_DRAFT_ELEMENTS &&
               rk_array_count(given) <= RK_DRAFT_ELEMENTS) {
        /* The other's values, and half the time its shape too. */
        rk_array cast = rk_array_cast(arena, given, own->dtype);
        *own = rk_one_in(&draft, 2) ? cast : rk_array_resized(arena, &cast, own->shape);
    }
    start_child(&draft, 8);
    return checked(&draft, subject);
}

size_t rk_random_choices(rk_choices *choices, uint8_t *buffer, size_t capacity) {
    size_t size = capacity < 192 ? capacity : 192;
    for (size_t i = 0; i < size; i++)
        buffer[i] = (uint8_t)rk_choose(choices, 256);
    return size;
}

size_t rk_hand_over(rk_arena *arena, const rk_case *item, uint8_t *buffer, size_t capacity) {
    rk_bytes packed = rk_case_pack(arena, item);
    if (packed.size <= capacity) {
        memcpy(buffer, packed.data, packed.size);
        return packed.size;
    }
    rk_choices choices = rk_choices_of_seed(rk_hash(0, packed.data, packed.size));
    return rk_random_choices(&choices, buffer, capacity);
}
