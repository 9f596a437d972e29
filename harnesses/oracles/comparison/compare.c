#include "harnesses/oracles/comparison/compare.h"

#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/oracle.h"
#include "harnesses/oracles/overflow.h"
#include "harnesses/search/large.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* 0 is the real part, and 1 the imaginary. */
static double part_of(const rk_array *array, int64_t position, int which) {
    if (!rk_dtype_in(array->dtype, RK_COMPLEX))
        return which ? 0 : rk_array_real(array, position);
    return rk_load(rk_dtype_part(array->dtype), array->values, (array->is_fill ? 0 : 2 * position) + which)
        .real;
}

double rk_magnitude(const rk_array *array, int64_t position) {
    return hypot(part_of(array, position, 0), part_of(array, position, 1));
}

double rk_distance(const rk_array *left, const rk_array *right, int64_t position) {
    if (!rk_dtype_in(left->dtype, RK_FLOATS | RK_COMPLEX)) {
        rk_scalar one = rk_array_get(left, position), other = rk_array_get(right, position);
        return (double)(rk_scalar_less(left->dtype, one, other) ? other.uint - one.uint
                                                                : one.uint - other.uint);
    }
    double one = part_of(left, position, 0), other = part_of(right, position, 0);
    if (rk_dtype_in(left->dtype, RK_FLOATS))
        return one == other || (isnan(one) && isnan(other)) ? 0 : fabs(one - other);
    /* Complex arithmetic does not agree on which parts of such a value are NaN, and which infinite. */
    if (!isfinite(rk_magnitude(left, position)) && !isfinite(rk_magnitude(right, position)))
        return 0;
    return hypot(one - other, part_of(left, position, 1) - part_of(right, position, 1));
}

bool rk_same_form(const rk_array *left, const rk_array *right) {
    return left->dtype == right->dtype && rk_shape_equal(&left->shape, &right->shape);
}

bool rk_has_output(const rk_arrays *outputs, size_t output) {
    return output < outputs->count && outputs->items[output].dtype != RK_NO_DTYPE;
}

static bool both_have(const rk_arrays *left, const rk_arrays *right, size_t output) {
    return rk_has_output(left, output) && rk_has_output(right, output);
}

static bool same_array(const rk_array *left, const rk_array *right) {
    if (!rk_same_form(left, right))
        return false;
    int64_t count = rk_array_count(left);
    if (!left->is_fill && !right->is_fill &&
        memcmp(left->values, right->values, (size_t)count * rk_dtype_size(left->dtype)) == 0)
        return true;
    for (int64_t i = 0; i < count; i++)
        if (rk_distance(left, right, i) != 0)
            return false;
    return true;
}

bool rk_same_outputs(const rk_arrays *left, const rk_arrays *right) {
    for (size_t i = 0; i < left->count; i++)
        if (both_have(left, right, i) && !same_array(&left->items[i], &right->items[i]))
            return false;
    return true;
}

static bool is_within(const rk_array *expected, const rk_array *actual, int64_t position, double bound) {
    double distance = rk_distance(expected, actual, position);
    if (distance <= bound || !(bound < INFINITY))
        return true;
    /* An infinity is the neighbour of the greatest finite value, where the result is rounded at all. */
    double one = rk_array_real(expected, position), other = rk_array_real(actual, position);
    if (!rk_dtype_in(actual->dtype, RK_FLOATS) || isnan(distance))
        return false;
    double huge = rk_dtype_huge(actual->dtype);
    return bound >= huge * rk_dtype_epsilon(actual->dtype) / 4 &&
           fabs(fmax(-huge, fmin(one, huge)) - fmax(-huge, fmin(other, huge))) <= bound;
}

const char *rk_sentence(rk_arena *arena, const char *format, ...) {
    char buffer[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    return rk_arena_string(arena, buffer);
}

static const char *real_text(rk_arena *arena, rk_dtype dtype, double value) {
    if (!isfinite(value))
        return isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    return rk_arena_string(arena, rk_real_format(dtype, value).text);
}

static const char *element_text(rk_arena *arena, const rk_array *array, int64_t position) {
    rk_dtype part = rk_dtype_part(array->dtype);
    rk_scalar value = rk_array_get(array, position);
    if (part != array->dtype)
        return rk_sentence(arena, "(%s, %s)", real_text(arena, part, value.real),
                           real_text(arena, part, part_of(array, position, 1)));
    if (rk_dtype_in(part, RK_FLOATS))
        return real_text(arena, part, value.real);
    return rk_dtype_in(part, RK_SIGNED) ? rk_sentence(arena, "%" PRId64, value.sint)
                                        : rk_sentence(arena, "%" PRIu64, value.uint);
}

static const char *class_of(rk_dtype dtype) {
    if (rk_dtype_in(dtype, RK_FLOATS))
        return rk_dtype_size(dtype) == 2 ? "half" : "float";
    return dtype == RK_BOOL ? "bool" : rk_dtype_in(dtype, RK_COMPLEX) ? "complex" : "integer";
}

double rk_flushed(rk_dtype dtype) {
    return rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX) ? rk_dtype_tiny(rk_dtype_part(dtype)) : 0;
}

/* A difference between finite values goes before any other, so that a filter on "non-finite" hides none. */
static void find_difference(const rk_array *expected, const rk_array *actual, const rk_array *bounds,
                            bool as_given, size_t output, rk_wrong *wrong) {
    if (!rk_same_form(expected, actual)) {
        *wrong = (rk_wrong){.difference = expected->dtype == actual->dtype ? "shape" : "dtype",
                            .output = output,
                            .element = -1};
        return;
    }
    double least = as_given ? 0 : rk_flushed(actual->dtype);
    for (int64_t i = 0, count = rk_array_count(actual); i < count; i++) {
        double bound = rk_array_real(bounds, i) + least;
        if (is_within(expected, actual, i, bound))
            continue;
        bool finite = isfinite(rk_magnitude(expected, i)) && isfinite(rk_magnitude(actual, i));
        if (finite || !wrong->difference)
            *wrong = (rk_wrong){.difference = finite ? "value" : "non-finite",
                                .output = output,
                                .element = i,
                                .tolerance = bound};
        if (finite)
            return;
    }
}

rk_wrong rk_first_difference(const rk_claim *claim, const rk_arrays *actual, const rk_arrays *bounds) {
    rk_wrong wrong = {0};
    for (size_t i = 0;
         i < claim->expected.count && (!wrong.difference || strcmp(wrong.difference, "non-finite") == 0); i++)
        if (both_have(&claim->expected, actual, i))
            find_difference(&claim->expected.items[i], &actual->items[i], &bounds->items[i], claim->is_demand,
                            i, &wrong);
    for (size_t i = 0; claim->is_demand && !wrong.difference && i < claim->expected.count; i++)
        if (rk_has_output(&claim->expected, i) && !rk_has_output(actual, i))
            wrong = (rk_wrong){.difference = "missing", .output = i, .element = -1};
    return wrong;
}

const char *rk_difference_text(rk_arena *arena, const rk_claim *claim, const rk_arrays *outputs,
                               const rk_wrong *wrong) {
    const rk_array *expected = &claim->expected.items[wrong->output];
    if (!rk_has_output(outputs, wrong->output))
        return rk_sentence(arena, "Output %zu is missing, but %s %s %s.", wrong->output, claim->source,
                           rk_dtype_name(expected->dtype), rk_shape_format(&expected->shape).text);
    const rk_array *actual = &outputs->items[wrong->output];
    if (wrong->element >= 0)
        return rk_sentence(arena, "Element %" PRId64 " of output %zu is %s, but %s %s.", wrong->element,
                           wrong->output, element_text(arena, actual, wrong->element), claim->source,
                           element_text(arena, expected, wrong->element));
    return rk_sentence(arena, "Output %zu is %s %s, but %s %s %s.", wrong->output,
                       rk_dtype_name(actual->dtype), rk_shape_format(&actual->shape).text, claim->source,
                       rk_dtype_name(expected->dtype), rk_shape_format(&expected->shape).text);
}

/* A lost NaN and a clamped infinity have different causes, so one must not hide the other. */
static const char *variety_of(const rk_wrong *wrong, const rk_array *expected, const rk_array *actual) {
    if (strcmp(wrong->difference, "non-finite") != 0)
        return "";
    return isnan(rk_magnitude(expected, wrong->element)) ? " (lost NaN)"
           : isnan(rk_magnitude(actual, wrong->element)) ? " (stray NaN)"
                                                         : " (infinity)";
}

/* A wrong shape has one cause for all dtypes, and what stray bytes look like is chance. */
static const char *signature_of(const rk_trial *trial, const rk_claim *claim, const rk_wrong *wrong) {
    const char *op = trial->outcome->lowered.native.op;
    if (claim->shows_stray_bytes)
        return rk_sentence(trial->arena, "%s %s", op, wrong->oracle);
    if (wrong->element < 0 && strcmp(wrong->difference, "dtype") != 0)
        return rk_sentence(trial->arena, "%s %s %s", op, wrong->oracle, wrong->difference);
    const rk_array *actual = &trial->outcome->outputs.items[wrong->output];
    /* A sum that drifts over millions of terms must not hide behind a fault that small calls have. */
    bool is_large =
        claim->oracle == RK_ORACLE_REFERENCE && !trial->item->graph && rk_case_is_large(trial->item);
    return rk_sentence(trial->arena, "%s %s %s %s%s%s", op, wrong->oracle, class_of(actual->dtype),
                       wrong->difference, variety_of(wrong, &claim->expected.items[wrong->output], actual),
                       is_large ? RK_LARGE_MARK : "");
}

bool rk_admits(rk_trial *trial, const rk_claim *claim) {
    if (!claim->is_demand && !rk_comparable(trial, claim->gate ? claim->gate : claim->oracle))
        return false;
    bool shared = false;
    for (size_t i = 0; i < claim->expected.count; i++)
        shared |= rk_has_output(&claim->expected, i) &&
                  (claim->is_demand || rk_has_output(&trial->outcome->outputs, i));
    trial->judgement->compared |= shared;
    return shared;
}

/* A reproducer compares with the second call's own result, which may be nearer than the rounded one. */
static double tolerance_to_reproduce(const rk_claim *claim, const rk_wrong *wrong) {
    if (!claim->unrounded || wrong->element < 0)
        return wrong->tolerance;
    double rounding = rk_distance(&claim->expected.items[wrong->output],
                                  &claim->unrounded->items[wrong->output], wrong->element);
    return rounding <= wrong->tolerance ? wrong->tolerance - rounding : wrong->tolerance;
}

static bool is_allowed_overflow(const rk_trial *trial, const rk_claim *claim, const rk_wrong *wrong) {
    if (wrong->element < 0)
        return false;
    return (claim->overflows && claim->overflows(trial, claim, wrong)) ||
           (claim->second.item &&
            rk_straddles_overflow(trial, &claim->expected.items[wrong->output],
                                  &trial->outcome->outputs.items[wrong->output], wrong->element));
}

/* One signature serves all dtypes, as one formula overflows in each. False if the result is near enough. */
static bool mark_overflow(const rk_trial *trial, const rk_claim *claim, rk_wrong *wrong) {
    const rk_array *expected = &claim->expected.items[wrong->output];
    wrong->summary = rk_sentence(trial->arena, "%s %s", wrong->summary, rk_overflow_excuse(trial));
    wrong->signature = rk_sentence(trial->arena, "%s %s" RK_ALLOWED_OVERFLOW,
                                   trial->outcome->lowered.native.op, wrong->oracle);
    return rk_is_gross(rk_magnitude(expected, wrong->element),
                       rk_distance(expected, &trial->outcome->outputs.items[wrong->output], wrong->element));
}

bool rk_objects(rk_trial *trial, rk_claim *claim) {
    const rk_arrays *actual = &trial->outcome->outputs;
    if (!rk_admits(trial, claim) || (!claim->is_demand && rk_same_outputs(&claim->expected, actual)) ||
        !claim->bound(trial, claim, &claim->bounds))
        return false;
    if (!claim->is_demand)
        rk_allow_excused(trial, claim->gate ? claim->gate : claim->oracle, &claim->expected, &claim->bounds);
    rk_wrong wrong = rk_first_difference(claim, actual, &claim->bounds);
    if (!wrong.difference)
        return false;
    wrong.summary = rk_difference_text(trial->arena, claim, actual, &wrong);
    wrong.kind = claim->shows_stray_bytes ? RK_UNINITIALIZED : RK_WRONG_RESULT;
    wrong.oracle = rk_oracle_name(claim->oracle);
    wrong.signature = signature_of(trial, claim, &wrong);
    if (is_allowed_overflow(trial, claim, &wrong) && !mark_overflow(trial, claim, &wrong))
        return false;
    wrong.difference = claim->shows_stray_bytes && wrong.element >= 0 ? "value" : wrong.difference;
    wrong.tolerance = tolerance_to_reproduce(claim, &wrong);
    wrong.second = claim->second;
    wrong.second.element = claim->locate && wrong.element >= 0 ? claim->locate(claim, &wrong) : wrong.element;
    trial->judgement->wrong = wrong;
    return true;
}
