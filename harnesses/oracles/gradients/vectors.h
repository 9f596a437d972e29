/* Tensors as one vector of real numbers. A complex element is two of them, and an absent tensor none. */
#ifndef RK_HARNESSES_ORACLES_GRADIENTS_VECTORS_H
#define RK_HARNESSES_ORACLES_GRADIENTS_VECTORS_H

#include "case/array.h"

#include <rankle/derivative.h>

size_t rk_vector_length(const rk_arrays *form);
/* Reads the tensors at the places that `form` has. False if one has another shape or kind of number. One that
 * is absent does too, unless there is `is_absent` to mark. */
bool rk_vector_read(const rk_arrays *form, const rk_arrays *arrays, double *vector, bool *is_absent);
/* The vector of `form` itself. */
double *rk_vector_of(rk_arena *arena, const rk_arrays *form);
/* New tensors with the dtypes and layouts of `form`. */
rk_arrays rk_vector_to_arrays(rk_arena *arena, const rk_arrays *form, const double *vector);
/* The tangents or the cotangents for `form`: see rankle/derivative.h. */
double *rk_vector_of_weights(rk_arena *arena, const rk_arrays *form, int64_t (*start)(size_t),
                             bool is_expanded);

typedef struct rk_vector_place {
    size_t tensor;
    int64_t element;
    size_t part; /* 1 for an imaginary one */
} rk_vector_place;

rk_vector_place rk_vector_locate(const rk_arrays *form, size_t position);

#endif
