/* Powers, logarithms, and the circular and hyperbolic functions, on their principal branches. */
#include "harnesses/oracles/references/arb/definition.h"

static bool is_at(const rk_point *point, int index, double real, double imaginary) {
    return point->arguments[index].real == real && point->arguments[index].imaginary == imaginary;
}

static rk_point_kind pole_if(bool condition) {
    return condition ? RK_POINT_POLE : RK_POINT_REGULAR;
}

static rk_point_kind pole_at_zero(const rk_point *point) {
    return pole_if(is_at(point, 0, 0, 0));
}

static rk_point_kind pole_at_minus_one(const rk_point *point) {
    return pole_if(is_at(point, 0, -1, 0));
}

static rk_point_kind poles_at_ones(const rk_point *point) {
    return pole_if(is_at(point, 0, -1, 0) || is_at(point, 0, 1, 0));
}

static rk_point_kind poles_at_imaginary_ones(const rk_point *point) {
    return pole_if(is_at(point, 0, 0, -1) || is_at(point, 0, 0, 1));
}

static rk_point_kind poles_at_zero_and_one(const rk_point *point) {
    return pole_if(is_at(point, 0, 0, 0) || is_at(point, 0, 1, 0));
}

static rk_point_kind open_at_zero(const rk_point *point) {
    return rk_regular_if(!is_at(point, 0, 0, 0));
}

static rk_point_kind open_at_zero_divisor(const rk_point *point) {
    return rk_regular_if(!is_at(point, 1, 0, 0));
}

/* The sign of a zero picks the side of the cut. */
static rk_point_kind classify_atan2(const rk_point *point) {
    return rk_regular_if(rk_real_argument(point, 0) != 0 || rk_real_argument(point, 1) > 0);
}

static rk_point_kind classify_power(const rk_point *point) {
    enum { GREATEST_COMPLEX_EXPONENT = 1000 };
    if (point->is_complex)
        return rk_regular_if(!is_at(point, 0, 0, 0) &&
                             rk_argument_size(point, 1) <= GREATEST_COMPLEX_EXPONENT);
    double base = rk_real_argument(point, 0), exponent = rk_real_argument(point, 1);
    if (base < 0 && exponent != trunc(exponent))
        return RK_POINT_UNREAL;
    return rk_regular_if((base != 0 || exponent >= 0) && fabs(exponent) <= 0x1p64);
}

static rk_point_kind classify_ldexp(const rk_point *point) {
    double exponent = rk_real_argument(point, 1);
    return rk_regular_if(fabs(exponent) <= 0x1p31 && exponent == trunc(exponent));
}

static rk_point_kind classify_xlogy(const rk_point *point) {
    return rk_regular_if(is_at(point, 0, 0, 0) || !is_at(point, 1, 0, 0));
}

static rk_point_kind classify_xlog1py(const rk_point *point) {
    return rk_regular_if(is_at(point, 0, 0, 0) || !is_at(point, 1, -1, 0));
}

static rk_point_kind open_below_zero(const rk_point *point) {
    return rk_regular_if(rk_real_argument(point, 0) >= 0);
}

/* The usual formulas take the logarithm of 1 and something small. */
static double one_if_complex(const rk_point *point) {
    return point->is_complex;
}

static double first_size(const rk_point *point) {
    return rk_argument_size(point, 0);
}

static void power_of(acb_ptr y, ulong base, acb_srcptr x, slong bits) {
    acb_set_ui(y, base);
    acb_log(y, y, bits);
    acb_mul(y, y, x, bits);
    acb_exp(y, y, bits);
}

static void logarithm_to(acb_ptr y, ulong base, acb_srcptr x, slong bits) {
    RK_BALL(divisor);
    arb_log_ui(acb_realref(divisor), base, bits);
    acb_log(y, x, bits);
    acb_div(y, y, divisor, bits);
}

static void binary_power(acb_ptr y, acb_srcptr x, slong bits) {
    power_of(y, 2, x, bits);
}

static void binary_logarithm(acb_ptr y, acb_srcptr x, slong bits) {
    logarithm_to(y, 2, x, bits);
}

static void decimal_logarithm(acb_ptr y, acb_srcptr x, slong bits) {
    logarithm_to(y, 10, x, bits);
}

static void square(acb_ptr y, acb_srcptr x, slong bits) {
    acb_mul(y, x, x, bits);
}

static void multiply(acb_ptr y, acb_srcptr x, slong bits) {
    acb_mul(y, x, x + 1, bits);
}

static void divide(acb_ptr y, acb_srcptr x, slong bits) {
    acb_div(y, x, x + 1, bits);
}

static void power(acb_ptr y, acb_srcptr x, slong bits) {
    if (acb_is_zero(x))
        acb_set_si(y, acb_is_zero(x + 1));
    else
        acb_pow(y, x, x + 1, bits);
}

static void times_binary_power(acb_ptr y, acb_srcptr x, slong bits) {
    (void)bits;
    acb_mul_2exp_si(y, x, arf_get_si(arb_midref(acb_realref(x + 1)), ARF_RND_NEAR));
}

/* The C standard's fmod is exact. */
static void truncated_remainder(acb_ptr y, acb_srcptr x, slong bits) {
    (void)bits;
    acb_set_d(y, fmod(arf_get_d(arb_midref(acb_realref(x)), ARF_RND_NEAR),
                      arf_get_d(arb_midref(acb_realref(x + 1)), ARF_RND_NEAR)));
}

static void magnitude(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    acb_abs(acb_realref(y), x, bits);
}

static void angle(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    acb_arg(acb_realref(y), x, bits);
}

static void hypotenuse(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    arb_hypot(acb_realref(y), acb_realref(x), acb_realref(x + 1), bits);
}

static void angle_of_pair(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    arb_atan2(acb_realref(y), acb_realref(x), acb_realref(x + 1), bits);
}

static void x_log_y(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    if (!acb_is_zero(x))
        acb_log(y, x + 1, bits);
    acb_mul(y, y, x, bits);
}

static void x_log1p_y(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    if (!acb_is_zero(x))
        acb_log1p(y, x + 1, bits);
    acb_mul(y, y, x, bits);
}

static void entropy(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    if (!acb_is_zero(x))
        acb_log(y, x, bits);
    acb_mul(y, y, x, bits);
    acb_neg(y, y);
}

static void logit(acb_ptr y, acb_srcptr x, slong bits) {
    acb_one(y);
    acb_sub(y, y, x, bits);
    acb_div(y, x, y, bits);
    acb_log(y, y, bits);
}

static void log_add_exp(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(other);
    acb_exp(y, x, bits);
    acb_exp(other, x + 1, bits);
    acb_add(y, y, other, bits);
    acb_log(y, y, bits);
}

static void log_add_exp2(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(sum);
    binary_power(y, x, bits);
    binary_power(sum, x + 1, bits);
    acb_add(sum, sum, y, bits);
    binary_logarithm(y, sum, bits);
}

static void to_radians(acb_ptr y, acb_srcptr x, slong bits) {
    acb_const_pi(y, bits);
    acb_mul(y, y, x, bits);
    acb_div_ui(y, y, 180, bits);
}

static void to_degrees(acb_ptr y, acb_srcptr x, slong bits) {
    acb_const_pi(y, bits);
    acb_div(y, x, y, bits);
    acb_mul_ui(y, y, 180, bits);
}

static void sigmoid(acb_ptr y, acb_srcptr x, slong bits) {
    acb_neg(y, x);
    acb_exp(y, y, bits);
    acb_add_ui(y, y, 1, bits);
    acb_inv(y, y, bits);
}

enum {
    ANALYTIC = RK_FUNCTION_COMPLEX,
    TURNS = ANALYTIC | RK_FUNCTION_TURNS,
    WAVES = TURNS | RK_FUNCTION_WAVES,
    ALGEBRAIC = ANALYTIC | RK_FUNCTION_ALGEBRAIC,
};

const rk_definition rk_elementary_functions[] = {
    {{"square", 1, ALGEBRAIC, NULL}, square, NULL},
    {{"multiply", 2, ALGEBRAIC, NULL}, multiply, NULL},
    {{"divide", 2, ALGEBRAIC, NULL}, divide, open_at_zero_divisor},
    {{"reciprocal", 1, ANALYTIC, NULL}, acb_inv, pole_at_zero},
    {{"sqrt", 1, ANALYTIC, NULL}, acb_sqrt, NULL},
    {{"rsqrt", 1, ANALYTIC, NULL}, acb_rsqrt, pole_at_zero},
    {{"pow", 2, ALGEBRAIC, NULL}, power, classify_power},
    {{"ldexp", 2, RK_FUNCTION_ALGEBRAIC, NULL}, times_binary_power, classify_ldexp},
    {{"fmod", 2, RK_FUNCTION_ALGEBRAIC | RK_FUNCTION_EXACT, NULL}, truncated_remainder, open_at_zero_divisor},
    {{"abs", 1, ALGEBRAIC | RK_FUNCTION_REAL_VALUED, NULL}, magnitude, NULL},
    {{"angle", 1, ANALYTIC | RK_FUNCTION_REAL_VALUED, NULL}, angle, open_at_zero},
    {{"sign", 1, ALGEBRAIC | RK_FUNCTION_ACTIVATION, NULL}, acb_sgn, NULL},
    {{"hypot", 2, 0, NULL}, hypotenuse, NULL},
    {{"radians", 1, 0, NULL}, to_radians, NULL},
    {{"degrees", 1, 0, NULL}, to_degrees, NULL},

    {{"exp", 1, TURNS, NULL}, acb_exp, NULL},
    {{"exp2", 1, TURNS, NULL}, binary_power, NULL},
    {{"expm1", 1, TURNS, one_if_complex}, acb_expm1, NULL},
    {{"log", 1, ANALYTIC, NULL}, acb_log, pole_at_zero},
    {{"log2", 1, ANALYTIC, NULL}, binary_logarithm, pole_at_zero},
    {{"log10", 1, ANALYTIC, NULL}, decimal_logarithm, pole_at_zero},
    {{"log1p", 1, ANALYTIC, one_if_complex}, acb_log1p, pole_at_minus_one},
    {{"xlogy", 2, ANALYTIC, NULL}, x_log_y, classify_xlogy},
    {{"xlog1py", 2, ANALYTIC, first_size}, x_log1p_y, classify_xlog1py},
    {{"entr", 1, 0, NULL}, entropy, open_below_zero},
    {{"logit", 1, 0, rk_scale_one}, logit, poles_at_zero_and_one},
    {{"sigmoid", 1, TURNS, rk_scale_one}, sigmoid, NULL},
    {{"logaddexp", 2, 0, rk_scale_one}, log_add_exp, NULL},
    {{"logaddexp2", 2, 0, rk_scale_one}, log_add_exp2, NULL},

    {{"sin", 1, WAVES, NULL}, acb_sin, NULL},
    {{"cos", 1, WAVES, NULL}, acb_cos, NULL},
    {{"tan", 1, TURNS | RK_FUNCTION_POLES, NULL}, acb_tan, NULL},
    {{"sinc", 1, WAVES, rk_scale_one}, acb_sinc_pi, NULL},
    {{"asin", 1, ANALYTIC, one_if_complex}, acb_asin, NULL},
    {{"acos", 1, ANALYTIC, one_if_complex}, acb_acos, NULL},
    {{"atan", 1, ANALYTIC, one_if_complex}, acb_atan, poles_at_imaginary_ones},
    {{"atan2", 2, 0, NULL}, angle_of_pair, classify_atan2},
    {{"sinh", 1, TURNS, rk_scale_one}, acb_sinh, NULL},
    {{"cosh", 1, TURNS, NULL}, acb_cosh, NULL},
    {{"tanh", 1, TURNS, rk_scale_one}, acb_tanh, NULL},
    {{"asinh", 1, ANALYTIC, rk_scale_one}, acb_asinh, NULL},
    {{"acosh", 1, ANALYTIC, one_if_complex}, acb_acosh, NULL},
    {{"atanh", 1, ANALYTIC, rk_scale_one}, acb_atanh, poles_at_ones},
    {{0}, NULL, NULL},
};
