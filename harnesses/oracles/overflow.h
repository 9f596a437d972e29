/* Results that are lost because an intermediate value does not fit the dtype, where a library allows itself
 * that. They are findings if they are grossly wrong, and are marked so that they can be ranked last. */
#ifndef RK_HARNESSES_ORACLES_OVERFLOW_H
#define RK_HARNESSES_ORACLES_OVERFLOW_H

#include "harnesses/oracles/trial.h"

/* Ends the signature of such a finding. */
#define RK_ALLOWED_OVERFLOW " (allowed overflow)"

/* The share of the true value by which a grossly wrong result is off. It is a little under a half, so that a
 * result that is half the true one counts however the two are rounded. */
#define RK_GROSS_SHARE (7.0 / 16)

/* Whether the true value, of that magnitude, is finite, and a result at that distance is nothing like it. */
bool rk_is_gross(double size, double distance);
/* Whether the library's documents let any intermediate value overflow. */
bool rk_documents_overflow(const rk_trial *trial);
/* The magnitude above which those documents let a result of that dtype overflow. May be infinite. */
double rk_overflow_threshold(const rk_trial *trial, rk_dtype dtype);
/* Whether an element is infinite in one result, and above that threshold in the other. */
bool rk_straddles_overflow(const rk_trial *trial, const rk_array *one, const rk_array *other,
                           int64_t position);
/* The sentence that says who allows it. */
const char *rk_overflow_excuse(const rk_trial *trial);

#endif
