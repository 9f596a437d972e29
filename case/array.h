/* A tensor as a Case holds it: logical values, and the layout to give them when the operator is called. */
#ifndef RK_CASE_ARRAY_H
#define RK_CASE_ARRAY_H

#include "case/arena.h"

#include <rankle/tensor.h>

/* Copies of an array share `values`: write only to those of an array that you have just made. */
typedef struct rk_array {
    rk_dtype dtype; /* RK_NO_DTYPE: a None in a list, or a result that is no dense tensor */
    rk_shape shape;
    void *values; /* row-major; one element if `is_fill` */
    bool is_fill;
    bool constant;
    bool has_strides;
    int64_t strides[RK_MAX_RANK];
    int64_t offset;
} rk_array;

typedef struct rk_arrays {
    rk_array *items;
    size_t count;
} rk_arrays;

/* All zeros. The caller has bounded the shape's count. */
rk_array rk_array_new(rk_arena *arena, rk_dtype dtype, rk_shape shape);
rk_array rk_array_filled(rk_arena *arena, rk_dtype dtype, rk_shape shape, rk_scalar value);
/* Has rk_shape_count(&shape) items of `values`, converted to `dtype`. */
rk_array rk_array_of_ints(rk_arena *arena, rk_dtype dtype, rk_shape shape, const int64_t *values);
/* A dense copy of a view. */
rk_array rk_array_of_tensor(rk_arena *arena, const rk_tensor *tensor);
/* The logical values, whatever the layout. */
rk_tensor rk_array_view(const rk_array *array);

int64_t rk_array_count(const rk_array *array);
/* How many elements `values` holds. */
int64_t rk_array_stored(const rk_array *array);
/* By row-major position. */
rk_scalar rk_array_get(const rk_array *array, int64_t position);
double rk_array_real(const rk_array *array, int64_t position);
/* Floats are truncated and saturated. */
int64_t rk_array_int(const rk_array *array, int64_t position);
/* Only for an array that is new, or that rk_array_unshared gave. */
void rk_array_set(rk_array *array, int64_t position, rk_scalar value);

/* Each of these gives a changed copy, and keeps `constant`. */

/* With values of its own, one for each element. */
rk_array rk_array_unshared(rk_arena *arena, const rk_array *array);
rk_array rk_array_cast(rk_arena *arena, const rk_array *array, rk_dtype dtype);
/* Dense, with any shape. At the same rank elements keep their indices, and new ones repeat the old; at
 * another rank the row-major order is kept, repeated or cut short. */
rk_array rk_array_resized(rk_arena *arena, const rk_array *array, rk_shape shape);
/* Dense; axis i of the result is axis order[i] of `array`. */
rk_array rk_array_transposed(rk_arena *arena, const rk_array *array, const int *order);
/* Dense, and broadcast to `shape`, which it must fit. */
rk_array rk_array_expanded(rk_arena *arena, const rk_array *array, rk_shape shape);

/* Fills `size` bytes with the `filled` bytes at `from`, repeated or cut short. `filled` is above 0. */
void rk_bytes_repeat(void *to, size_t size, const void *from, size_t filled);

/* Elements in the buffer that the layout needs, offset included; -1 on overflow or a negative number. */
int64_t rk_array_span(const rk_array *array);

#endif
