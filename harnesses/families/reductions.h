/* What the descriptions of operators that work along axes share. */
#ifndef RK_HARNESSES_FAMILIES_REDUCTIONS_H
#define RK_HARNESSES_FAMILIES_REDUCTIONS_H

#include "harnesses/families/elementwise.h"
#include "harnesses/families/shape.h"
#include "harnesses/reference.h"
#include "kernels/reductions/lanes.h"

/* Drawing. */

/* Adds a tensor that sometimes has one long axis. bfloat16 needs the opset `bfloat16_since`. */
rk_array *rk_add_lanes(rk_draft *draft, rk_dtypes allowed, int least_rank, int64_t bfloat16_since);
/* Leaves the attribute out, or sets it to 0 or 1. */
void rk_maybe_set_flag(rk_draft *draft, const char *name);
/* A whole case of a Reduce operator, whose axes are an input from opset `input_since` on. */
void rk_generate_reduction(rk_draft *draft, rk_dtypes allowed, int64_t input_since);
void rk_generate_arithmetic_reduction(rk_draft *draft);
void rk_generate_extreme_reduction(rk_draft *draft);
void rk_generate_softmax(rk_draft *draft);

/* Judging. */

/* An attribute `axis` of a valid case, counted from the front. */
int rk_axis_of(const rk_case *item, int64_t preset);
/* Runs `op` on the case, with `map` of each element of input 0 in float64. NULL if that is over budget. */
const double *rk_run_mapped(rk_tolerance *query, const char *op, double (*map)(double));
/* The magnitude, or 0 for a value that is not finite, whose effect on a sum is exact. */
double rk_finite_magnitude(double value);
/* How many elements a Reduce operator combines into each result. */
double rk_reduced_count(const rk_tolerance *query);
/* The rounding error of a sum's step: half precision may be summed as it is only over a few `terms`. */
double rk_accumulator_epsilon(rk_dtype dtype, double terms);
/* The error of a sum of `terms` whose magnitudes add up to `size`, with each step off by `epsilon`; infinity
 * if it may overflow. */
double rk_sum_error(rk_dtype dtype, double size, double terms, double epsilon);
/* A ReduceSum's bounds, divided by `divisor`. */
void rk_tolerate_reduced_sum(rk_tolerance *query, double divisor);
/* For Softmax and LogSoftmax. */
void rk_tolerate_softmax(rk_tolerance *query);
const char *rk_undefined_if_nan(const rk_case *item, const rk_arrays *reference);
/* Takes out of comparison each of the `k` best along `axis` that equals a neighbour in rank. `bounds` is laid
 * out as TopK's indices are. */
void rk_skip_ties(rk_arena *arena, const rk_array *data, int axis, int64_t k, bool largest, rk_array *bounds);

/* Translating. */

bool rk_reduction_to_tf(rk_arena *arena, const rk_case *home, rk_case *native);
/* For overloads that take a list `dim` and `keepdim`. */
bool rk_reduction_to_aten(rk_arena *arena, const rk_case *home, rk_case *native);
/* Sets `dtype` for integers, which aten::sum and its like would otherwise widen. */
void rk_keep_integer_dtype(rk_arena *arena, rk_case *native);
/* Whether the attribute `axis`, by default -1, is the last axis of input 0. */
bool rk_works_on_last_axis(rk_arena *arena, const rk_case *home, rk_case *native);
bool rk_softmax_to_aten(rk_arena *arena, const rk_case *home, rk_case *native);

#endif
