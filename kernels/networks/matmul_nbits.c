/* The product of floats and a matrix of packed weights. */
#include "kernels/networks/matmul_nbits.h"

#include "kernels/networks/matmul.h"

enum { A, B, SCALES, ZERO_POINTS, GROUPS, BIAS, INPUTS };

static rk_status read_attrs(rk_call *call, rk_packed_matrix *matrix) {
    int64_t accuracy = 0;
    RK_TRY(rk_attr_int(call, "K", &matrix->depth));
    RK_TRY(rk_attr_int(call, "N", &matrix->columns));
    RK_TRY(rk_attr_int(call, "bits", &matrix->bits));
    RK_TRY(rk_attr_int(call, "block_size", &matrix->block_size));
    RK_TRY(rk_attr_int(call, "accuracy_level", &accuracy));
    int64_t size = matrix->block_size, bits = matrix->bits;
    RK_REQUIRE(call, matrix->depth > 0 && matrix->columns > 0,
               "K is %" PRId64 " and N is %" PRId64 "; both must be positive", matrix->depth,
               matrix->columns);
    RK_REQUIRE(call, size >= 16 && (size & (size - 1)) == 0,
               "block_size is %" PRId64 "; it must be a power of two, from 16", size);
    RK_REQUIRE(call, bits >= 2 && bits <= 8, "bits is %" PRId64 "; it must be 2 to 8", bits);
    RK_REQUIRE(call, accuracy >= 0 && accuracy <= 4, "accuracy_level is %" PRId64 "; it must be 0 to 4",
               accuracy);
    if (8 % bits || rk_input_at(call, GROUPS))
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "the kernel takes 2, 4 or 8 bits, and no g_idx");
    matrix->blocks = (matrix->depth - 1) / size + 1;
    return RK_OK;
}

/* A table has a row for each column of weights. Older models have it flat. */
static rk_status check_table(rk_call *call, const rk_tensor *table, const char *role, rk_shape shape) {
    return rk_expect_shape(call, table, role,
                           table && table->shape.rank == 1 ? RK_SHAPE(rk_shape_count(&shape)) : shape);
}

static int64_t packed_size(const rk_packed_matrix *matrix, int64_t items) {
    return (items - 1) / (8 / matrix->bits) + 1;
}

rk_status rk_packed_matrix_read(rk_call *call, rk_packed_matrix *matrix) {
    RK_TRY(rk_expect(call, 3, INPUTS, "K N accuracy_level bits block_size"));
    const rk_tensor *a = &call->inputs[A], *zero_points = rk_input_at(call, ZERO_POINTS);
    *matrix = (rk_packed_matrix){.bits = 4,
                                 .levels = &call->inputs[B],
                                 .scales = &call->inputs[SCALES],
                                 .zero_points = zero_points,
                                 .bias = rk_input_at(call, BIAS)};
    RK_TRY(read_attrs(call, matrix));
    RK_TRY(rk_expect_dtype(call, a, "A", RK_FLOATS & ~RK_ONLY(RK_FLOAT64)));
    RK_TRY(rk_expect_dtype(call, matrix->levels, "B", RK_ONLY(RK_UINT8)));
    RK_TRY(rk_expect_dtype(call, matrix->scales, "scales", RK_ONLY(a->dtype)));
    RK_TRY(rk_expect_dtype(call, zero_points, "zero_points", RK_ONLY(a->dtype) | RK_ONLY(RK_UINT8)));
    RK_TRY(rk_expect_dtype(call, matrix->bias, "bias", RK_ONLY(a->dtype)));
    RK_REQUIRE(call, a->shape.rank > 0 && a->shape.dims[a->shape.rank - 1] == matrix->depth,
               "A has shape %s; it must end in K, %" PRId64, rk_shape_format(&a->shape).text, matrix->depth);
    int64_t columns = matrix->columns, blocks = matrix->blocks;
    bool packed = zero_points && zero_points->dtype == RK_UINT8;
    RK_TRY(rk_expect_shape(call, matrix->levels, "B",
                           RK_SHAPE(columns, blocks, packed_size(matrix, matrix->block_size))));
    RK_TRY(check_table(call, matrix->scales, "scales", RK_SHAPE(columns, blocks)));
    RK_TRY(check_table(call, zero_points, "zero_points",
                       RK_SHAPE(columns, packed ? packed_size(matrix, blocks) : blocks)));
    return rk_expect_shape(call, matrix->bias, "bias", RK_SHAPE(columns));
}

/* Item `index` of the `count` that a column has in `table`. Bytes hold several, the first in the low bits. */
static double unpack(const rk_packed_matrix *matrix, const rk_tensor *table, int64_t column, int64_t index,
                     int64_t count) {
    if (table->dtype != RK_UINT8)
        return rk_get_real(table, rk_offset_of_position(table, column * count + index));
    int64_t to_a_byte = 8 / matrix->bits, position = column * packed_size(matrix, count) + index / to_a_byte;
    uint64_t byte = rk_get(table, rk_offset_of_position(table, position)).uint;
    return (double)(byte >> index % to_a_byte * matrix->bits & ((1U << matrix->bits) - 1));
}

rk_packed_weight rk_packed_matrix_item(const rk_packed_matrix *matrix, int64_t row, int64_t column) {
    int64_t block = row / matrix->block_size;
    return (rk_packed_weight){
        unpack(matrix, matrix->levels, column, row, matrix->blocks * matrix->block_size),
        matrix->zero_points ? unpack(matrix, matrix->zero_points, column, block, matrix->blocks)
                            : 1 << (matrix->bits - 1),
        unpack(matrix, matrix->scales, column, block, matrix->blocks)};
}

rk_status rk_kernel_matmul_nbits(rk_call *call) {
    rk_packed_matrix matrix;
    RK_TRY(rk_packed_matrix_read(call, &matrix));
    const rk_tensor *a = &call->inputs[A];
    rk_tensor wide, weights, product, out;
    RK_TRY(rk_scratch(call, RK_FLOAT64, a->shape, &wide));
    RK_TRY(rk_scratch(call, RK_FLOAT64, RK_SHAPE(matrix.depth, matrix.columns), &weights));
    RK_WALK (walk, &a->shape, a)
        rk_put_real(&wide, walk.position, rk_get_real(a, walk.at[0]));
    RK_WALK (walk, &weights.shape, NULL) {
        rk_packed_weight weight = rk_packed_matrix_item(&matrix, walk.index[0], walk.index[1]);
        rk_put_real(&weights, walk.position, (weight.level - weight.zero_point) * weight.scale);
    }
    RK_TRY(rk_multiply(call, wide, weights, rk_scratch, &product));

    RK_TRY(rk_output(call, a->dtype, product.shape, &out));
    RK_WALK (walk, &out.shape, matrix.bias)
        rk_put_real(&out, walk.position,
                    rk_get_real(&product, walk.position) +
                        (matrix.bias ? rk_get_real(matrix.bias, walk.at[0]) : 0));
    return RK_OK;
}
