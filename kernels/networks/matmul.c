/* Matrix products. Integers wrap. */
#include "kernels/networks/matmul.h"

#include "kernels/reductions/lanes.h"

#include <math.h>

/* The same elements, with an axis of extent 1 put in at `axis`. */
static rk_tensor with_unit_axis(rk_tensor vector, int axis) {
    rk_tensor matrix = {.dtype = vector.dtype, .shape = RK_SHAPE(1, 1), .data = vector.data};
    matrix.shape.dims[1 - axis] = vector.shape.dims[0];
    matrix.strides[1 - axis] = vector.strides[0];
    return matrix;
}

static rk_tensor transposed(rk_tensor matrix) {
    return (rk_tensor){matrix.dtype,
                       RK_SHAPE(matrix.shape.dims[1], matrix.shape.dims[0]),
                       {matrix.strides[1], matrix.strides[0]},
                       matrix.data};
}

/* The rows of one operand and the columns of the other, which broadcast to the product's `shape`. */
typedef struct factors {
    rk_lanes rows, columns;
    rk_shape shape;
} factors;

static rk_status pair_up(rk_call *call, const rk_tensor *a, const rk_tensor *b, factors *pair) {
    RK_TRY(rk_expect_dtype(call, a, "A", RK_ARITHMETIC));
    RK_TRY(rk_expect_dtype(call, b, "B", RK_ONLY(a->dtype)));
    RK_TRY(rk_lanes_split(call, a, 1U << (a->shape.rank - 1), &pair->rows));
    RK_TRY(rk_lanes_split(call, b, 1U << (b->shape.rank - 2), &pair->columns));
    RK_REQUIRE(call, pair->rows.length == pair->columns.length,
               "A's rows have %" PRId64 " items, but B's columns have %" PRId64, pair->rows.length,
               pair->columns.length);
    pair->rows.data.shape = pair->shape = pair->rows.across;
    pair->columns.data.shape = pair->columns.across;
    RK_TRY(rk_join_shape(call, &pair->columns.data, &pair->shape));
    return rk_spend(call, rk_shape_count(&pair->shape), pair->rows.length);
}

static rk_scalar dot(const factors *pair, int64_t row, int64_t column) {
    const rk_tensor *a = &pair->rows.data, *b = &pair->columns.data;
    rk_scalar sum = rk_scalar_from_int(a->dtype, 0);
    for (int64_t k = 0; k < pair->rows.length; k++) {
        rk_scalar left = rk_get(a, row + k * a->strides[a->shape.rank - 1]);
        rk_scalar right = rk_get(b, column + k * b->strides[b->shape.rank - 2]);
        if (rk_dtype_in(a->dtype, RK_FLOATS))
            sum.real += left.real * right.real;
        else
            sum.uint += left.uint * right.uint;
    }
    return sum;
}

rk_status rk_multiply(rk_call *call, rk_tensor a, rk_tensor b,
                      rk_status (*allocate)(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *tensor),
                      rk_tensor *out) {
    RK_TRY(rk_expect_rank(call, &a, "A", 1, RK_MAX_RANK));
    RK_TRY(rk_expect_rank(call, &b, "B", 1, RK_MAX_RANK));
    bool one_row = a.shape.rank == 1, one_column = b.shape.rank == 1;
    a = one_row ? with_unit_axis(a, 0) : a;
    b = one_column ? with_unit_axis(b, 1) : b;
    factors pair;
    RK_TRY(pair_up(call, &a, &b, &pair));

    rk_shape shape = pair.shape;
    if (one_row)
        shape.dims[shape.rank - 2] = shape.dims[shape.rank - 1];
    shape.rank -= one_row + one_column;
    RK_TRY(allocate(call, a.dtype, shape, out));
    RK_WALK (walk, &pair.shape, &pair.rows.data, &pair.columns.data)
        rk_put(out, walk.position, dot(&pair, walk.at[0], walk.at[1]));
    return RK_OK;
}

rk_status rk_kernel_matmul(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, ""));
    return rk_multiply(call, call->inputs[0], call->inputs[1], rk_output, &(rk_tensor){0});
}

static bool is_whole(double factor) {
    return fabs(factor) < 0x1p63 && factor == trunc(factor);
}

/* Integers stay exact while both factors are whole. */
static rk_scalar blend(rk_dtype dtype, double alpha, rk_scalar product, double beta, rk_scalar addend) {
    if (rk_dtype_in(dtype, RK_INTEGERS) && is_whole(alpha) && is_whole(beta))
        return (rk_scalar){.uint = (uint64_t)(int64_t)alpha * product.uint +
                                   (uint64_t)(int64_t)beta * addend.uint};
    return rk_scalar_from_real(dtype, alpha * rk_scalar_to_real(dtype, product) +
                                          beta * rk_scalar_to_real(dtype, addend));
}

rk_status rk_kernel_gemm(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, "alpha beta transA transB"));
    rk_tensor a = call->inputs[0], b = call->inputs[1], out;
    const rk_tensor *c = rk_input_at(call, 2);
    RK_TRY(rk_expect_rank(call, &a, "A", 2, 2));
    RK_TRY(rk_expect_rank(call, &b, "B", 2, 2));
    double alpha = 1, beta = 1;
    int64_t transpose_a = 0, transpose_b = 0;
    RK_TRY(rk_attr_real(call, "alpha", &alpha));
    RK_TRY(rk_attr_real(call, "beta", &beta));
    RK_TRY(rk_attr_int(call, "transA", &transpose_a));
    RK_TRY(rk_attr_int(call, "transB", &transpose_b));
    a = transpose_a ? transposed(a) : a;
    b = transpose_b ? transposed(b) : b;
    factors pair;
    RK_TRY(pair_up(call, &a, &b, &pair));
    RK_TRY(rk_expect_dtype(call, c, "C", RK_ONLY(a.dtype)));
    RK_TRY(rk_expect_broadcast(call, c, "C", &pair.shape));

    RK_TRY(rk_output(call, a.dtype, pair.shape, &out));
    RK_WALK (walk, &pair.shape, &pair.rows.data, &pair.columns.data, c) {
        /* As in BLAS, a beta of 0 means that C is not read. */
        rk_scalar addend = c && beta != 0 ? rk_get(c, walk.at[2]) : rk_scalar_from_int(a.dtype, 0);
        rk_put(&out, walk.position,
               blend(a.dtype, alpha, dot(&pair, walk.at[0], walk.at[1]), c ? beta : 0, addend));
    }
    return RK_OK;
}
