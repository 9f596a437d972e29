/* What the descriptions of the network operators share. */
#ifndef RK_HARNESSES_FAMILIES_NETWORKS_H
#define RK_HARNESSES_FAMILIES_NETWORKS_H

#include "harnesses/families/reductions.h"

/* Leaves the attribute out, or sets it to any real number. */
void rk_maybe_set_real(rk_draft *draft, const char *name);

/* The case as a kernel sees it, for the readers of geometry, which need no budget. Lists count as omitted,
 * and strings are their bytes. */
rk_call rk_call_of_case(rk_arena *arena, const rk_case *item);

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

/* For one output that sums `terms` products of inputs 0 and 1, and may add input 2. `factor` is the greatest
 * magnitude of what scales them. */
void rk_tolerate_products(rk_tolerance *query, double terms, double factor);

/* The number of spatial axes in a name such as "aten::avg_pool1d" or "tf::Conv3D"; 2 if it has none. */
int rk_spatial_rank_of(const char *op);
/* Moves axis 1, which must exist, to the end. */
rk_array rk_channels_last(rk_arena *arena, const rk_array *array);
/* Both are for `arrange`, and leave only the first output. */
void rk_arrange_first_only(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);
void rk_arrange_channels_last(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);

#endif
