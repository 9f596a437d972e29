#include "harnesses/oracles/comparison/closeness.h"

#include "harnesses/oracles/comparison/bounds.h"

#include <math.h>

/* The figures are the usual ones of an assert_close. But the absolute one shrinks with results that are all
 * small, or it would let any of them pass for zero. */
static rk_closeness usual_closeness(const rk_array *expected) {
    static const rk_closeness by_dtype[] = {[RK_FLOAT16] = {true, 1e-3, 1e-5},
                                            [RK_BFLOAT16] = {true, 1.6e-2, 1e-5},
                                            [RK_FLOAT32] = {true, 1.3e-6, 1e-5},
                                            [RK_FLOAT64] = {true, 1e-7, 1e-7}};
    rk_dtype part = rk_dtype_part(expected->dtype);
    rk_closeness closeness = part < RK_COUNT(by_dtype) ? by_dtype[part] : (rk_closeness){0};
    double scale = rk_scale_of(expected);
    closeness.absolute *= scale > 0 && scale < 1 ? scale : 1;
    return closeness;
}

/* What `relative` multiplies. */
static double size_of(const rk_array *array, int64_t position) {
    double size = rk_dtype_in(array->dtype, RK_FLOATS | RK_COMPLEX) ? rk_magnitude(array, position) : 0;
    return isfinite(size) ? size : 0;
}

rk_arrays rk_bounds_of_closeness(rk_arena *arena, const rk_arrays *expected, rk_closeness closeness) {
    rk_arrays bounds = {RK_NEW(arena, rk_array, expected->count), expected->count};
    for (size_t k = 0; k < expected->count; k++) {
        const rk_array *output = &expected->items[k];
        if (output->dtype == RK_NO_DTYPE)
            continue;
        rk_closeness own = closeness.is_set ? closeness : usual_closeness(output);
        int64_t count = rk_array_stored(output);
        double *values = RK_NEW(arena, double, count);
        for (int64_t i = 0; i < count; i++)
            values[i] = fmin(own.absolute + own.relative * size_of(output, i), rk_dtype_huge(RK_FLOAT64));
        bounds.items[k] = (rk_array){
            .dtype = RK_FLOAT64, .shape = output->shape, .values = values, .is_fill = output->is_fill};
    }
    return bounds;
}

static bool is_bounded(const rk_array *bounds) {
    for (int64_t i = 0, count = rk_array_stored(bounds); i < count; i++)
        if (!isfinite(rk_array_real(bounds, i)))
            return false;
    return true;
}

/* Covers every bound. `absolute` serves the elements up to the size `pivot`, and `relative` those above, so
 * that large elements do not loosen the one of that size. */
static rk_closeness cover(const rk_arrays *expected, const rk_arrays *bounds, double pivot) {
    rk_closeness closeness = {.is_set = true};
    for (size_t k = 0; k < expected->count; k++) {
        const rk_array *output = &expected->items[k];
        for (int64_t i = 0, count = output->dtype ? rk_array_count(output) : 0; i < count; i++) {
            double size = size_of(output, i),
                   bound = rk_array_real(&bounds->items[k], i) + rk_flushed(output->dtype);
            if (size > pivot && bound < size)
                closeness.relative = fmax(closeness.relative, nextafter(bound / size, 1));
            else
                closeness.absolute = fmax(closeness.absolute, bound);
        }
    }
    return closeness;
}

void rk_expect_answer(const rk_trial *trial, const rk_claim *claim) {
    rk_wrong *wrong = &trial->judgement->wrong;
    const rk_arrays *expected = &claim->expected;
    rk_arrays promised = {RK_NEW(trial->arena, rk_array, expected->count), 0};
    for (size_t k = 0; k < expected->count; k++)
        if (rk_has_output(expected, k) && rk_has_output(&trial->outcome->outputs, k) &&
            is_bounded(&claim->bounds.items[k])) {
            promised.items[k] = expected->items[k];
            promised.count = k + 1;
        }
    wrong->expected = *expected;
    wrong->promised = promised;
    wrong->second = (rk_second_call){0};
    double pivot = wrong->element < 0 ? 0 : size_of(&expected->items[wrong->output], wrong->element);
    wrong->closeness = promised.count ? cover(&promised, &claim->bounds, pivot) : (rk_closeness){0};
}
