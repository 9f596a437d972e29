/* What the descriptions of the elementwise operators share. */
#ifndef RK_HARNESSES_FAMILIES_ELEMENTWISE_H
#define RK_HARNESSES_FAMILIES_ELEMENTWISE_H

#include "harnesses/reference.h"

#include <math.h>

#define RK_BFLOAT RK_ONLY(RK_BFLOAT16)
#define RK_SHORT_INTEGERS (RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8) | RK_ONLY(RK_INT16) | RK_ONLY(RK_UINT16))

/* Translations to the operators named, which take the inputs as they are. */
#define RK_SAME_AS(tf, aten) ((const rk_translation[]){{.op = (tf)}, {.op = (aten)}, {0}})

/* Drawing. */

/* One of `allowed`. Those among `newer` need `opset`. */
rk_dtype rk_pick_dtype_since(rk_draft *draft, rk_dtypes allowed, rk_dtypes newer, int64_t opset);
/* Appends `count` inputs that broadcast together. */
void rk_add_operands(rk_draft *draft, rk_dtype dtype, int64_t count);
/* Appends a dividend and a divisor, which has no zero if they are integers. */
void rk_add_division(rk_draft *draft, rk_dtype dtype);

/* Each is a `generate`. */
void rk_generate_float_function(rk_draft *draft);
void rk_generate_number_function(rk_draft *draft);
void rk_generate_arithmetic(rk_draft *draft);
void rk_generate_extremum(rk_draft *draft);

/* A `rewrite` from an operator that takes any number of inputs. */
bool rk_has_two_inputs(rk_arena *arena, const rk_case *home, rk_case *native);

/* Bounding errors. */

/* One element of the result, and the two that it comes from. */
typedef struct rk_element {
    const rk_case *item;
    rk_dtype x_dtype, y_dtype, dtype; /* `dtype` is the result's */
    double x, y, result;              /* `y` is 0 where there is none */
} rk_element;

/* Never a float16: its denormals are normal as float32, which is what processors compute with. */
bool rk_is_denormal(rk_dtype dtype, double value);

/* Sets each element's bound, with `x` from input 0 and `y` from `second`, which may be NULL and broadcasts to
 * the result. An element is not compared if either is denormal, since libraries may read that as 0. */
void rk_bound_pairs(rk_tolerance *query, const rk_array *second, double (*bound)(const rk_element *element));
/* The same, with `y` from input 1. */
void rk_bound_each(rk_tolerance *query, double (*bound)(const rk_element *element));

/* `ulps` x epsilon x (|result| + `floor`). A 16-bit float is allowed 4 ulps at most. */
double rk_ulps(const rk_element *element, double ulps, double floor);
/* For a result whose value before rounding or wrapping is about `exact`: `ulps` for a float, and 0 for an
 * integer. Infinity at the edge of a float's range, and where a signed integer overflowed. */
double rk_rounding(const rk_element *element, double exact, double ulps);

/* Each is a `tolerance`. */
void rk_tolerate_denormals(rk_tolerance *query); /* otherwise exact */
/* For a function within [-1, 1] that libraries approximate to an absolute accuracy. */
void rk_tolerate_approximation(rk_tolerance *query);

#endif
