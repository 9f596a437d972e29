/* Arithmetic and comparison of two tensors that broadcast together. Integers wrap. */
#include "kernels/core/kernel.h"

#include <math.h>

typedef struct operand {
    rk_dtype dtype;
    rk_scalar value;
} operand;

typedef rk_scalar (*formula)(operand a, operand b);

static bool is_real(operand x) {
    return rk_dtype_in(x.dtype, RK_FLOATS);
}

static bool is_negative(operand x) {
    return rk_scalar_less(x.dtype, x.value, (rk_scalar){0});
}

/* Of an integer. Unsigned, so that the least int64 has one too. */
static uint64_t magnitude(operand x) {
    return is_negative(x) ? -x.value.uint : x.value.uint;
}

static rk_scalar real(double value) {
    return (rk_scalar){.real = value};
}

static rk_scalar integer(uint64_t bits) {
    return (rk_scalar){.uint = bits};
}

static rk_status expect_alike(rk_call *call, rk_dtypes allowed, const char *attrs) {
    RK_TRY(rk_expect(call, 2, 2, attrs));
    RK_TRY(rk_expect_dtype(call, &call->inputs[0], "the first input", allowed));
    return rk_expect_dtype(call, &call->inputs[1], "the second input", RK_ONLY(call->inputs[0].dtype));
}

static rk_status map(rk_call *call, rk_dtype result, formula apply) {
    const rk_tensor *a = &call->inputs[0], *b = &call->inputs[1];
    rk_shape shape = a->shape;
    RK_TRY(rk_join_shape(call, b, &shape));
    rk_tensor out;
    RK_TRY(rk_output(call, result, shape, &out));
    RK_WALK (walk, &shape, a, b) {
        operand left = {a->dtype, rk_get(a, walk.at[0])}, right = {b->dtype, rk_get(b, walk.at[1])};
        rk_put(&out, walk.position, apply(left, right));
    }
    return RK_OK;
}

static rk_status arithmetic(rk_call *call, formula apply) {
    RK_TRY(expect_alike(call, RK_NUMBERS, ""));
    return map(call, call->inputs[0].dtype, apply);
}

static rk_scalar sum(operand a, operand b) {
    return is_real(a) ? real(a.value.real + b.value.real) : integer(a.value.uint + b.value.uint);
}

rk_status rk_kernel_add(rk_call *call) {
    return arithmetic(call, sum);
}

static rk_scalar difference(operand a, operand b) {
    return is_real(a) ? real(a.value.real - b.value.real) : integer(a.value.uint - b.value.uint);
}

rk_status rk_kernel_sub(rk_call *call) {
    return arithmetic(call, difference);
}

static rk_scalar product(operand a, operand b) {
    return is_real(a) ? real(a.value.real * b.value.real) : integer(a.value.uint * b.value.uint);
}

rk_status rk_kernel_mul(rk_call *call) {
    return arithmetic(call, product);
}

static rk_status divide(rk_call *call, formula apply) {
    const rk_tensor *dividend = &call->inputs[0], *divisor = &call->inputs[1];
    if (rk_dtype_in(divisor->dtype, RK_INTEGERS) && rk_shape_count(&dividend->shape) > 0) {
        RK_TRY(rk_spend(call, rk_shape_count(&divisor->shape), 1));
        RK_WALK (walk, &divisor->shape, divisor)
            RK_REQUIRE(call, rk_get(divisor, walk.at[0]).uint != 0,
                       "element %" PRId64 " of the divisor is 0; an integer cannot be divided by it",
                       walk.position);
    }
    return map(call, dividend->dtype, apply);
}

static rk_scalar quotient(operand a, operand b) {
    if (is_real(a))
        return real(a.value.real / b.value.real);
    uint64_t size = magnitude(a) / magnitude(b);
    return integer(is_negative(a) == is_negative(b) ? size : -size);
}

rk_status rk_kernel_div(rk_call *call) {
    RK_TRY(expect_alike(call, RK_NUMBERS, ""));
    return divide(call, quotient);
}

static rk_scalar remainder_like_dividend(operand a, operand b) {
    if (is_real(a))
        return real(fmod(a.value.real, b.value.real));
    uint64_t size = magnitude(a) % magnitude(b);
    return integer(is_negative(a) ? -size : size);
}

static rk_scalar remainder_like_divisor(operand a, operand b) {
    uint64_t rest = remainder_like_dividend(a, b).uint;
    return integer(rest != 0 && is_negative(a) != is_negative(b) ? rest + b.value.uint : rest);
}

rk_status rk_kernel_mod(rk_call *call) {
    bool truncates = false;
    RK_TRY(expect_alike(call, RK_NUMBERS, "fmod"));
    RK_TRY(rk_attr_flag(call, "fmod", &truncates));
    RK_REQUIRE(call, truncates || rk_dtype_in(call->inputs[0].dtype, RK_INTEGERS),
               "fmod is 0; it must be 1 for %s", rk_dtype_name(call->inputs[0].dtype));
    return divide(call, truncates ? remainder_like_dividend : remainder_like_divisor);
}

static uint64_t wrapping_power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1)
            result *= base;
    return result;
}

static rk_scalar power(operand a, operand b) {
    double base = rk_scalar_to_real(a.dtype, a.value), exponent = rk_scalar_to_real(b.dtype, b.value);
    if (!is_real(a) && exponent >= 0 && !is_real(b))
        return integer(wrapping_power(a.value.uint, b.value.uint));
    if (!is_real(a) && exponent >= 0 && exponent < 64 && exponent == trunc(exponent))
        return integer(wrapping_power(a.value.uint, (uint64_t)exponent));
    double result = pow(base, exponent);
    /* As a double, a large odd exponent is even. */
    if (!is_real(b) && (b.value.uint & 1))
        result = copysign(result, base);
    return rk_scalar_from_real(a.dtype, result);
}

rk_status rk_kernel_pow(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, ""));
    RK_TRY(rk_expect_dtype(call, &call->inputs[0], "X", RK_FLOATS | RK_INDICES));
    RK_TRY(rk_expect_dtype(call, &call->inputs[1], "Y", RK_NUMBERS));
    return map(call, call->inputs[0].dtype, power);
}

static rk_scalar sloped(operand x, operand slope) {
    return is_negative(x) ? product(x, slope) : x.value;
}

rk_status rk_kernel_prelu(rk_call *call) {
    RK_TRY(expect_alike(call, RK_FLOATS | RK_INDICES | RK_ONLY(RK_UINT32) | RK_ONLY(RK_UINT64), ""));
    const rk_tensor *x = &call->inputs[0], *slope = &call->inputs[1];
    rk_shape shape;
    RK_REQUIRE(call,
               rk_shape_broadcast(&x->shape, &slope->shape, &shape) && rk_shape_equal(&shape, &x->shape),
               "slope has shape %s; it must broadcast to %s", rk_shape_format(&slope->shape).text,
               rk_shape_format(&x->shape).text);
    return map(call, x->dtype, sloped);
}

static rk_scalar is_equal(operand a, operand b) {
    return integer(is_real(a) ? a.value.real == b.value.real : a.value.uint == b.value.uint);
}

rk_status rk_kernel_equal(rk_call *call) {
    RK_TRY(expect_alike(call, RK_REALS, ""));
    return map(call, RK_BOOL, is_equal);
}

static rk_scalar is_less(operand a, operand b) {
    return integer(rk_scalar_less(a.dtype, a.value, b.value));
}

rk_status rk_kernel_less(rk_call *call) {
    RK_TRY(expect_alike(call, RK_NUMBERS, ""));
    return map(call, RK_BOOL, is_less);
}
