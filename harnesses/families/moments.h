/* Error bounds for normalisation. They cover two passes and Welford's method, whose variance is off by the
 * mean's error times the deviation. E[x^2] - E[x]^2 is off by that error times the mean, and is covered only
 * while two digits of the variance are left. */
#ifndef RK_HARNESSES_FAMILIES_MOMENTS_H
#define RK_HARNESSES_FAMILIES_MOMENTS_H

#include "harnesses/families/networks.h"

/* An error is infinite where the value may overflow or lose all its digits. */
typedef struct rk_moments {
    double mean, mean_error;
    double variance, variance_error;
    double inverse, inverse_drift; /* 1 / sqrt(variance + epsilon), and its relative error */
} rk_moments;

void rk_maybe_set_epsilon(rk_draft *draft);
double rk_epsilon_of(const rk_case *item);

/* The mean and variance, computed in `dtype`, of `runs` runs of `length` elements that begin `step` apart. */
rk_moments rk_measure_moments(const rk_array *x, int64_t start, int64_t runs, int64_t length, int64_t step,
                              rk_dtype dtype);
/* Fills in the inverse, computed in `dtype` with the case's epsilon. */
void rk_add_epsilon(rk_moments *moments, const rk_case *item, rk_dtype dtype);
/* The error of (value - mean) * inverse * scale + bias, in any grouping, computed in `dtype`. */
double rk_normalized_error(const rk_moments *moments, double value, double scale, double bias,
                           rk_dtype dtype);

/* The coarsest dtype in which a library may take the moments of a valid case. */
rk_dtype rk_stash_of(const rk_case *item);

/* Appends X, and a scale and a bias for each channel. Gives a number of groups that divides the channels. */
int64_t rk_add_channels(rk_draft *draft, int least_rank, int64_t bfloat16_since);
/* For such a case, with each item's channels normalised in that many groups. */
void rk_tolerate_groups(rk_tolerance *query, int64_t groups);
/* Whether E[x^2] - E[x]^2 would leave some group fewer digits of its variance than those bounds allow for. */
bool rk_groups_cancel(const rk_case *item, int64_t groups);

#endif
