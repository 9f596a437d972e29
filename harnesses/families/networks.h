/* What the descriptions of the network operators share. */
#ifndef RK_HARNESSES_FAMILIES_NETWORKS_H
#define RK_HARNESSES_FAMILIES_NETWORKS_H

#include "harnesses/reference.h"

/* The greatest magnitude among the elements: 0 for NULL or an empty array, and infinity if one is NaN. */
double rk_largest_magnitude(const rk_array *array);

/* An `undefined` for operators that libraries may reorder and factor freely: any input or float attribute
 * that is not finite. */
const char *rk_undefined_unless_finite(const rk_case *item, const rk_arrays *reference);

/* Gives every element of an output the same bound. */
void rk_tolerate_evenly(rk_tolerance *query, size_t output, double bound);

/* The error in any element of [x, state] * weights + bias, summed in the inputs' dtype; infinity if the sum
 * may overflow. `extra` is the magnitude of what else is added. */
double rk_gate_error(const rk_array *x, const rk_array *state, const rk_array *weights, const rk_array *bias,
                     double extra);

#endif
