#include "harnesses/families/integer_products.h"

void rk_pick_factors(rk_draft *draft, rk_factor factors[2]) {
    rk_shape batch = {.rank = rk_one_in(draft, 3) ? (int)rk_pick(draft, 1, 2) : 0};
    for (int axis = 0; axis < batch.rank; axis++)
        batch.dims[axis] = rk_pick_extent(draft, 3);
    int64_t depth = rk_pick_extent(draft, batch.rank ? 17 : 130);
    for (int side = 0; side < 2; side++) {
        rk_factor *own = &factors[side];
        own->dtype = rk_one_in(draft, 2) ? RK_INT8 : RK_UINT8;
        own->shape = rk_pick_broadcast(draft, &batch);
        int first = own->shape.rank;
        int64_t extent = own->shape.dims[first + side] = rk_pick_extent(draft, batch.rank ? 9 : 33);
        own->shape.dims[first + 1 - side] = 1;
        own->shape.rank += 2;
        own->parameters = first ? own->shape : RK_SHAPE(extent);
        own->shape.dims[first + 1 - side] = depth;
        /* Libraries often have parameters for the columns of B, and seldom for the rows of A. */
        if (rk_one_in(draft, side ? 3 : 8))
            continue;
        own->parameters = rk_one_in(draft, 3) ? RK_SHAPE(1) : RK_SCALAR_SHAPE;
        own->shape = rk_one_in(draft, 12) ? RK_SHAPE(depth) : own->shape;
    }
}

void rk_add_bytes(rk_draft *draft, rk_dtype dtype, rk_shape shape) {
    int64_t values = 256 >> rk_pick(draft, 0, 2), least = dtype == RK_INT8 ? -values / 2 : 0;
    if (rk_one_in(draft, 3))
        rk_add_array(draft, dtype, shape);
    else
        rk_add_between(draft, dtype, shape, least, least + values - 1);
}
