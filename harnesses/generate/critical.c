#include "harnesses/generate/critical.h"

#include <math.h>

/* Odd numbers above 2^digits are the first that a float with so many digits cannot hold. */
static int64_t too_long_for_a_float(rk_draft *draft, rk_dtype dtype) {
    static const int digits[] = {8, 11, 24, 24, 53, 53};
    int most = 8 * (int)rk_dtype_size(dtype) - 2;
    int least = digits[rk_choose(draft->choices, RK_COUNT(digits))];
    int64_t power = least > most ? most : rk_one_in(draft, 2) ? rk_pick(draft, least, most) : least;
    int64_t value = ((int64_t)1 << power) + 2 * rk_pick(draft, 0, 15) + 1;
    return rk_dtype_in(dtype, RK_SIGNED) && rk_one_in(draft, 4) ? -value : value;
}

static double threshold(rk_draft *draft, rk_dtype dtype) {
    double huge = rk_dtype_huge(dtype), tiny = rk_dtype_tiny(dtype), epsilon = rk_dtype_epsilon(dtype);
    const double limits[] = {huge, huge, 1 / tiny, 1 / epsilon};
    double limit = limits[rk_choose(draft->choices, RK_COUNT(limits))];
    /* Those of exp, cosh, exp of twice or of the square, powers of 2, a square, a cube, and their inverses.
     */
    const double points[] = {log(limit),  log(limit),  log(limit) + M_LN2, log(limit) / 2,  sqrt(log(limit)),
                             log2(limit), sqrt(limit), cbrt(limit),        1 / sqrt(limit), limit / 2};
    double point = points[rk_choose(draft->choices, RK_COUNT(points))];
    return rk_one_in(draft, 2) ? point * (1 + (double)rk_pick(draft, -16, 16) / 512) : point;
}

static double point_of(rk_draft *draft, rk_dtype dtype, rk_critical_family family) {
    switch (family) {
    case RK_NEAR_ONE:
        return 1;
    case RK_NEAR_ZERO:
        return ldexp(1, (int)rk_pick(draft, ilogb(rk_dtype_epsilon(dtype)) - 4, -3));
    case RK_GAMMA_POLES: {
        double whole = (double)rk_pick(draft, 0, rk_one_in(draft, 4) ? 180 : 16);
        return rk_one_in(draft, 3) ? whole + 0.5 : whole;
    }
    case RK_RIGHT_ANGLES:
        return M_PI_2 * (double)rk_pick(draft, 1, rk_one_in(draft, 4) ? 1 << 14 : 8);
    default:
        return threshold(draft, dtype);
    }
}

/* The point itself, a few units in the last place from it, or any power of two of them. */
static double beside(rk_draft *draft, rk_dtype dtype, double point) {
    double epsilon = rk_dtype_epsilon(dtype);
    uint64_t way = rk_choose(draft->choices, 4);
    double steps = way < 2    ? (double)way
                   : way == 2 ? (double)rk_pick(draft, 0, 4)
                              : ldexp(1, (int)rk_pick(draft, 2, -ilogb(epsilon) - 4));
    /* Just below a power of two, floats are twice as dense. */
    bool is_below = rk_one_in(draft, 2);
    double unit = ldexp(epsilon, point == 0 ? 0 : ilogb(is_below ? nextafter(point, 0) : point));
    return point + (is_below ? -steps : steps) * unit;
}

rk_scalar rk_draw_critical(rk_draft *draft, rk_dtype dtype, rk_critical_family family) {
    if (!rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX))
        return (rk_scalar){.sint = dtype == RK_BOOL ? 1 : too_long_for_a_float(draft, dtype)};
    rk_dtype part = rk_dtype_part(dtype);
    double value = point_of(draft, part, family);
    value = beside(draft, part, value);
    bool is_negative = family == RK_GAMMA_POLES ? !rk_one_in(draft, 4) : rk_one_in(draft, 2);
    return (rk_scalar){.real = is_negative ? -value : value};
}
