/* Functions of one element that keep its dtype. Integers wrap. */
#include "kernels/core/kernel.h"

#include <math.h>

typedef struct function {
    double (*of_real)(double x);
    rk_dtypes integers; /* the integer dtypes that it takes besides floats */
    uint64_t (*of_integer)(uint64_t bits, bool negative);
    const char *attrs;
} function;

static rk_status map(rk_call *call, function f) {
    RK_TRY(rk_expect(call, 1, 1, f.attrs ? f.attrs : ""));
    const rk_tensor *x = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, x, "the input", RK_FLOATS | f.integers));
    rk_tensor out;
    RK_TRY(rk_output(call, x->dtype, x->shape, &out));
    RK_WALK (walk, &out.shape, x) {
        rk_scalar value = rk_get(x, walk.at[0]);
        if (rk_dtype_in(x->dtype, f.integers))
            value.uint = f.of_integer(value.uint, rk_dtype_in(x->dtype, RK_SIGNED) && value.sint < 0);
        else
            value.real = f.of_real(value.real);
        rk_put(&out, walk.position, value);
    }
    return RK_OK;
}

static uint64_t integer_abs(uint64_t bits, bool negative) {
    return negative ? -bits : bits;
}

rk_status rk_kernel_abs(rk_call *call) {
    return map(call, (function){.of_real = fabs, .integers = RK_INTEGERS, .of_integer = integer_abs});
}

static double neg(double x) {
    return -x;
}

static uint64_t integer_neg(uint64_t bits, bool negative) {
    (void)negative;
    return -bits;
}

rk_status rk_kernel_neg(rk_call *call) {
    return map(call, (function){.of_real = neg, .integers = RK_SIGNED, .of_integer = integer_neg});
}

static double sign(double x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static uint64_t integer_sign(uint64_t bits, bool negative) {
    return negative ? UINT64_MAX : bits != 0;
}

rk_status rk_kernel_sign(rk_call *call) {
    return map(call, (function){.of_real = sign, .integers = RK_INTEGERS, .of_integer = integer_sign});
}

static double relu(double x) {
    return x < 0 ? 0 : x;
}

static uint64_t integer_relu(uint64_t bits, bool negative) {
    return negative ? 0 : bits;
}

rk_status rk_kernel_relu(rk_call *call) {
    return map(call, (function){.of_real = relu, .integers = RK_SIGNED, .of_integer = integer_relu});
}

rk_status rk_kernel_exp(rk_call *call) {
    return map(call, (function){.of_real = exp});
}

rk_status rk_kernel_log(rk_call *call) {
    return map(call, (function){.of_real = log});
}

rk_status rk_kernel_sqrt(rk_call *call) {
    return map(call, (function){.of_real = sqrt});
}

rk_status rk_kernel_tanh(rk_call *call) {
    return map(call, (function){.of_real = tanh});
}

rk_status rk_kernel_erf(rk_call *call) {
    return map(call, (function){.of_real = erf});
}

rk_status rk_kernel_round(rk_call *call) {
    return map(call, (function){.of_real = rint});
}

static double sigmoid(double x) {
    double small = exp(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

rk_status rk_kernel_sigmoid(rk_call *call) {
    return map(call, (function){.of_real = sigmoid});
}

static double softplus(double x) {
    return relu(x) + log1p(exp(-fabs(x)));
}

rk_status rk_kernel_softplus(rk_call *call) {
    return map(call, (function){.of_real = softplus});
}

/* 1 + erf(t) is erfc(-t), and 1 + tanh(t) is 2 sigmoid(2t): neither form cancels for a negative x. */
static double gelu(double x) {
    return x / 2 * erfc(-x / sqrt(2));
}

static double gelu_by_tanh(double x) {
    return x * sigmoid(2 * sqrt(M_2_PI) * (x + 0.044715 * x * x * x));
}

rk_status rk_kernel_gelu(rk_call *call) {
    int by_tanh = 0;
    RK_TRY(rk_attr_word(call, "approximate", "none tanh", &by_tanh));
    return map(call, (function){.of_real = by_tanh ? gelu_by_tanh : gelu, .attrs = "approximate"});
}
