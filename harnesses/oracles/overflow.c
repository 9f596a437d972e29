#include "harnesses/oracles/overflow.h"

#include "harnesses/conventions.h"

#include <math.h>

bool rk_is_gross(double size, double distance) {
    return isfinite(size) && !(distance <= RK_GROSS_SHARE * size);
}

bool rk_documents_overflow(const rk_trial *trial) {
    return rk_conventions_of(trial->executor->catalog.plugin)->may_overflow;
}

/* sinh and i0 divide an exponential by up to 67. float16 is computed in a wider range. */
double rk_overflow_threshold(const rk_trial *trial, rk_dtype dtype) {
    return rk_documents_overflow(trial) && dtype != RK_FLOAT16 ? rk_dtype_huge(dtype) / 128 : INFINITY;
}

bool rk_straddles_overflow(const rk_trial *trial, const rk_array *one, const rk_array *other,
                           int64_t position) {
    if (!rk_dtype_in(one->dtype, RK_FLOATS))
        return false;
    double first = rk_array_real(one, position), second = rk_array_real(other, position);
    return first * second > 0 && !isinf(first) != !isinf(second) &&
           fmin(fabs(first), fabs(second)) > rk_overflow_threshold(trial, one->dtype);
}

const char *rk_overflow_excuse(const rk_trial *trial) {
    return rk_documents_overflow(trial)
               ? "An intermediate value does not fit the dtype, which the library's documents allow."
               : "A partial sum or product does not fit the dtype, which libraries commonly allow.";
}
