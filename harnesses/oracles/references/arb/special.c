/* The error, gamma and Bessel functions and their kin, of real arguments. Orders and parameters are limited
 * to those that Arb is quick for. */
#include "harnesses/oracles/references/arb/definition.h"

enum { MOST_ORDER = 64, MOST_SHAPE = 100, MOST_SHIFT = 2048, MOST_DIMENSION = 16 };

static bool is_whole(double value) {
    return value == trunc(value);
}

static bool is_gamma_pole(double value) {
    return value <= 0 && is_whole(value);
}

static rk_point_kind gamma_poles(const rk_point *point) {
    return is_gamma_pole(rk_real_argument(point, 0)) ? RK_POINT_POLE : RK_POINT_REGULAR;
}

/* Arb adds up one term for each step from a negative shift to 0. */
static rk_point_kind classify_shift(double shift) {
    return is_gamma_pole(shift) ? RK_POINT_POLE : rk_regular_if(shift > -MOST_SHIFT);
}

static rk_point_kind classify_polygamma(const rk_point *point) {
    double order = rk_real_argument(point, 0);
    return order >= 0 && order <= MOST_ORDER && is_whole(order) ? classify_shift(rk_real_argument(point, 1))
                                                                : RK_POINT_OPEN;
}

/* The series converges for exponents above 1, and negative terms have real powers only for whole ones. */
static rk_point_kind classify_zeta(const rk_point *point) {
    double exponent = rk_real_argument(point, 0), shift = rk_real_argument(point, 1);
    return exponent > 1 && exponent <= MOST_ORDER && (shift >= 0 || is_whole(exponent))
               ? classify_shift(shift)
               : RK_POINT_OPEN;
}

static rk_point_kind classify_multivariate(const rk_point *point) {
    double dimension = rk_real_argument(point, 1);
    return rk_regular_if(dimension >= 1 && dimension <= MOST_DIMENSION && is_whole(dimension) &&
                         rk_real_argument(point, 0) > (dimension - 1) / 2);
}

static bool is_shape(double value) {
    return value > 0 && value <= MOST_SHAPE;
}

static rk_point_kind classify_incomplete_gamma(const rk_point *point) {
    return rk_regular_if(is_shape(rk_real_argument(point, 0)) && rk_real_argument(point, 1) >= 0);
}

static rk_point_kind classify_incomplete_beta(const rk_point *point) {
    return rk_regular_if(is_shape(rk_real_argument(point, 0)) && is_shape(rk_real_argument(point, 1)) &&
                         rk_real_argument(point, 2) >= 0 && rk_real_argument(point, 2) <= 1);
}

static rk_point_kind between_poles(double value, double least, double most) {
    return value == least || value == most ? RK_POINT_POLE : rk_regular_if(value > least && value < most);
}

static rk_point_kind between_ones(const rk_point *point) {
    return between_poles(rk_real_argument(point, 0), -1, 1);
}

static rk_point_kind between_zero_and_one(const rk_point *point) {
    return between_poles(rk_real_argument(point, 0), 0, 1);
}

static rk_point_kind above_pole_at_zero(const rk_point *point) {
    return between_poles(rk_real_argument(point, 0), 0, INFINITY);
}

static rk_point_kind from_zero(const rk_point *point) {
    return rk_regular_if(rk_real_argument(point, 0) >= 0);
}

/* Its phase grows faster than its argument. */
static rk_point_kind classify_airy(const rk_point *point) {
    return rk_regular_if(rk_real_argument(point, 0) > -1000);
}

static double dimension_squared(const rk_point *point) {
    return rk_real_argument(point, 1) * rk_real_argument(point, 1);
}

static void inverse_erf(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    arb_hypgeom_erfinv(acb_realref(y), acb_realref(x), bits);
}

static void scaled_erfc(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(factor);
    acb_mul(factor, x, x, ARF_PREC_EXACT);
    acb_exp(factor, factor, bits);
    acb_hypgeom_erfc(y, x, bits);
    acb_mul(y, y, factor, bits);
}

static void normal_distribution(acb_ptr y, acb_srcptr x, slong bits) {
    acb_set_ui(y, 2);
    acb_rsqrt(y, y, bits);
    acb_mul(y, y, x, bits);
    acb_neg(y, y);
    acb_hypgeom_erfc(y, y, bits);
    acb_mul_2exp_si(y, y, -1);
}

static void log_normal_distribution(acb_ptr y, acb_srcptr x, slong bits) {
    normal_distribution(y, x, bits);
    acb_log(y, y, bits);
}

static void normal_quantile(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(root);
    arb_sqrt_ui(acb_realref(root), 2, bits);
    acb_mul_2exp_si(y, x, 1);
    arb_hypgeom_erfcinv(acb_realref(y), acb_realref(y), bits);
    acb_mul(y, y, root, bits);
    acb_neg(y, y);
}

static void dawson(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(factor);
    acb_mul(factor, x, x, ARF_PREC_EXACT);
    acb_neg(factor, factor);
    acb_exp(factor, factor, bits);
    acb_hypgeom_erfi(y, x, bits);
    acb_mul(y, y, factor, bits);
    arb_const_sqrt_pi(acb_realref(factor), bits);
    acb_mul(y, y, factor, bits);
    acb_mul_2exp_si(y, y, -1);
}

static void fresnel_sine(acb_ptr y, acb_srcptr x, slong bits) {
    acb_hypgeom_fresnel(y, NULL, x, 1, bits);
}

static void fresnel_cosine(acb_ptr y, acb_srcptr x, slong bits) {
    acb_hypgeom_fresnel(NULL, y, x, 1, bits);
}

static void spence(acb_ptr y, acb_srcptr x, slong bits) {
    acb_one(y);
    acb_sub(y, y, x, ARF_PREC_EXACT);
    acb_hypgeom_dilog(y, y, bits);
}

static void log_gamma(acb_ptr y, acb_srcptr x, slong bits) {
    acb_lgamma(y, x, bits);
    arb_zero(acb_imagref(y));
}

static void multivariate_log_gamma(acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(term);
    slong dimension = arf_get_si(arb_midref(acb_realref(x + 1)), ARF_RND_NEAR);
    acb_const_pi(y, bits);
    acb_log(y, y, bits);
    acb_mul_si(y, y, dimension * (dimension - 1), bits);
    acb_mul_2exp_si(y, y, -2);
    for (slong i = 0; i < dimension; i++) {
        acb_set_d(term, (double)i / 2);
        acb_sub(term, x, term, bits);
        acb_lgamma(term, term, bits);
        acb_add(y, y, term, bits);
    }
}

static void polygamma(acb_ptr y, acb_srcptr x, slong bits) {
    acb_polygamma(y, x, x + 1, bits);
}

static void zeta(acb_ptr y, acb_srcptr x, slong bits) {
    acb_hurwitz_zeta(y, x, x + 1, bits);
}

static void lower_gamma(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    arb_hypgeom_gamma_lower(acb_realref(y), acb_realref(x), acb_realref(x + 1), 1, bits);
}

static void upper_gamma(acb_ptr y, acb_srcptr x, slong bits) {
    acb_zero(y);
    arb_hypgeom_gamma_upper(acb_realref(y), acb_realref(x), acb_realref(x + 1), 1, bits);
}

static void incomplete_beta(acb_ptr y, acb_srcptr x, slong bits) {
    acb_hypgeom_beta_lower(y, x, x + 1, x + 2, 1, bits);
}

static void airy(acb_ptr y, acb_srcptr x, slong bits) {
    acb_hypgeom_airy(y, NULL, NULL, NULL, x, bits);
}

typedef void (*bessel)(acb_ptr y, acb_srcptr order, acb_srcptr x, slong bits);

/* Those that are real below 0 have the parity of their order. */
static void of_order(bessel function, slong order, acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(nu);
    RK_BALL(size);
    acb_set_si(nu, order);
    arb_abs(acb_realref(size), acb_realref(x));
    function(y, nu, size, bits);
    if (order % 2 && arb_is_negative(acb_realref(x)))
        acb_neg(y, y);
}

#define BESSEL(kind)                                                                                         \
    static void kind##_0(acb_ptr y, acb_srcptr x, slong bits) {                                              \
        of_order(acb_hypgeom_##kind, 0, y, x, bits);                                                         \
    }                                                                                                        \
    static void kind##_1(acb_ptr y, acb_srcptr x, slong bits) {                                              \
        of_order(acb_hypgeom_##kind, 1, y, x, bits);                                                         \
    }
BESSEL(bessel_j)
BESSEL(bessel_y)
BESSEL(bessel_i)
BESSEL(bessel_k)
BESSEL(bessel_i_scaled)
BESSEL(bessel_k_scaled)

enum { PLAIN = RK_FUNCTION_SPECIAL, WAVES = PLAIN | RK_FUNCTION_WAVES, POLES = PLAIN | RK_FUNCTION_POLES };

const rk_definition rk_special_functions[] = {
    {{"erf", 1, PLAIN, rk_scale_one}, acb_hypgeom_erf, NULL},
    {{"erfc", 1, PLAIN, NULL}, acb_hypgeom_erfc, NULL},
    {{"erfcx", 1, PLAIN, NULL}, scaled_erfc, NULL},
    {{"erfinv", 1, PLAIN, rk_scale_one}, inverse_erf, between_ones},
    {{"ndtr", 1, PLAIN, rk_scale_one}, normal_distribution, NULL},
    {{"log_ndtr", 1, PLAIN, rk_scale_one}, log_normal_distribution, NULL},
    {{"ndtri", 1, PLAIN, rk_scale_one}, normal_quantile, between_zero_and_one},
    {{"dawson", 1, PLAIN, NULL}, dawson, NULL},
    {{"fresnel_sin", 1, WAVES, NULL}, fresnel_sine, NULL},
    {{"fresnel_cos", 1, WAVES, NULL}, fresnel_cosine, NULL},
    {{"expint", 1, PLAIN, rk_scale_one}, acb_hypgeom_ei, above_pole_at_zero},
    {{"spence", 1, PLAIN, rk_scale_one}, spence, from_zero},

    {{"lgamma", 1, PLAIN, rk_scale_one}, log_gamma, gamma_poles},
    {{"multigammaln", 2, PLAIN, dimension_squared}, multivariate_log_gamma, classify_multivariate},
    {{"digamma", 1, POLES, rk_scale_one}, acb_digamma, gamma_poles},
    {{"polygamma", 2, POLES, NULL}, polygamma, classify_polygamma},
    {{"zeta", 2, POLES, NULL}, zeta, classify_zeta},
    {{"gammainc", 2, PLAIN, rk_scale_one}, lower_gamma, classify_incomplete_gamma},
    {{"gammaincc", 2, PLAIN, rk_scale_one}, upper_gamma, classify_incomplete_gamma},
    {{"betainc", 3, PLAIN, rk_scale_one}, incomplete_beta, classify_incomplete_beta},

    {{"airy_ai", 1, WAVES, rk_scale_one}, airy, classify_airy},
    {{"spherical_j0", 1, WAVES, rk_scale_one}, acb_sinc, NULL},
    {{"j0", 1, WAVES, rk_scale_one}, bessel_j_0, NULL},
    {{"j1", 1, WAVES, rk_scale_one}, bessel_j_1, NULL},
    {{"y0", 1, WAVES, rk_scale_one}, bessel_y_0, above_pole_at_zero},
    {{"y1", 1, WAVES, rk_scale_one}, bessel_y_1, above_pole_at_zero},
    {{"i0", 1, PLAIN, NULL}, bessel_i_0, NULL},
    {{"i1", 1, PLAIN, NULL}, bessel_i_1, NULL},
    {{"i0e", 1, PLAIN, NULL}, bessel_i_scaled_0, NULL},
    {{"i1e", 1, PLAIN, NULL}, bessel_i_scaled_1, NULL},
    {{"k0", 1, PLAIN, NULL}, bessel_k_0, above_pole_at_zero},
    {{"k1", 1, PLAIN, NULL}, bessel_k_1, above_pole_at_zero},
    {{"k0e", 1, PLAIN, NULL}, bessel_k_scaled_0, above_pole_at_zero},
    {{"k1e", 1, PLAIN, NULL}, bessel_k_scaled_1, above_pole_at_zero},
    {{0}, NULL, NULL},
};
