/* Finite differences of a function of real numbers, and derivatives held against them. */
#ifndef RK_HARNESSES_ORACLES_GRADIENTS_DIFFERENCES_H
#define RK_HARNESSES_ORACLES_GRADIENTS_DIFFERENCES_H

#include "case/arena.h"

#include <stdbool.h>

/* A function near one point. */
typedef struct rk_local_function {
    size_t inputs, outputs;
    const double *point, *value;
    bool is_single; /* it rounds to float32 */
    /* The least magnitude above 0, and the greatest, among all the numbers that it is computed from. */
    double least, most;
    /* False where it has no value. */
    bool (*evaluate)(const struct rk_local_function *function, const double *point, double *value);
} rk_local_function;

/* The derivative of each output in one direction, and a bound on its error. */
typedef struct rk_slopes {
    const double *direction;
    double *values, *errors;
} rk_slopes;

/* False unless the slopes are known well: so at a kink, a tie, a jump, a pole or the edge of the domain, and
 * where no step fits between the least and the greatest number. It takes four evaluations. */
bool rk_measure_slopes(rk_arena *arena, const rk_local_function *function, const double *direction,
                       rk_slopes *slopes);

typedef enum rk_agreement { RK_AGREES, RK_UNDECIDED, RK_DISAGREES } rk_agreement;

typedef struct rk_mismatch {
    size_t position;
    double actual, expected, tolerance;
} rk_mismatch;

/* A library's derivative. */
typedef struct rk_derived {
    const double *values;
    const bool *is_absent; /* NULL, or for each value whether the library gave none */
    bool is_single;        /* it was computed in float32 */
} rk_derived;

/* Each of these two evaluates the function only once the derivative looks wrong. It then makes sure that the
 * function is differentiable, which takes two evaluations for each input, and that other steps agree. */

/* `tangents` has a value for each output, in the direction of `slopes`. */
rk_agreement rk_check_tangents(rk_arena *arena, const rk_local_function *function, const rk_slopes *slopes,
                               rk_derived tangents, rk_mismatch *mismatch);
/* `gradient` has a value for each input, of the outputs' dot product with `cotangent`. */
rk_agreement rk_check_gradient(rk_arena *arena, const rk_local_function *function, const rk_slopes *slopes,
                               const double *cotangent, rk_derived gradient, rk_mismatch *mismatch);
/* Whether it is differentiable at the point, and not only along the direction of `slopes`. */
bool rk_is_differentiable(rk_arena *arena, const rk_local_function *function, const rk_slopes *slopes);

#endif
