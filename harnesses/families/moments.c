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
    found.variance_error += fmin((count + 4) * epsilon * found.mean * found.mean, found.variance / 64);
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
