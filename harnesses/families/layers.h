/* What the descriptions of whole layers share: attention, recurrent layers and their like. */
#ifndef RK_HARNESSES_FAMILIES_LAYERS_H
#define RK_HARNESSES_FAMILIES_LAYERS_H

#include "harnesses/families/networks.h"

/* Appends floats that are mostly within 2 of zero, as in a trained model. Wider ones saturate a softmax or a
 * gate, which then hides a wrong operand. */
rk_array *rk_add_modest(rk_draft *draft, rk_dtype dtype, rk_shape shape);
/* Appends multiples of `step`, from `least` to `most` times it. */
rk_array *rk_add_multiples(rk_draft *draft, rk_dtype dtype, rk_shape shape, int64_t least, int64_t most,
                           double step);
/* Omits inputs until the next to be appended has that index. */
void rk_omit_up_to(rk_draft *draft, size_t index);
/* rk_pick_extent, but never 0. */
int64_t rk_pick_size(rk_draft *draft, int64_t most);

/* The arithmetic that a library may use. Zero stands for exact. */
typedef struct rk_precision {
    double epsilon, tiny, huge;
} rk_precision;

/* What `precision` and a float dtype have in common. */
rk_precision rk_limited_by(rk_precision precision, rk_dtype dtype);
/* The error of a sum of `terms` products whose magnitudes add up to `size`; infinity if it may overflow. */
double rk_dot_error(rk_precision precision, double size, double terms);

#endif
