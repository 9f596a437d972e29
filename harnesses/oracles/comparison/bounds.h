/* How far two correct results may be apart: for each output, a float64 array of absolute errors. */
#ifndef RK_HARNESSES_BOUNDS_H
#define RK_HARNESSES_BOUNDS_H

#include "harnesses/oracles/trial.h"

/* All zeros. */
rk_arrays rk_exact_bounds(rk_arena *arena, const rk_arrays *outputs);
/* The kernel's outputs, in the form that the library returns through `way`, which may be NULL. */
rk_arrays rk_arranged_reference(rk_arena *arena, const rk_solved *solved, const rk_translation *way);
/* The described operator's tolerance, in the same form. */
rk_arrays rk_described_bounds(rk_arena *arena, const rk_solved *solved, const rk_translation *way);
/* The described operator's tolerance for the trial, and the accuracy that the library admits to. */
rk_arrays rk_allowed_errors(const rk_trial *trial);
/* Multiplies the bound of each float by `factor`. */
void rk_loosen(rk_arrays *bounds, const rk_arrays *outputs, double factor);
/* Adds `accuracy` to the bound of each finite float, times its magnitude where that is above 1. */
void rk_add_accuracy(const rk_arrays *outputs, double accuracy, rk_arrays *bounds);

/* Whether the library gives `outputs` for `item` again, several times. */
bool rk_repeats(const rk_executor *executor, rk_arena *arena, const rk_case *item, const rk_arrays *outputs);
/* Adds to `bounds` how far the library's `outputs` for `item` move when the float inputs move by a few ulps.
 * False if such a move changes their shapes, or makes the library refuse. */
bool rk_add_sensitivity(const rk_executor *executor, const rk_case *item, const rk_arrays *outputs,
                        rk_arrays *bounds);
/* Adds the rounding error of an unknown method, which may work at the scale of the greatest value that it
 * meets, and in the narrowest of the dtypes. */
void rk_add_unknown_rounding(const rk_case *item, const rk_arrays *outputs, rk_arrays *bounds);
/* The greatest magnitude among the finite floats of an array; 0 if it has none. */
double rk_scale_of(const rk_array *array);

#endif
