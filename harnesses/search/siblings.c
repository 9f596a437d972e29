#include "harnesses/search/siblings.h"

/* Nanoseconds, but for the last. */
enum { HARNESS_COST = 3000, MOST_CREDIT = 2000000, FEW_ELEMENTS = 512 };

void rk_siblings_earn(rk_siblings *siblings, uint64_t time) {
    if (siblings->credit < MOST_CREDIT)
        siblings->credit += time < MOST_CREDIT ? (int64_t)time : MOST_CREDIT;
}

void rk_siblings_note(rk_siblings *siblings, const rk_search *search, rk_bytes input, const rk_case *item,
                      const rk_merit *merit) {
    /* A fixed number of runs must not depend on the clock. */
    if (search->burst->runs || search->burst->byte_level || search->burst->repeat)
        return;
    if (siblings->in_hand)
        siblings->credit -= (int64_t)merit->cost + HARNESS_COST;
    else if (merit->cost > RK_USUAL_COST)
        rk_siblings_earn(siblings, merit->cost);
    if ((!siblings->in_hand || merit->kept) && siblings->credit > 0 && merit->status == RK_OK &&
        rk_case_elements(item) <= FEW_ELEMENTS) {
        rk_arena *arena = &siblings->arenas[siblings->parents++ % RK_COUNT(siblings->arenas)];
        rk_arena_reset(arena);
        siblings->parent = rk_decode(arena, search->subject, input);
    }
    siblings->in_hand = false;
}

bool rk_siblings_next(rk_siblings *siblings, const rk_search *search, rk_case *item) {
    siblings->in_hand = siblings->credit > 0 && siblings->parent.input_count;
    if (siblings->in_hand)
        *item = rk_sibling(search->arena, search->subject, &siblings->parent,
                           rk_choose(search->choices, UINT64_MAX));
    return siblings->in_hand;
}
