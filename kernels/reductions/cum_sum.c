/* Running sums along one axis. Integers wrap. */
#include "kernels/reductions/lanes.h"

rk_status rk_kernel_cum_sum(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "exclusive reverse"));
    const rk_tensor *x = &call->inputs[0], *chosen = &call->inputs[1];
    RK_TRY(rk_expect_dtype(call, x, "x", RK_ARITHMETIC));
    RK_TRY(rk_expect_dtype(call, chosen, "axis", RK_INDICES));
    RK_REQUIRE(call, chosen->shape.rank <= 1 && rk_shape_count(&chosen->shape) == 1,
               "axis has shape %s; it must be one number", rk_shape_format(&chosen->shape).text);
    bool exclusive = false, reverse = false, real = rk_dtype_in(x->dtype, RK_FLOATS);
    RK_TRY(rk_attr_flag(call, "exclusive", &exclusive));
    RK_TRY(rk_attr_flag(call, "reverse", &reverse));
    int axis;
    RK_TRY(rk_resolve_axis(call, rk_get(chosen, 0).sint, x->shape.rank, &axis));
    rk_lanes lanes;
    RK_TRY(rk_lanes_split(call, x, 1U << axis, &lanes));
    rk_tensor out;
    RK_TRY(rk_output(call, x->dtype, x->shape, &out));
    if (lanes.length == 0)
        return RK_OK;
    RK_WALK (lane, &lanes.across, x, &out) {
        rk_scalar total = rk_scalar_from_int(x->dtype, 0);
        for (int64_t step = 0; step < lanes.length; step++) {
            int64_t i = reverse ? lanes.length - 1 - step : step;
            rk_scalar before = total, value = rk_get(x, lane.at[0] + i * x->strides[axis]);
            if (real)
                total.real += value.real;
            else
                total.uint += value.uint;
            rk_put(&out, lane.at[1] + i * out.strides[axis], exclusive ? before : total);
        }
    }
    return RK_OK;
}
