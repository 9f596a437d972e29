#include "kernels/networks/matmul_nbits.h"
#include "harnesses/families/integer_products.h"

enum { A, B, SCALES, ZERO_POINTS, GROUPS, BIAS };
enum { AS_FLOAT16 = 2, AS_BFLOAT16, AS_INT8 };

static rk_shape table_of(rk_draft *draft, int64_t columns, int64_t items) {
    return rk_one_in(draft, 4) ? RK_SHAPE(columns * items) : RK_SHAPE(columns, items);
}

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_FLOATS & ~RK_ONLY(RK_FLOAT64));
    int64_t bits = (const int64_t[]){4, 8, 4, 8, 2}[rk_pick(draft, 0, 4)], columns = rk_pick_size(draft, 17);
    int64_t block_size = 16 << (rk_one_in(draft, 4) ? rk_pick(draft, 0, 4) : rk_pick(draft, 0, 1));
    int64_t blocks = rk_one_in(draft, 2) && block_size < 128 ? rk_pick(draft, 2, 5) : 1;
    int64_t depth = blocks * block_size - (rk_one_in(draft, 2) ? rk_pick(draft, 0, block_size - 1) : 0);
    int64_t rows = rk_pick_extent(draft, 5);
    rk_add_modest(draft, dtype,
                  rk_one_in(draft, 4)    ? RK_SHAPE(2, rows, depth)
                  : rk_one_in(draft, 12) ? RK_SHAPE(depth)
                                         : RK_SHAPE(rows, depth));
    rk_add_between(draft, RK_UINT8, RK_SHAPE(columns, blocks, block_size * bits / 8), 0, 255);
    rk_add_modest(draft, dtype, table_of(draft, columns, blocks));
    if (rk_one_in(draft, 3))
        rk_add_between(draft, RK_UINT8, table_of(draft, columns, (blocks * bits + 7) / 8), 0, 255);
    else if (rk_one_in(draft, 5))
        rk_add_multiples(draft, dtype, table_of(draft, columns, blocks), 0, 2 << bits, 0.5);
    if (rk_one_in(draft, 4)) {
        rk_omit_up_to(draft, BIAS);
        rk_add_modest(draft, dtype, RK_SHAPE(columns));
    }
    rk_case_set_int(draft->arena, draft->item, "K", depth);
    rk_case_set_int(draft->arena, draft->item, "N", columns);
    rk_case_set_int(draft->arena, draft->item, "bits", bits);
    rk_case_set_int(draft->arena, draft->item, "block_size", block_size);
    if (rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, draft->item, "accuracy_level",
                        rk_one_in(draft, 2) ? AS_INT8 : rk_pick(draft, 0, AS_INT8));
    /* The fast kernels take only weights that are part of the model. */
    bool constant = rk_one_in(draft, 2);
    for (size_t i = B; i <= BIAS; i++)
        if (rk_case_input(draft->item, i))
            rk_case_input(draft->item, i)->constant = constant;
}

static bool read_matrix(rk_arena *arena, const rk_case *item, rk_packed_matrix *matrix) {
    rk_call call = rk_call_of_case(arena, item);
    return rk_packed_matrix_read(&call, matrix) == RK_OK;
}

/* The levels and the zero points may be multiplied apart, and A may be rounded to 127ths of a block's
 * greatest. */
static double bound_item(const rk_case *item, const rk_packed_matrix *matrix, rk_precision precision,
                         int64_t position) {
    const rk_array *a = rk_case_input(item, A), *bias = rk_case_input(item, BIAS);
    int64_t column = position % matrix->columns, start = position / matrix->columns * matrix->depth;
    double size = bias ? fabs(rk_array_real(bias, column)) : 0, unscaled = 0, operands = 0, quantized = 0,
           peak = 0, weights = 0;
    for (int64_t k = 0; k < matrix->depth; k++) {
        rk_packed_weight weight = rk_packed_matrix_item(matrix, k, column);
        double value = fabs(rk_array_real(a, start + k)),
               levels = weight.level + fabs(weight.zero_point) + ldexp(1, (int)matrix->bits);
        size += value * levels * fabs(weight.scale);
        unscaled += value * levels;
        operands += (value + fabs(weight.scale)) * levels;
        peak = fmax(peak, value);
        weights += levels * fabs(weight.scale);
        if ((k + 1) % matrix->block_size == 0 || k + 1 == matrix->depth) {
            quantized += peak / 254 * weights;
            peak = weights = 0;
        }
    }
    if (!(unscaled + operands < precision.huge / 2))
        return INFINITY;
    return rk_dot_error(precision, size, (double)matrix->depth) +
           128 * operands * fmin(precision.tiny, 0x1p-32) +
           (rk_case_int(item, "accuracy_level", 0) == AS_INT8 ? quantized : 0);
}

static void tolerance(rk_tolerance *query) {
    rk_packed_matrix matrix;
    if (!read_matrix(query->arena, query->item, &matrix))
        return;
    int64_t level = rk_case_int(query->item, "accuracy_level", 0);
    rk_precision precision = rk_limited_by((rk_precision){0}, query->reference->items->dtype);
    precision = rk_limited_by(precision, level == AS_FLOAT16    ? RK_FLOAT16
                                         : level == AS_BFLOAT16 ? RK_BFLOAT16
                                                                : RK_FLOAT32);
    double *bounds = query->bounds.items->values;
    for (int64_t i = 0, count = rk_array_count(query->bounds.items); i < count; i++)
        bounds[i] = bound_item(query->item, &matrix, precision, i);
}

/* ATen has signed bytes, with one scale for each column. */
static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_packed_matrix matrix;
    if (!read_matrix(arena, home, &matrix) || matrix.blocks > 1 || matrix.zero_points || matrix.bias ||
        rk_case_input(home, A)->shape.rank != 2 || rk_case_elements(home) > 4 * RK_DRAFT_ELEMENTS)
        return false;
    rk_array weights = rk_array_new(arena, RK_INT8, RK_SHAPE(matrix.columns, matrix.depth));
    for (int64_t i = 0, count = rk_array_count(&weights); i < count; i++) {
        rk_packed_weight weight = rk_packed_matrix_item(&matrix, i % matrix.depth, i / matrix.depth);
        rk_array_set(&weights, i, rk_scalar_from_real(RK_INT8, weight.level - weight.zero_point));
    }
    *rk_case_input(native, B) = weights;
    *rk_case_input(native, SCALES) =
        rk_array_resized(arena, rk_case_input(home, SCALES), RK_SHAPE(matrix.columns));
    return rk_keep_inputs(native, SCALES + 1);
}

const rk_operator rk_op_matmul_nbits = {
    .name = "matmul_nbits",
    .op = "com.microsoft::MatMulNBits",
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::_weight_int8pack_mm", .rewrite = to_aten},
            {0},
        },
};
