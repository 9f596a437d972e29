/* A copy of data, with updates put or reduced into the elements that indices select, in row-major order.
 * Integers wrap, and NaN wins a max or a min. */
#include "kernels/indexing/locate.h"

#include <math.h>

enum { REPLACE, ADD, MULTIPLY, GREATEST, LEAST };

static rk_scalar reduce(int reduction, rk_dtype dtype, rk_scalar old, rk_scalar update) {
    bool real = rk_dtype_in(dtype, RK_FLOATS);
    if (reduction == ADD)
        return real ? (rk_scalar){.real = old.real + update.real}
                    : (rk_scalar){.uint = old.uint + update.uint};
    if (reduction == MULTIPLY)
        return real ? (rk_scalar){.real = old.real * update.real}
                    : (rk_scalar){.uint = old.uint * update.uint};
    if (reduction == REPLACE || (real && isnan(update.real)))
        return update;
    bool better =
        reduction == GREATEST ? rk_scalar_less(dtype, old, update) : rk_scalar_less(dtype, update, old);
    return better ? update : old;
}

static rk_status scatter(rk_call *call, const rk_tensor *positions) {
    const rk_tensor *data = &call->inputs[0], *updates = &call->inputs[2];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_REALS));
    RK_TRY(rk_expect_dtype(call, updates, "updates", RK_ONLY(data->dtype)));
    RK_TRY(rk_expect_shape(call, updates, "updates", positions->shape));
    int reduction = REPLACE;
    RK_TRY(rk_attr_word(call, "reduction", "none add mul max min", &reduction));

    rk_tensor wide, out;
    RK_TRY(rk_scratch(call, RK_UINT64, data->shape, &wide));
    RK_TRY(rk_output(call, data->dtype, data->shape, &out));
    rk_scalar *results = wide.data;
    RK_WALK (walk, &data->shape, data)
        results[walk.position] = rk_get(data, walk.at[0]);
    RK_WALK (walk, &updates->shape, updates) {
        rk_scalar *result = &results[rk_get(positions, walk.position).sint];
        *result = reduce(reduction, data->dtype, *result, rk_get(updates, walk.at[0]));
    }
    for (int64_t i = 0, count = rk_shape_count(&out.shape); i < count; i++)
        rk_put(&out, i, results[i]);
    return RK_OK;
}

rk_status rk_kernel_scatter_elements(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, "axis reduction"));
    int64_t axis = 0;
    RK_TRY(rk_attr_int(call, "axis", &axis));
    rk_tensor positions;
    RK_TRY(rk_locate_elements(call, &call->inputs[0], &call->inputs[1], axis, &positions));
    return scatter(call, &positions);
}

rk_status rk_kernel_scatter_nd(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, "reduction"));
    rk_tensor positions;
    RK_TRY(rk_locate_tuples(call, &call->inputs[0], &call->inputs[1], 0, &positions));
    return scatter(call, &positions);
}
