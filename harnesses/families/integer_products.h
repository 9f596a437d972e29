/* What the descriptions of products of bytes share. */
#ifndef RK_HARNESSES_FAMILIES_INTEGER_PRODUCTS_H
#define RK_HARNESSES_FAMILIES_INTEGER_PRODUCTS_H

#include "harnesses/families/layers.h"

/* One operand of a product, and the shape of its zero point and its scale. */
typedef struct rk_factor {
    rk_dtype dtype;
    rk_shape shape, parameters;
} rk_factor;

void rk_pick_factors(rk_draft *draft, rk_factor factors[2]);
/* Appends int8 or uint8 values: of the whole range, of seven bits or fewer, or with edges among them. */
void rk_add_bytes(rk_draft *draft, rk_dtype dtype, rk_shape shape);

#endif
