/* The activations of neural networks. The first argument is the data, and the rest are parameters. */
#include "harnesses/oracles/references/arb/definition.h"

static bool is_positive(acb_srcptr x) {
    return arb_is_positive(acb_realref(x));
}

/* Parameters far from 1 overflow or vanish in the definitions themselves. */
static rk_point_kind modest_parameters(const rk_point *point) {
    bool modest = true;
    for (int i = 1; i < RK_MOST_ARGUMENTS; i++)
        modest &= rk_argument_size(point, i) == 0 || fabs(log2(rk_argument_size(point, i))) <= 6;
    return rk_regular_if(modest);
}

static rk_point_kind positive_parameter(const rk_point *point) {
    return rk_real_argument(point, 1) > 0 ? modest_parameters(point) : RK_POINT_OPEN;
}

/* A factor of x is known to an absolute accuracy. */
static double data_size(const rk_point *point) {
    return rk_argument_size(point, 0);
}

static double parameter_size(const rk_point *point) {
    double size = 1;
    for (int i = 1; i < RK_MOST_ARGUMENTS; i++)
        size *= fmax(rk_argument_size(point, i), 1);
    return size;
}

static double inverse_parameter(const rk_point *point) {
    return 1 / rk_argument_size(point, 1);
}

static void log_one_plus_exp(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(rest);
    acb_abs(acb_realref(rest), x, bits);
    acb_neg(rest, rest);
    acb_exp(rest, rest, bits);
    acb_log1p(rest, rest, bits);
    acb_zero(y);
    arb_max(acb_realref(y), acb_realref(y), acb_realref(x), bits);
    acb_add(y, y, rest, bits);
}

/* log(1 + exp(beta x)) / beta */
static void softplus(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(scaled);
    acb_mul(scaled, x, x + 1, bits);
    log_one_plus_exp(y, scaled, bits);
    acb_div(y, y, x + 1, bits);
}

/* The same, but x itself where beta x is above a threshold. */
static void cut_softplus(acb_ptr y, acb_srcptr x, slong bits) {
    acb_mul(y, x, x + 1, ARF_PREC_EXACT);
    if (arb_gt(acb_realref(y), acb_realref(x + 2)))
        acb_set(y, x);
    else
        softplus(y, x, bits);
}

/* The product that meets the threshold is rounded, and may overflow. */
static rk_point_kind classify_cut_softplus(const rk_point *point) {
    double scaled = rk_real_argument(point, 0) * rk_real_argument(point, 1),
           threshold = rk_real_argument(point, 2);
    return fabs(scaled - threshold) > fabs(threshold) / 64 ? positive_parameter(point) : RK_POINT_OPEN;
}

static void log_sigmoid(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(negated);
    acb_neg(negated, x);
    log_one_plus_exp(y, negated, bits);
    acb_neg(y, y);
}

static void softsign(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    acb_abs(acb_realref(y), x, bits);
    acb_add_ui(y, y, 1, bits);
    acb_div(y, x, y, bits);
}

/* x sigmoid(alpha x) */
static void swish(acb_ptr y, acb_srcptr x, slong bits) {
    acb_mul(y, x, x + 1, ARF_PREC_EXACT);
    acb_neg(y, y);
    acb_exp(y, y, bits);
    acb_add_ui(y, y, 1, bits);
    acb_div(y, x, y, bits);
}

static void mish(acb_ptr y, acb_srcptr x, slong bits) {
    log_one_plus_exp(y, x, bits);
    acb_tanh(y, y, bits);
    acb_mul(y, y, x, bits);
}

/* scale x above 0, and below it scale alpha (exp(rate x) - 1) */
static void elu(acb_ptr y, acb_srcptr x, slong bits) {
    acb_set(y, x);
    if (!is_positive(x)) {
        acb_mul(y, y, x + 3, bits);
        acb_expm1(y, y, bits);
        acb_mul(y, y, x + 1, bits);
    }
    acb_mul(y, y, x + 2, bits);
}

static void celu(acb_ptr y, acb_srcptr x, slong bits) {
    acb_set(y, x);
    if (is_positive(x))
        return;
    acb_div(y, y, x + 1, bits);
    acb_expm1(y, y, bits);
    acb_mul(y, y, x + 1, bits);
}

static void leaky_relu(acb_ptr y, acb_srcptr x, slong bits) {
    acb_set(y, x);
    if (!is_positive(x))
        acb_mul(y, y, x + 1, bits);
}

/* alpha x + beta, kept within [0, 1] */
static void hard_sigmoid(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(limit);
    acb_mul(y, x, x + 1, bits);
    acb_add(y, y, x + 2, bits);
    if (!arb_is_negative(acb_realref(y)))
        arb_max(acb_realref(y), acb_realref(y), acb_realref(limit), bits);
    else
        acb_zero(y);
    acb_one(limit);
    if (arb_gt(acb_realref(y), acb_realref(limit)))
        acb_one(y);
}

static void hard_swish(acb_ptr y, acb_srcptr x, slong bits) {
    hard_sigmoid(y, x, bits);
    acb_mul(y, y, x, bits);
}

/* alpha tanh(beta x) */
static void scaled_tanh(acb_ptr y, acb_srcptr x, slong bits) {
    acb_mul(y, x, x + 2, bits);
    acb_tanh(y, y, bits);
    acb_mul(y, y, x + 1, bits);
}

static void gelu(acb_ptr y, acb_srcptr x, slong bits) {
    acb_set_ui(y, 2);
    acb_rsqrt(y, y, bits);
    acb_mul(y, y, x, bits);
    acb_neg(y, y);
    acb_hypgeom_erfc(y, y, bits);
    acb_mul(y, y, x, bits);
    acb_mul_2exp_si(y, y, -1);
}

/* x (1 + tanh u) / 2 = x / (1 + exp(-2 u)), where u = sqrt(2 / pi) (x + 0.044715 x^3) */
static void tanh_gelu(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(factor);
    acb_const_pi(factor, bits);
    acb_mul_2exp_si(factor, factor, -3);
    acb_rsqrt(factor, factor, bits);
    acb_pow_ui(y, x, 3, bits);
    acb_mul_ui(y, y, 44715, bits);
    acb_div_ui(y, y, 1000000, bits);
    acb_add(y, y, x, bits);
    acb_mul(y, y, factor, bits);
    acb_neg(y, y);
    acb_exp(y, y, bits);
    acb_add_ui(y, y, 1, bits);
    acb_div(y, x, y, bits);
}

enum { PLAIN = RK_FUNCTION_ACTIVATION | RK_FUNCTION_ALGEBRAIC, CUBES = PLAIN | RK_FUNCTION_CUBES };

const rk_definition rk_activation_functions[] = {
    {{"softplus", 2, PLAIN, inverse_parameter}, softplus, positive_parameter},
    {{"cut_softplus", 3, PLAIN, inverse_parameter}, cut_softplus, classify_cut_softplus},
    {{"log_sigmoid", 1, PLAIN, rk_scale_one}, log_sigmoid, NULL},
    {{"softsign", 1, PLAIN, NULL}, softsign, NULL},
    {{"swish", 2, PLAIN, data_size}, swish, modest_parameters},
    {{"mish", 1, PLAIN, data_size}, mish, NULL},
    {{"elu", 4, PLAIN, parameter_size}, elu, modest_parameters},
    {{"celu", 2, PLAIN, parameter_size}, celu, positive_parameter},
    {{"leaky_relu", 2, PLAIN, NULL}, leaky_relu, modest_parameters},
    {{"hard_sigmoid", 3, PLAIN, parameter_size}, hard_sigmoid, modest_parameters},
    {{"hard_swish", 3, CUBES, data_size}, hard_swish, modest_parameters},
    {{"scaled_tanh", 3, PLAIN, parameter_size}, scaled_tanh, modest_parameters},
    {{"gelu", 1, CUBES, data_size}, gelu, NULL},
    {{"tanh_gelu", 1, CUBES, data_size}, tanh_gelu, NULL},
    {{0}, NULL, NULL},
};
