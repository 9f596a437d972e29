#include "harnesses/graphs/functions.h"

#include "harnesses/graphs/values.h"

#include <math.h>
#include <string.h>

static int64_t between(rk_builder *builder, int64_t least, int64_t most) {
    return most > least ? least + (int64_t)rk_choose(&builder->choices, (uint64_t)most - (uint64_t)least + 1)
                        : least;
}

/* Makes `result` a list of as many items as `length` says. */
static bool open_list(const rk_numbers *length, rk_numbers *result) {
    result->is_list = true;
    result->count = (size_t)rk_numbers_int(length, 0);
    return result->count <= RK_MOST_NUMBERS;
}

static bool one(double number, rk_numbers *result) {
    *result = rk_numbers_of_one(number);
    return true;
}

static bool pick(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    const rk_numbers *least = given, *most = given + 1;
    result->is_list = least->is_list || most->is_list;
    result->is_real = least->is_real || most->is_real;
    result->count = least->is_list ? least->count : most->count;
    for (size_t i = 0; i < result->count; i++) {
        size_t low = least->is_list ? i : 0, high = most->is_list ? i : 0;
        double share = result->is_real ? (double)between(builder, 0, 64) / 64 : 0;
        result->items[i] =
            result->is_real
                ? least->items[low] + share * (most->items[high] - least->items[low])
                : (double)between(builder, rk_numbers_int(least, low), rk_numbers_int(most, high));
    }
    return !most->is_list || most->count == result->count;
}

static bool shape(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    rk_numbers rank =
        rk_numbers_of_one((double)between(builder, rk_numbers_int(given, 0), rk_numbers_int(given + 1, 0)));
    if (!open_list(&rank, result))
        return false;
    bool is_cube = rk_choose(&builder->choices, 4) == 0;
    for (size_t i = 0; i < result->count; i++)
        result->items[i] = is_cube && i ? result->items[0] : (double)rk_draw_graph_extent(builder);
    return true;
}

static bool thin(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    size_t dropped = rk_choose(&builder->choices, 2) ? rk_choose(&builder->choices, given->count + 1) : 0;
    *result = (rk_numbers){.is_list = true, .count = given->count - dropped};
    for (size_t i = 0; i < result->count; i++)
        result->items[i] = rk_choose(&builder->choices, 3) ? given->items[dropped + i] : 1;
    return true;
}

static bool iota(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    if (!open_list(given, result))
        return false;
    for (size_t i = 0; i < result->count; i++)
        result->items[i] = (double)i;
    return true;
}

static bool perm(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    if (!iota(builder, given, result))
        return false;
    for (size_t i = result->count; i > 1; i--) {
        double *other = &result->items[rk_choose(&builder->choices, i)], last = result->items[i - 1];
        result->items[i - 1] = *other;
        *other = last;
    }
    return true;
}

static bool axes(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    if (!perm(builder, given, result) || !result->count)
        return false;
    double rank = (double)result->count;
    result->count = 1 + rk_choose(&builder->choices, 1 + rk_choose(&builder->choices, result->count));
    for (size_t i = 0; i < result->count; i++)
        result->items[i] -= rk_choose(&builder->choices, 3) ? 0 : rank;
    return true;
}

static bool axis(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    int64_t rank = rk_numbers_int(given, 0);
    return rank > 0 && one((double)between(builder, -rank, rank - 1), result);
}

static bool inverse(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    *result = (rk_numbers){.is_list = true, .count = given->count};
    for (size_t i = 0; i < given->count; i++) {
        size_t place = (size_t)rk_numbers_int(given, i);
        if (place >= given->count)
            return false;
        result->items[place] = (double)i;
    }
    return true;
}

static bool at(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    *result = (rk_numbers){.is_list = given[1].is_list, .count = given[1].count, .is_real = given->is_real};
    for (size_t i = 0; i < result->count; i++) {
        int64_t place = rk_numbers_int(given + 1, i), count = (int64_t)given->count;
        if (place < -count || place >= count)
            return false;
        result->items[i] = given->items[place < 0 ? place + count : place];
    }
    return true;
}

static bool with(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    int64_t place = rk_numbers_int(given + 1, 0), count = (int64_t)given->count;
    if (place < -count || place >= count)
        return false;
    *result = *given;
    result->value = NULL;
    result->items[place < 0 ? place + count : place] = given[2].items[0];
    return true;
}

static bool part(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    int64_t first = rk_numbers_int(given + 1, 0), end = rk_numbers_int(given + 2, 0);
    if (first < 0 || first > end || end > (int64_t)given->count)
        return false;
    *result = (rk_numbers){.is_list = true, .count = (size_t)(end - first), .is_real = given->is_real};
    memcpy(result->items, given->items + first, result->count * sizeof *result->items);
    return true;
}

static bool repeat(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    if (!open_list(given + 1, result))
        return false;
    result->is_real = given->is_real;
    for (size_t i = 0; i < result->count; i++)
        result->items[i] = given->items[0];
    return true;
}

/* Another shape with as many elements: neighbours are merged, and ones are put in or left out. */
static bool regroup(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    result->is_list = true;
    for (size_t i = 0; i < given->count && result->count + 2 < RK_MOST_NUMBERS; i++) {
        if (rk_choose(&builder->choices, 6) == 0)
            result->items[result->count++] = 1;
        if (result->count && rk_choose(&builder->choices, 3) == 0)
            result->items[result->count - 1] *= given->items[i];
        else
            result->items[result->count++] = given->items[i];
    }
    return true;
}

static bool len(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    return one((double)given->count, result);
}

static bool type(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    return given->value && one(given->value->array.dtype, result);
}

static bool any_type(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)given;
    return one(rk_choose(&builder->choices, 5) ? rk_draw_graph_dtype(builder) : RK_FLOAT32, result);
}

static bool span(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    if (!given->value)
        return false;
    double greatest = 0;
    for (int64_t i = 0, count = rk_array_stored(&given->value->array); i < count; i++)
        greatest = fmax(greatest, fabs(rk_array_real(&given->value->array, i)));
    one(greatest > 0 ? greatest : 1, result);
    return result->is_real = true;
}

static bool middle(rk_builder *builder, const rk_numbers *given, rk_numbers *result) {
    (void)builder;
    rk_dtype dtype = (rk_dtype)rk_numbers_int(given, 0);
    return one(rk_dtype_in(dtype, RK_UNSIGNED) ? ldexp(1, 8 * (int)rk_dtype_size(dtype) - 1) : 0, result);
}

static const rk_pattern_function functions[] = {
    {"pick", 2, pick},     {"shape", 2, shape},     {"thin", 1, thin}, {"regroup", 1, regroup},
    {"perm", 1, perm},     {"axes", 1, axes},       {"axis", 1, axis}, {"iota", 1, iota},
    {"repeat", 2, repeat}, {"inverse", 1, inverse}, {"at", 2, at},     {"with", 3, with},
    {"part", 3, part},     {"len", 1, len},         {"type", 1, type}, {"any_type", 0, any_type},
    {"span", 1, span},     {"middle", 1, middle},
};

const rk_pattern_function *rk_pattern_function_named(const char *name) {
    for (size_t i = 0; i < RK_COUNT(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}
