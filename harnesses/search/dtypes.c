#include "harnesses/search/dtypes.h"

#include "harnesses/search/features.h"

/* The cases of one sweep differ only in their dtypes and values, and would each start the same sweep again.
 */
static bool is_unswept(rk_search *search, const rk_case *item, rk_array **arrays, size_t count) {
    rk_case bare = *item;
    bare.input_count = 0;
    rk_bytes packed = rk_case_pack(search->arena, &bare);
    uint64_t hash = rk_hash(0, packed.data, packed.size);
    for (size_t i = 0; i < count; i++)
        hash = rk_hash(hash + arrays[i]->has_strides, arrays[i]->shape.dims,
                       (size_t)arrays[i]->shape.rank * sizeof *arrays[i]->shape.dims);
    return rk_note_sweep(search->board, hash);
}

/* Casts the main input, and the data that shares its dtype. With `swaps`, indices take the other width. */
static void suggest(rk_search *search, const rk_case *item, size_t main, rk_dtype dtype, bool swaps) {
    rk_case other = rk_case_copy(search->arena, item);
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(&other, arrays);
    rk_dtype old = arrays[main]->dtype;
    for (size_t i = 0; i < count; i++) {
        bool is_index = i != main && rk_dtype_in(arrays[i]->dtype, RK_INDICES);
        if (is_index && swaps)
            *arrays[i] =
                rk_array_cast(search->arena, arrays[i], arrays[i]->dtype == RK_INT32 ? RK_INT64 : RK_INT32);
        else if (!is_index && arrays[i]->dtype == old)
            *arrays[i] = rk_array_cast(search->arena, arrays[i], dtype);
    }
    rk_pool_suggest(&search->board->pool, rk_case_pack(search->arena, &other));
}

static void sweep(rk_search *search, const rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(item, arrays), main = 0;
    if (!count || !is_unswept(search, item, arrays, count))
        return;
    while (main + 1 < count && rk_dtype_in(arrays[main]->dtype, RK_INDICES))
        main++;
    bool has_indices = false;
    for (size_t i = 0; i < count; i++)
        has_indices |= i != main && rk_dtype_in(arrays[i]->dtype, RK_INDICES);
    for (rk_dtype dtype = 1; dtype < RK_DTYPE_END; dtype++) {
        if (rk_dtype_size(dtype) && dtype != arrays[main]->dtype)
            suggest(search, item, main, dtype, false);
        if (rk_dtype_size(dtype) && has_indices)
            suggest(search, item, main, dtype, true);
    }
}

void rk_sweep_dtypes(rk_search *search, const rk_merit *merit) {
    /* While new blocks come quickly, the mutator does as well without this. */
    enum { QUIET_CASES = 96 };
    rk_pool *pool = &search->board->pool;
    if (merit->stored)
        pool->swept = pool->favours;
    if (merit->novel || pool->suggestions)
        search->last_busy_step = search->steps;
    if (search->steps - search->last_busy_step < QUIET_CASES)
        return;
    rk_case item;
    rk_bytes packed = rk_pool_take_unswept(pool);
    if (packed.size && rk_case_unpack(search->arena, packed, &item, NULL) == RK_OK)
        sweep(search, &item);
}
