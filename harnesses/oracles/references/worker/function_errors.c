#include "harnesses/oracles/references/worker/function_errors.h"

#include <float.h>
#include <math.h>

enum { ULPS = 32, HALF_ULPS = 4, ARGUMENT_ULPS = 4 };

static double size_of(rk_number number) {
    return hypot(number.real, number.imaginary);
}

static double distance(rk_number one, rk_number other) {
    return hypot(one.real - other.real, one.imaginary - other.imaginary);
}

static bool is_finite(rk_number number) {
    return isfinite(number.real) && isfinite(number.imaginary);
}

static bool has(const rk_function_call *call, unsigned traits) {
    return call->function->traits & traits;
}

/* Half precision is computed in float32. */
static double working_epsilon(const rk_function_call *call) {
    return fmin(rk_dtype_epsilon(call->precision), FLT_EPSILON);
}

/* Whether rounding an argument may move it by a good part of a period. */
static bool has_lost_phase(const rk_function_call *call, const rk_point *point) {
    rk_number last = point->arguments[call->function->arity - 1];
    return size_of(last) * working_epsilon(call) * ARGUMENT_ULPS > 0.125;
}

static double *part_of(rk_point *point, int part) {
    return part % 2 ? &point->arguments[part / 2].imaginary : &point->arguments[part / 2].real;
}

static bool is_promised(const rk_function_call *call, const rk_point *point) {
    double reals[RK_MOST_ARGUMENTS];
    for (int i = 0; i < RK_MOST_ARGUMENTS; i++) {
        if (!is_finite(point->arguments[i]))
            return false;
        reals[i] = point->arguments[i].real;
    }
    if (call->is_complex)
        return !has(call, RK_FUNCTION_TURNS) || !has_lost_phase(call, point);
    if (has(call, RK_FUNCTION_CUBES) && 2 * pow(fabs(reals[0]), 3) > rk_dtype_huge(call->precision))
        return false;
    return !call->row->domain || call->row->domain(reals);
}

/* On a branch cut either side is right, so both must be known, and fit. A part that is not 0 has only one. */
static bool is_across_cut(const rk_function_call *call, const rk_point *point, rk_number actual,
                          rk_number value) {
    for (int part = 0; part < 2 * call->function->arity; part++)
        for (int side = -1; side <= 1; side += 2) {
            rk_point beside = *point;
            rk_number other;
            if (*part_of(&beside, part) != 0)
                continue;
            /* A cut may pass through 0, as that of acosh does. */
            double size = size_of(point->arguments[part / 2]);
            *part_of(&beside, part) = side * (size == 0 && size_of(value) > 0 ? 1 : size) * 0x1p-60;
            if (call->module->evaluate(call->function, &beside, &other) != RK_POINT_REGULAR)
                return true;
            if (size_of(other) >= rk_dtype_huge(call->precision) / 2)
                return true;
            if (2 * distance(actual, other) < distance(actual, value) &&
                distance(actual, other) <=
                    rk_rounding_error(call, point, other) + rk_conditioning_error(call, &beside, other))
                return true;
        }
    return false;
}

bool rk_certified_value(const rk_function_call *call, const rk_point *point, rk_number actual,
                        rk_number *value) {
    *value = (rk_number){NAN, 0};
    if (!call->is_complex && call->function->arity == 1 && isnan(point->arguments[0].real))
        return !has(call, RK_FUNCTION_ACTIVATION);
    if (!is_promised(call, point))
        return false;
    rk_point_kind kind = call->module->evaluate(call->function, point, value);
    if (kind != RK_POINT_REGULAR)
        return kind == RK_POINT_UNREAL || (kind == RK_POINT_POLE && is_finite(actual));
    double huge = rk_dtype_huge(call->precision);
    if (!call->is_complex)
        /* A series that overflows may subtract one infinity from another. */
        return fabs(value->real) < huge || !has(call, RK_FUNCTION_SPECIAL) || isfinite(actual.real);
    return size_of(*value) < huge / 2 &&
           (distance(actual, *value) <= rk_rounding_error(call, point, *value) ||
            !is_across_cut(call, point, actual, *value));
}

double rk_rounding_error(const rk_function_call *call, const rk_point *point, rk_number value) {
    double epsilon = rk_dtype_epsilon(call->precision), tiny = rk_dtype_tiny(call->precision);
    if (isnan(value.real) || has(call, RK_FUNCTION_EXACT))
        return 0;
    double unit = epsilon * (epsilon > FLT_EPSILON ? HALF_ULPS : ULPS);
    /* The constants of an activation are often float32, whatever its data. */
    if (has(call, RK_FUNCTION_ACTIVATION))
        unit = fmax(unit, ARGUMENT_ULPS * FLT_EPSILON);
    /* These are tested to single precision at best, and their methods lose digits on the way. */
    bool is_rough = call->is_complex || has(call, RK_FUNCTION_SPECIAL);
    double relative = is_rough ? fmax(unit, fmax(sqrt(working_epsilon(call)), 8 * FLT_EPSILON)) : unit;
    double absolute = is_rough ? fmax(unit, 8 * FLT_EPSILON) : unit;
    double vanishing = call->precision == RK_FLOAT16 ? 0
                       : is_rough                    ? sqrt(tiny)
                                                     : tiny / working_epsilon(call);
    return relative * fmin(size_of(value), rk_dtype_huge(call->precision)) + vanishing +
           (call->function->scale ? absolute * call->function->scale(point) : 0);
}

double rk_conditioning_error(const rk_function_call *call, const rk_point *point, rk_number value) {
    if (!is_finite(value) || has(call, RK_FUNCTION_EXACT))
        return 0;
    double error = 0, any_finite = rk_dtype_huge(call->precision) / 8;
    for (int part = 0; part < 2 * call->function->arity; part++) {
        double furthest = 0;
        for (int side = -1; side <= 1; side += 2) {
            rk_point moved = *point;
            rk_number other;
            double *coordinate = part_of(&moved, part);
            *coordinate *= 1 + side * ARGUMENT_ULPS * working_epsilon(call);
            if (isnormal(*coordinate) &&
                call->module->evaluate(call->function, &moved, &other) == RK_POINT_REGULAR)
                furthest = fmax(furthest, fmin(distance(value, other), any_finite));
        }
        error += furthest;
    }
    if (call->is_complex)
        return has(call, RK_FUNCTION_TURNS) && error > size_of(value) / 2 ? any_finite : error;
    if (has(call, RK_FUNCTION_WAVES) && has_lost_phase(call, point))
        return 2;
    /* A pole within reach of the rounding makes any finite result right. */
    bool meets_pole =
        has(call, RK_FUNCTION_POLES) && (error > size_of(value) / 2 || has_lost_phase(call, point));
    return meets_pole ? any_finite : error;
}
