/* Numbers and shapes from choices. */
#include "harnesses/generate/draft.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define PICK_FROM(draft, table) ((table)[rk_choose((draft)->choices, RK_COUNT(table))])

void rk_need_opset(rk_draft *draft, int64_t opset) {
    if (draft->item->opset < opset)
        draft->item->opset = opset;
}

int64_t rk_pick(rk_draft *draft, int64_t least, int64_t most) {
    if (most <= least)
        return least;
    return (int64_t)((uint64_t)least + rk_choose(draft->choices, (uint64_t)most - (uint64_t)least + 1));
}

bool rk_one_in(rk_draft *draft, unsigned times) {
    return rk_choose(draft->choices, times) + 1 >= times;
}

const char *rk_pick_word(rk_draft *draft, const char *words) {
    uint64_t count = 1;
    for (const char *at = words; *at; at++)
        count += *at == ' ';
    for (uint64_t skip = rk_choose(draft->choices, count); skip; skip--)
        words = strchr(words, ' ') + 1;
    size_t length = strcspn(words, " ");
    return memcpy(rk_arena_take(draft->arena, length + 1), words, length);
}

int64_t rk_pick_edge(rk_draft *draft) {
    static const int64_t limits[] = {-1, 0, -2, 100, -100, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    static const int powers[] = {7, 8, 15, 16, 30, 31, 31, 32, 32, 33, 40, 48, 60, 61, 62, 62, 63};
    if (!rk_one_in(draft, 2))
        return PICK_FROM(draft, limits);
    uint64_t value = (uint64_t)1 << PICK_FROM(draft, powers);
    value += (uint64_t)PICK_FROM(draft, ((const int64_t[]){0, 0, -1, 1}));
    return (int64_t)(rk_one_in(draft, 4) ? -value : value);
}

double rk_pick_real(rk_draft *draft) {
    static const float usual[] = {1, 0, 0.5F, 2, -1, 0.1F, 1e-5F, 0.9F};
    static const float edges[] = {NAN,    INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_MIN,
                                  1e-42F, -0.0F,    1e10F,     -1e10F,  1e30F,    1e-10F};
    uint64_t way = rk_choose(draft->choices, 8);
    if (way < 3)
        return PICK_FROM(draft, usual);
    return way < 7 ? (double)rk_pick(draft, -32, 64) / 8 : PICK_FROM(draft, edges);
}

rk_dtype rk_pick_dtype(rk_draft *draft, rk_dtypes allowed) {
    if (rk_dtype_in(RK_FLOAT32, allowed) && rk_choose(draft->choices, 4) == 0)
        return RK_FLOAT32;
    for (uint64_t skip = rk_choose(draft->choices, (uint64_t)__builtin_popcount(allowed)); skip; skip--)
        allowed &= allowed - 1;
    return allowed ? (rk_dtype)__builtin_ctz(allowed) : RK_FLOAT32;
}

int64_t rk_pick_extent(rk_draft *draft, int64_t most) {
    static const int64_t small[] = {1, 2, 3, 1, 2, 3, 4, 5}, widths[] = {4, 8, 8, 16, 16, 32, 64, 128, 256};
    uint64_t way = rk_choose(draft->choices, 32);
    size_t known =
        draft->extent_count < RK_COUNT(draft->extents) ? draft->extent_count : RK_COUNT(draft->extents);
    int64_t extent = 0;
    if (way < 22 || (way < 26 && !known)) {
        extent = PICK_FROM(draft, small);
    } else if (way < 26) {
        extent = draft->extents[rk_choose(draft->choices, known)];
        extent += way == 25 ? (extent > 1 && rk_one_in(draft, 2) ? -1 : 1) : 0;
    } else if (way < 28) {
        extent = rk_pick(draft, 6, 12);
    } else if (way < 31) {
        extent = PICK_FROM(draft, widths);
        extent += rk_pick(draft, -1, 1);
    }
    if (extent > most)
        extent = most > 0 ? 1 + extent % most : 0;
    return draft->extents[draft->extent_count++ % RK_COUNT(draft->extents)] = extent;
}

rk_shape rk_pick_shape(rk_draft *draft, int least_rank, int most_rank) {
    static const int ranks[] = {1, 2, 1, 2, 2, 3, 0, 3, 4, 1, 2, 3, 4, 0, 5, -1};
    int rank = PICK_FROM(draft, ranks);
    if (rank < least_rank || rank > most_rank)
        rank = (int)rk_pick(draft, least_rank,
                            rank < 0 || most_rank < least_rank + 2 ? most_rank : least_rank + 2);
    rk_shape shape = {.rank = rank};
    int64_t room = rk_one_in(draft, 16) ? RK_DRAFT_ELEMENTS / 4 : rank == 1 ? 260 : 100;
    /* The last axis goes first, since it is the one that vector code runs along. */
    for (int axis = rank - 1; axis >= 0; axis--) {
        shape.dims[axis] = rk_pick_extent(draft, room);
        room /= shape.dims[axis] ? shape.dims[axis] : 1;
    }
    return shape;
}

rk_shape rk_pick_broadcast(rk_draft *draft, const rk_shape *shape) {
    if (rk_choose(draft->choices, 8) < 5)
        return *shape;
    int dropped = rk_one_in(draft, 2) ? (int)rk_pick(draft, 0, shape->rank) : 0;
    rk_shape result = {.rank = shape->rank - dropped};
    for (int axis = 0; axis < result.rank; axis++)
        result.dims[axis] = rk_choose(draft->choices, 5) < 3 ? shape->dims[axis + dropped] : 1;
    return result;
}

int64_t rk_pick_axis(rk_draft *draft, int rank) {
    int64_t axis = rk_pick(draft, 0, rank - 1);
    return rk_one_in(draft, 3) ? axis - rank : axis;
}

void rk_pick_order(rk_draft *draft, int64_t *order, int count) {
    for (int i = 0; i < count; i++) {
        int64_t other = i - rk_pick(draft, 0, i);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}
