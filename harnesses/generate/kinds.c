#include "harnesses/generate/kinds.h"

#include <string.h>

rk_value_kind rk_pick_kind(rk_draft *draft, rk_value_kinds allowed) {
    /* Of the sparse layouts, COO has the most kernels and the blocked ones the fewest. */
    if (allowed & RK_VALUES(SPARSE) && allowed & RK_COMPRESSED_VALUES && !rk_one_in(draft, 2))
        allowed &= ~(rk_one_in(draft, 2) ? RK_BLOCKED_VALUES : RK_COMPRESSED_VALUES);
    for (uint64_t skipped = rk_choose(draft->choices, (uint64_t)__builtin_popcount(allowed)); skipped;
         skipped--)
        allowed &= allowed - 1;
    return (rk_value_kind)__builtin_ctz(allowed);
}

rk_dtype rk_pick_storage(rk_draft *draft, rk_value_kind kind) {
    if (kind == RK_VALUE_QUANTISED)
        return (rk_dtype[]){RK_UINT8, RK_UINT8, RK_INT8, RK_INT32}[rk_choose(draft->choices, 4)];
    return kind == RK_VALUE_STRINGS ? RK_STRING_CODE : rk_value_forms[kind].storage;
}

static void draw_table(rk_draft *draft, const char *name, rk_array *pair) {
    rk_string strings[6];
    size_t count = (size_t)rk_pick(draft, 1, RK_COUNT(strings));
    for (size_t i = 0; i < count; i++)
        strings[i] = rk_draw_text(draft, name);
    rk_string_table(draft->arena, strings, count, pair);
}

static void draw_scales(rk_draft *draft, const rk_array *integers, rk_array *pair) {
    rk_shape shape = RK_SCALAR_SHAPE;
    if (integers->shape.rank && rk_one_in(draft, 8)) {
        shape.rank = (int)rk_pick(draft, 1, integers->shape.rank);
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = axis ? 1 : integers->shape.dims[integers->shape.rank - shape.rank];
    }
    if (rk_shape_count(&shape) > RK_DRAFT_ELEMENTS)
        shape = RK_SCALAR_SHAPE;
    pair[0] = rk_array_new(draft->arena, RK_FLOAT32, shape);
    pair[1] = rk_array_new(draft->arena, RK_INT64, shape);
    bool is_signed = integers->dtype != RK_UINT8;
    for (int64_t i = 0, count = rk_shape_count(&shape); i < count; i++) {
        double scale = (double[]){1, 0.5, 0.1, 0.25, 1.0 / 255, 2, 0.03, 7}[rk_choose(draft->choices, 8)];
        int64_t zero = rk_one_in(draft, 2) ? (int64_t[]){128, 1, 255, 100}[rk_choose(draft->choices, 4)] : 0;
        rk_array_set(&pair[0], i, (rk_scalar){.real = scale});
        rk_array_set(&pair[1], i, (rk_scalar){.sint = zero && is_signed ? zero - 128 : zero});
    }
}

static rk_sparsity draw_sparsity(rk_draft *draft, rk_value_kind kind) {
    rk_sparsity sparsity = {.indices = kind != RK_VALUE_SPARSE && rk_one_in(draft, 3) ? RK_INT32 : RK_INT64};
    sparsity.dense_rank = rk_one_in(draft, 5) ? (int)rk_pick(draft, 1, 2) : 0;
    sparsity.block[0] = rk_pick(draft, 1, 3);
    sparsity.block[1] = rk_one_in(draft, 3) ? rk_pick(draft, 1, 3) : sparsity.block[0];
    return sparsity;
}

void rk_draw_outline(rk_draft *draft, rk_input *input, const char *name) {
    rk_outline *outline = RK_NEW(draft->arena, rk_outline, 1);
    input->outline = outline;
    if (rk_value_kind_in(input->kind, RK_SPARSE_VALUES)) {
        outline->sparsity = draw_sparsity(draft, input->kind);
        return;
    }
    rk_array(*pairs)[2] = rk_arena_take(draft->arena, input->count * sizeof *pairs);
    for (size_t k = 0; k < input->count; k++)
        if (input->kind == RK_VALUE_STRINGS)
            draw_table(draft, name, pairs[k]);
        else
            draw_scales(draft, &input->items[k], pairs[k]);
    *outline = (rk_outline){.pairs = pairs, .pair_count = input->count};
}

/* From all of the elements to none. */
static void thin_out(rk_draft *draft, rk_array *array) {
    int64_t count = rk_array_count(array);
    uint64_t eighths = (uint64_t[]){4, 6, 2, 0, 4, 7, 1, 8}[rk_choose(draft->choices, 8)];
    if (count > RK_DRAFT_ELEMENTS)
        return;
    rk_choices seeded = rk_choices_of_seed(rk_choose(draft->choices, 1 << 16));
    *array = rk_array_resized(draft->arena, array, array->shape);
    *array = rk_array_unshared(draft->arena, array);
    for (int64_t i = 0; i < count; i++)
        if (rk_choose(&seeded, 8) < eighths)
            rk_array_set(array, i, (rk_scalar){0});
}

static rk_array draw_float8(rk_draft *draft, rk_value_kind kind, rk_shape shape) {
    if (rk_one_in(draft, 3))
        return rk_draw_between(draft, RK_UINT8, shape, 0, UINT8_MAX);
    rk_array reals = rk_draw_array(draft, RK_FLOAT32, shape);
    rk_array codes = rk_array_cast(draft->arena, &reals, RK_UINT8);
    for (int64_t i = 0, count = rk_array_stored(&codes); i < count; i++)
        rk_float8_bits(kind, rk_array_real(&reals, i), (uint8_t *)codes.values + i);
    return codes;
}

static rk_array draw_codes(rk_draft *draft, rk_value_kind kind, rk_dtype dtype, rk_shape shape) {
    const rk_value_form *form = &rk_value_forms[kind];
    if (rk_value_kind_in(kind, RK_FLOAT8_VALUES))
        return draw_float8(draft, kind, shape);
    if (kind == RK_VALUE_STRINGS || form->most)
        return rk_draw_between(draft, dtype, shape, form->least, form->most ? form->most : 5);
    if (rk_one_in(draft, 2))
        return rk_draw_array(draft, dtype, shape);
    int64_t least = rk_dtype_in(dtype, RK_SIGNED) ? INT8_MIN : 0;
    return rk_draw_between(draft, dtype, shape, least, least + UINT8_MAX);
}

static void give_two_axes(rk_draft *draft, rk_array *array) {
    int64_t count = rk_array_count(array);
    if (array->shape.rank < 2)
        *array = rk_array_resized(draft->arena, array, RK_SHAPE(count ? 1 : 0, count));
}

void rk_draw_as(rk_draft *draft, rk_input *input, rk_value_kind kind, const char *name) {
    for (size_t k = 0; k < input->count; k++)
        if (input->items[k].dtype == RK_NO_DTYPE)
            return;
    if (rk_value_kind_in(kind, RK_CONTAINER_VALUES)) {
        *input = (rk_input){.is_list = true, .count = input->count, .items = input->items, .kind = kind};
        if (kind == RK_VALUE_OPTIONAL && input->count)
            input->count = !rk_one_in(draft, 4);
        return;
    }
    if (!input->count)
        return;
    input->kind = kind;
    input->outline = NULL;
    rk_dtype storage = rk_pick_storage(draft, kind);
    for (rk_array *array = input->items; array < input->items + input->count; array++) {
        if (storage)
            *array = draw_codes(draft, kind, storage, array->shape);
        if (rk_value_kind_in(kind, RK_COMPRESSED_VALUES))
            give_two_axes(draft, array);
        if (rk_value_kind_in(kind, RK_SPARSE_VALUES))
            thin_out(draft, array);
    }
    if (rk_value_forms[kind].count)
        rk_draw_outline(draft, input, name);
}

/* Entry i of the result is entry order[i] of `array`. */
static rk_array entries_at(rk_arena *arena, const rk_array *array, const int64_t *order, int64_t count) {
    rk_shape shape = array->shape;
    shape.dims[0] = count;
    rk_array result = rk_array_new(arena, array->dtype, shape);
    size_t size = (size_t)rk_shape_product(&shape, 1, shape.rank) * rk_dtype_size(array->dtype);
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)result.values + (size_t)i * size,
               (const char *)array->values + (size_t)order[i] * size, size);
    return result;
}

static void shuffle_entries(rk_draft *draft, rk_array *parts) {
    enum { MOST_ENTRIES = 256 };
    int64_t order[MOST_ENTRIES], count = parts->shape.dims[0], repeated = rk_pick(draft, 0, 3);
    if (!count || count + repeated > MOST_ENTRIES)
        return;
    rk_pick_order(draft, order, (int)count);
    for (int64_t i = 0; i < repeated; i++)
        order[count + i] = rk_pick(draft, 0, count - 1);
    for (int part = 0; part < 2; part++)
        parts[part] = entries_at(draft->arena, &parts[part], order, count + repeated);
}

void rk_draw_loose_entries(rk_draft *draft, rk_input *input) {
    *input = rk_input_in_parts(draft->arena, input);
    size_t each = rk_value_forms[input->kind].count;
    for (rk_array *parts = input->items; parts < input->items + input->count; parts += each) {
        rk_array *values = &parts[each - 2];
        if (input->kind == RK_VALUE_SPARSE && !rk_one_in(draft, 4))
            shuffle_entries(draft, parts);
        else if (rk_one_in(draft, 2))
            thin_out(draft, values);
        else
            rk_draw_layout(draft, values);
    }
}
