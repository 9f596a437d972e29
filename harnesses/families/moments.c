#include "harnesses/families/moments.h"

#include <math.h>

void rk_maybe_set_epsilon(rk_draft *draft) {
    static const float usual[] = {1e-5F, 1e-3F, 1e-6F, 1e-12F, 0.1F};
    if (rk_one_in(draft, 4))
        rk_maybe_set_real(draft, "epsilon");
    else if (rk_one_in(draft, 2))
        rk_case_set_real(draft->arena, draft->item, "epsilon", usual[rk_pick(draft, 0, RK_COUNT(usual) - 1)]);
}

double rk_epsilon_of(const rk_case *item) {
    return rk_case_real(item, "epsilon", 1e-5F);
}

enum { TWO_DIGITS = 64 };

/* The error of the mean of squares less the square of the mean. */
static double cancellation(const rk_moments *moments, double count, rk_dtype dtype) {
    return (count + 4) * rk_dtype_epsilon(dtype) * moments->mean * moments->mean;
}

rk_moments rk_measure_moments(const rk_array *x, int64_t start, int64_t runs, int64_t length, int64_t step,
                              rk_dtype dtype) {
    double count = (double)(runs * length), size = 0, epsilon = rk_dtype_epsilon(dtype);
    rk_moments found = {0};
    for (int64_t i = 0; i < runs * length; i++) {
        double value = rk_array_real(x, start + i / length * step + i % length);
        found.mean += value / count;
        size = fmax(size, fabs(value));
    }
    for (int64_t i = 0; i < runs * length; i++)
        found.variance +=
            pow(rk_array_real(x, start + i / length * step + i % length) - found.mean, 2) / count;
    bool fits = 8 * count * size * size < rk_dtype_huge(dtype);
    found.mean_error = fits ? (count / 2 + 2) * epsilon * size + count * rk_dtype_tiny(dtype) : INFINITY;
    found.variance_error = (count + 4) * epsilon * found.variance + count * rk_dtype_tiny(dtype) +
                           found.mean_error * (2 * sqrt(found.variance) + found.mean_error);
    /* The mean of squares less the square of the mean cancels. That is rounding while two digits are left. */
    found.variance_error += fmin(cancellation(&found, count, dtype), found.variance / TWO_DIGITS);
    if (!fits)
        found.variance_error = INFINITY;
    return found;
}

void rk_add_epsilon(rk_moments *moments, const rk_case *item, rk_dtype dtype) {
    double epsilon = rk_epsilon_of(item), sum = moments->variance + epsilon;
    double rounding = rk_sum_error(dtype, fabs(moments->variance) + fabs(epsilon), 2, 0);
    /* A sum of squares may lose all its digits, but it never turns negative. */
    double least = sum - fmin(moments->variance_error, fmax(moments->variance, 0)) - rounding;
    bool sound = least > rounding && isfinite(moments->variance_error);
    moments->inverse = sound ? 1 / sqrt(sum) : 1;
    double drift = fmax(sqrt(sum / least) - 1, fmin((moments->variance_error + rounding) / sum, 1));
    moments->inverse_drift = sound ? drift + 4 * rk_dtype_epsilon(dtype) : INFINITY;
}

double rk_normalized_error(const rk_moments *moments, double value, double scale, double bias,
                           rk_dtype dtype) {
    double gain = moments->inverse * fabs(scale), scaled = fabs(value - moments->mean) * gain;
    double growth = 1 + moments->inverse_drift;
    double greatest =
        (fabs(value) + fabs(moments->mean) + 1) * (growth * moments->inverse + 1) * (fabs(scale) + 1) +
        fabs(bias);
    if (isinf(moments->inverse_drift) || !(greatest < rk_dtype_huge(dtype) / 2))
        return INFINITY;
    /* Arithmetic on float16 goes through float32, which has no denormals at that size to flush. */
    double least = rk_dtype_tiny(dtype) * (dtype == RK_FLOAT16 ? rk_dtype_epsilon(dtype) : 1);
    return 2 * moments->mean_error * gain * growth + scaled * moments->inverse_drift +
           4 * rk_dtype_epsilon(dtype) * (scaled + fabs(bias)) + 2 * least * greatest;
}

rk_dtype rk_stash_of(const rk_case *item) {
    rk_dtype stash = (rk_dtype)rk_case_int(item, "stash_type",
                                           rk_dtype_parse(rk_case_string(item, "stash_type", "float32")));
    return stash == RK_FLOAT64 && rk_case_input(item, 0)->dtype != RK_FLOAT64 ? RK_FLOAT32 : stash;
}

int64_t rk_add_channels(rk_draft *draft, int least_rank, int64_t bfloat16_since) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, bfloat16_since);
    rk_shape shape = rk_pick_shape(draft, least_rank, 5);
    int64_t groups = rk_pick(draft, 1, 4);
    if (rk_shape_count(&shape) < RK_DRAFT_ELEMENTS / 16)
        shape.dims[1] *= groups;
    rk_add_array(draft, dtype, shape);
    rk_add_array(draft, dtype, RK_SHAPE(shape.dims[1]));
    rk_add_array(draft, dtype, RK_SHAPE(shape.dims[1]));
    rk_maybe_set_epsilon(draft);
    return shape.dims[1] % groups ? 1 : groups;
}

void rk_tolerate_groups(rk_tolerance *query, int64_t groups) {
    const rk_array *x = rk_case_input(query->item, 0), *scale = rk_case_input(query->item, 1),
                   *bias = rk_case_input(query->item, 2);
    int64_t count = rk_array_count(x);
    if (count == 0)
        return;
    int64_t channels = x->shape.dims[1], plane = count / x->shape.dims[0] / channels,
            length = channels / groups * plane;
    rk_dtype stash = rk_stash_of(query->item);
    /* Outside ONNX nothing names the dtype of the moments, and a short sum may be kept in half precision. */
    if (rk_accumulator_epsilon(x->dtype, (double)length) > rk_dtype_epsilon(stash))
        stash = x->dtype;
    double *bounds = query->bounds.items[0].values;
    for (int64_t start = 0; start < count; start += length) {
        rk_moments moments = rk_measure_moments(x, start, 1, length, 0, stash);
        rk_add_epsilon(&moments, query->item, stash);
        /* The statistics may pass through X's dtype. */
        moments.mean_error += rk_sum_error(x->dtype, fabs(moments.mean), 0, 0) / 4;
        moments.inverse_drift += rk_dtype_epsilon(x->dtype) + rk_dtype_tiny(x->dtype) / moments.inverse;
        for (int64_t i = start; i < start + length; i++)
            bounds[i] =
                rk_normalized_error(&moments, rk_array_real(x, i), rk_array_real(scale, i / plane % channels),
                                    rk_array_real(bias, i / plane % channels), x->dtype);
    }
}

bool rk_groups_cancel(const rk_case *item, int64_t groups) {
    const rk_array *x = rk_case_input(item, 0);
    int64_t count = rk_array_count(x), length = count ? count / x->shape.dims[0] / groups : 0;
    rk_dtype stash = rk_stash_of(item);
    for (int64_t start = 0; start < count; start += length) {
        rk_moments moments = rk_measure_moments(x, start, 1, length, 0, stash);
        if (cancellation(&moments, (double)length, stash) > moments.variance / TWO_DIGITS)
            return true;
    }
    return false;
}
