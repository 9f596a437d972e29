/* Orthogonal polynomials of a real number and a degree, each from its recurrence. */
#include "harnesses/oracles/references/arb/definition.h"

enum { MOST_DEGREE = 64 };

static rk_point_kind classify_degree(const rk_point *point) {
    double degree = rk_real_argument(point, 1);
    return rk_regular_if(degree >= 0 && degree <= MOST_DEGREE && degree == trunc(degree));
}

/* divisor P(k + 1) = (slope x + offset) P(k) - back P(k - 1), where P(0) is 1 and P(-1) is 0. */
typedef struct step {
    slong slope, offset, back, divisor;
} step;

static void recur(step (*step_at)(slong k), bool is_shifted, acb_ptr y, acb_srcptr x, slong bits) {
    RK_BALL(argument);
    RK_BALL(earlier);
    RK_BALL(next);
    acb_mul_2exp_si(argument, x, is_shifted);
    acb_sub_ui(argument, argument, is_shifted, bits);
    acb_one(y);
    for (slong k = 0, degree = arf_get_si(arb_midref(acb_realref(x + 1)), ARF_RND_NEAR); k < degree; k++) {
        step by = step_at(k);
        acb_mul_si(next, argument, by.slope, bits);
        arb_add_si(acb_realref(next), acb_realref(next), by.offset, bits);
        acb_mul(next, next, y, bits);
        acb_submul_si(next, earlier, by.back, bits);
        acb_swap(earlier, y);
        acb_div_si(y, next, by.divisor, bits);
    }
}

/* The rounding of each step of a recurrence may grow with each later one. */
static double degree_squared(const rk_point *point) {
    return 1 + rk_real_argument(point, 1) * rk_real_argument(point, 1);
}

#define POLYNOMIAL(name, is_shifted, ...)                                                                    \
    static step name##_step(slong k) {                                                                       \
        (void)k;                                                                                             \
        return (step){__VA_ARGS__};                                                                          \
    }                                                                                                        \
    static void name(acb_ptr y, acb_srcptr x, slong bits) {                                                  \
        recur(name##_step, is_shifted, y, x, bits);                                                          \
    }
#define CHEBYSHEV(name, slope, offset)                                                                       \
    POLYNOMIAL(name, false, slope, offset, 1, 1)                                                             \
    POLYNOMIAL(shifted_##name, true, slope, offset, 1, 1)

CHEBYSHEV(chebyshev_t, k ? 2 : 1, 0)
CHEBYSHEV(chebyshev_u, 2, 0)
CHEBYSHEV(chebyshev_v, 2, k ? 0 : -1)
CHEBYSHEV(chebyshev_w, 2, k ? 0 : 1)
POLYNOMIAL(hermite_h, false, 2, 0, 2 * k, 1)
POLYNOMIAL(hermite_he, false, 1, 0, k, 1)
POLYNOMIAL(laguerre, false, -1, 2 * k + 1, k, k + 1)
POLYNOMIAL(legendre, false, 2 * k + 1, 0, k, k + 1)

#define ROW(name)                                                                                            \
    { {#name, 2, RK_FUNCTION_SPECIAL, degree_squared}, name, classify_degree }

const rk_definition rk_polynomials[] = {
    ROW(chebyshev_t),
    ROW(chebyshev_u),
    ROW(chebyshev_v),
    ROW(chebyshev_w),
    ROW(shifted_chebyshev_t),
    ROW(shifted_chebyshev_u),
    ROW(shifted_chebyshev_v),
    ROW(shifted_chebyshev_w),
    ROW(hermite_h),
    ROW(hermite_he),
    ROW(laguerre),
    ROW(legendre),
    {{0}, NULL, NULL},
};
