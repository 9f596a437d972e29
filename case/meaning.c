#include "case/meaning.h"

#include <math.h>

static rk_status check_quantised(const rk_array *parts, rk_message *message) {
    double least = rk_scalar_to_real(parts->dtype, rk_scalar_lowest(parts->dtype));
    double most = rk_scalar_to_real(parts->dtype, rk_scalar_highest(parts->dtype));
    for (int64_t i = 0, count = rk_array_stored(&parts[1]); i < count; i++)
        if (!isnormal((float)rk_array_real(&parts[1], i)) || rk_array_real(&parts[1], i) < 0)
            return RK_FAIL(message, RK_INVALID, "scale holds %g, which is no positive, normal float32",
                           rk_array_real(&parts[1], i));
    for (int64_t i = 0, count = rk_array_stored(&parts[2]); i < count; i++) {
        double zero = rk_array_real(&parts[2], i);
        if (!(zero >= least && zero <= most) || zero != trunc(zero))
            return RK_FAIL(message, RK_INVALID, "zero_point holds %g, which is no %s", zero,
                           rk_dtype_name(parts->dtype));
    }
    return RK_OK;
}

rk_status rk_case_check_invariants(const rk_case *item, size_t *input, rk_message *message) {
    for (*input = 0; *input < item->input_count; ++*input) {
        const rk_input *value = &item->inputs[*input];
        size_t each = rk_items_per_value(value);
        for (size_t k = 0; value->kind && k < value->count; k += each) {
            const rk_array *parts = &value->items[k];
            if (value->kind == RK_VALUE_QUANTISED) {
                const rk_array *pair = value->outline ? rk_outline_pair(value, k) : parts + 1;
                RK_TRY(check_quantised((rk_array[]){*parts, pair[0], pair[1]}, message));
            } else if (rk_value_kind_in(value->kind, RK_SPARSE_VALUES) && !value->outline) {
                RK_TRY(rk_sparse_check(value->kind, parts, message));
            }
        }
    }
    return RK_OK;
}

static rk_array dequantised(rk_arena *arena, const rk_array *parts) {
    rk_array scale = rk_array_expanded(arena, &parts[1], parts->shape);
    rk_array zero = rk_array_expanded(arena, &parts[2], parts->shape);
    rk_array dense = rk_array_new(arena, RK_FLOAT32, parts->shape);
    for (int64_t i = 0, count = rk_array_count(parts); i < count; i++)
        rk_array_set(&dense, i,
                     (rk_scalar){.real = (rk_array_real(parts, i) - rk_array_real(&zero, i)) *
                                         rk_array_real(&scale, i)});
    return dense;
}

/* Beyond this, dequantising rounds or overflows, and each library in its own way. */
static bool fits_float32(const rk_array *integers) {
    for (int64_t i = 0, count = rk_array_stored(integers); i < count; i++)
        if (!(fabs(rk_array_real(integers, i)) < 0x1p23))
            return false;
    return true;
}

bool rk_input_densify(rk_arena *arena, rk_input *input) {
    if (!rk_value_kind_in(input->kind, RK_SPARSE_VALUES | RK_VALUES(QUANTISED)))
        return input->kind == RK_VALUE_DENSE;
    if (rk_parts_fit(input, NULL) != RK_OK)
        return false;
    rk_input given = rk_input_in_parts(arena, input);
    size_t each = rk_value_forms[given.kind].count, count = given.count / each;
    rk_array *items = RK_NEW(arena, rk_array, count);
    for (size_t k = 0; k < count; k++) {
        const rk_array *parts = &given.items[k * each];
        if (given.kind == RK_VALUE_QUANTISED && rk_array_count(parts) <= RK_MOST_DENSIFIED &&
            fits_float32(parts) && fits_float32(&parts[2]))
            items[k] = dequantised(arena, parts);
        else if (given.kind == RK_VALUE_QUANTISED || !rk_sparse_densify(arena, given.kind, parts, &items[k]))
            return false;
    }
    *input = (rk_input){.is_list = given.is_many, .count = count, .items = items, .name = given.name};
    return true;
}

bool rk_input_tidy(rk_arena *arena, rk_input *input) {
    rk_input dense = *input;
    if (!rk_value_kind_in(input->kind, RK_SPARSE_VALUES) || input->outline ||
        !rk_input_densify(arena, &dense))
        return false;
    rk_outline outline = {.sparsity = rk_sparsity_of(input->kind, input->items)};
    for (size_t k = 0; k < dense.count; k++)
        if (rk_sparse_bytes(input->kind, &outline.sparsity, &dense.items[k]) > (double)RK_MAX_BYTES)
            return false;
    dense.kind = input->kind;
    dense.outline = rk_arena_copy(arena, &outline, sizeof outline);
    *input = dense;
    return true;
}
