/* Products of matrices of bytes, with zero points and scales for a whole operand, or its rows or columns. */
#include "kernels/networks/matmul.h"

#include <math.h>

#define BYTES (RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8))
#define SCALES (RK_FLOATS & ~RK_ONLY(RK_FLOAT64))

/* The axis that the product sums over, counted from the back. */
enum { OF_LEFT = 1, OF_RIGHT };

static bool is_single(const rk_tensor *tensor) {
    return tensor->shape.rank <= 1 && rk_shape_count(&tensor->shape) == 1;
}

/* Reshapes a zero point or a scale so that it broadcasts to its operand. */
static rk_status align(rk_call *call, const rk_tensor *operand, int side, const char *role,
                       rk_tensor *given) {
    if (is_single(given)) {
        given->shape = RK_SCALAR_SHAPE;
        return RK_OK;
    }
    int rank = operand->shape.rank;
    RK_REQUIRE(call, rank >= 2, "%s must be one value, since its operand is no matrix", role);
    if (given->shape.rank == 1 && (rank == 2 || side == OF_RIGHT)) {
        RK_TRY(rk_expect_shape(call, given, role, RK_SHAPE(operand->shape.dims[rank - 3 + side])));
        given->shape = side == OF_LEFT ? RK_SHAPE(given->shape.dims[0], 1) : given->shape;
        return RK_OK;
    }
    rk_shape shape = operand->shape;
    shape.dims[rank - side] = 1;
    return rk_expect_shape(call, given, role, shape);
}

/* Gives (operand - zero point) as int32 or, times a scale, as float64. Either may be NULL. */
static rk_status dequantize(rk_call *call, const rk_tensor *operand, int side, const rk_tensor *zero_point,
                            const rk_tensor *scale, rk_tensor *result) {
    RK_TRY(rk_expect_dtype(call, operand, side == OF_LEFT ? "A" : "B", BYTES));
    RK_TRY(rk_expect_dtype(call, zero_point, "a zero point", RK_ONLY(operand->dtype)));
    rk_tensor zeros = zero_point ? *zero_point : (rk_tensor){0}, scales = scale ? *scale : (rk_tensor){0};
    RK_TRY(align(call, operand, side, "a zero point", &zeros));
    RK_TRY(align(call, operand, side, "a scale", &scales));
    RK_REQUIRE(call, !scale || rk_shape_equal(&zeros.shape, &scales.shape),
               "a scale and its zero point must have one shape");
    RK_TRY(rk_scratch(call, scale ? RK_FLOAT64 : RK_INT32, operand->shape, result));
    RK_WALK (walk, &operand->shape, operand, &zeros, &scales) {
        double steps = rk_get_real(operand, walk.at[0]) - (zero_point ? rk_get_real(&zeros, walk.at[1]) : 0);
        rk_put_real(result, walk.position, scale ? steps * rk_get_real(&scales, walk.at[2]) : steps);
    }
    return RK_OK;
}

rk_status rk_kernel_matmul_integer(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 4, ""));
    rk_tensor a, b, out;
    RK_TRY(dequantize(call, &call->inputs[0], OF_LEFT, rk_input_at(call, 2), NULL, &a));
    RK_TRY(dequantize(call, &call->inputs[1], OF_RIGHT, rk_input_at(call, 3), NULL, &b));
    return rk_multiply(call, a, b, rk_output, &out);
}

rk_status rk_kernel_qlinear_matmul(rk_call *call) {
    enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, Y_SCALE, Y_ZERO, INPUTS };
    RK_TRY(rk_expect(call, INPUTS, INPUTS, ""));
    const rk_tensor *inputs = call->inputs;
    RK_TRY(rk_expect_dtype(call, &inputs[A_SCALE], "a_scale", SCALES));
    RK_TRY(rk_expect_dtype(call, &inputs[B_SCALE], "b_scale", RK_ONLY(inputs[A_SCALE].dtype)));
    RK_TRY(rk_expect_dtype(call, &inputs[Y_SCALE], "y_scale", RK_ONLY(inputs[A_SCALE].dtype)));
    RK_TRY(rk_expect_dtype(call, &inputs[Y_ZERO], "y_zero_point", BYTES));
    RK_REQUIRE(call, is_single(&inputs[Y_SCALE]) && is_single(&inputs[Y_ZERO]),
               "y_scale and y_zero_point must each be one value");
    rk_tensor a, b, product, out;
    RK_TRY(dequantize(call, &inputs[A], OF_LEFT, &inputs[A_ZERO], &inputs[A_SCALE], &a));
    RK_TRY(dequantize(call, &inputs[B], OF_RIGHT, &inputs[B_ZERO], &inputs[B_SCALE], &b));
    RK_TRY(rk_multiply(call, a, b, rk_scratch, &product));

    RK_TRY(rk_output(call, inputs[Y_ZERO].dtype, product.shape, &out));
    for (int64_t i = 0, count = rk_shape_count(&out.shape); i < count; i++)
        rk_put_real(&out, i,
                    nearbyint(rk_get_real(&product, i) / rk_get_real(&inputs[Y_SCALE], 0)) +
                        rk_get_real(&inputs[Y_ZERO], 0));
    return RK_OK;
}
