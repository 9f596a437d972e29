/* The Reduce operators. Axes come as an input, or as the attribute of earlier opsets. Integers wrap. */
#include "kernels/reductions/lanes.h"

#include <math.h>

typedef rk_scalar fold(const rk_lanes *lanes, int64_t start);

static rk_status read_axes(rk_call *call, int rank, uint32_t *chosen) {
    rk_ints axes = {0};
    bool noop = false;
    RK_REQUIRE(call, !rk_input_at(call, 1) || !rk_has_attr(call, "axes"),
               "axes is both an input and an attribute");
    RK_TRY(rk_attr_ints(call, "axes", &axes));
    RK_TRY(rk_read_ints(call, rk_input_at(call, 1), "axes", RK_ONLY(RK_INT64), &axes));
    RK_TRY(rk_attr_flag(call, "noop_with_empty_axes", &noop));
    *chosen = axes.count == 0 && !noop ? UINT32_MAX : 0;
    for (int i = 0; i < axes.count; i++) {
        int axis;
        RK_TRY(rk_resolve_axis(call, axes.items[i], rank, &axis));
        RK_REQUIRE(call, !(*chosen >> axis & 1), "axis %d is repeated", axis);
        *chosen |= 1U << axis;
    }
    return RK_OK;
}

static rk_status reduce(rk_call *call, rk_dtypes allowed, fold *combine) {
    RK_TRY(rk_expect(call, 1, 2, "axes keepdims noop_with_empty_axes"));
    const rk_tensor *data = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, data, "data", allowed));
    bool keepdims = true;
    RK_TRY(rk_attr_flag(call, "keepdims", &keepdims));
    uint32_t axes;
    RK_TRY(read_axes(call, data->shape.rank, &axes));
    rk_lanes lanes;
    RK_TRY(rk_lanes_split(call, data, axes, &lanes));
    rk_tensor out;
    RK_TRY(rk_output(call, data->dtype, rk_lanes_result_shape(&lanes, axes, keepdims), &out));
    RK_WALK (lane, &lanes.across, &lanes.data)
        rk_put(&out, lane.position, combine(&lanes, lane.at[0]));
    return RK_OK;
}

static rk_scalar sum(const rk_lanes *lanes, int64_t start) {
    if (rk_dtype_in(lanes->data.dtype, RK_FLOATS))
        return (rk_scalar){.real = rk_lane_sum(lanes, start)};
    rk_scalar total = {.uint = 0};
    RK_WALK (item, &lanes->along, &lanes->data)
        total.uint += rk_get(&lanes->data, start + item.at[0]).uint;
    return total;
}

/* An integer mean is truncated. The mean of nothing is NaN, or 0. */
static rk_scalar mean(const rk_lanes *lanes, int64_t start) {
    rk_scalar total = sum(lanes, start);
    if (rk_dtype_in(lanes->data.dtype, RK_FLOATS))
        return (rk_scalar){.real = lanes->length ? total.real / (double)lanes->length : NAN};
    if (lanes->length == 0)
        return total;
    return rk_dtype_in(lanes->data.dtype, RK_SIGNED)
               ? (rk_scalar){.sint = total.sint / lanes->length}
               : (rk_scalar){.uint = total.uint / (uint64_t)lanes->length};
}

/* The exponent is kept apart, so that only the result can overflow or underflow. */
static double real_product(const rk_lanes *lanes, int64_t start) {
    double fraction = 1;
    long exponent = 0;
    RK_WALK (item, &lanes->along, &lanes->data) {
        int own = 0, carried = 0;
        fraction = frexp(fraction * frexp(rk_get_real(&lanes->data, start + item.at[0]), &own), &carried);
        exponent += own + carried;
    }
    return scalbln(fraction, exponent);
}

static rk_scalar product(const rk_lanes *lanes, int64_t start) {
    if (rk_dtype_in(lanes->data.dtype, RK_FLOATS))
        return (rk_scalar){.real = real_product(lanes, start)};
    rk_scalar total = {.uint = 1};
    RK_WALK (item, &lanes->along, &lanes->data)
        total.uint *= rk_get(&lanes->data, start + item.at[0]).uint;
    return total;
}

static rk_scalar greatest(const rk_lanes *lanes, int64_t start) {
    return rk_lane_extreme(lanes, start, true);
}

static rk_scalar least(const rk_lanes *lanes, int64_t start) {
    return rk_lane_extreme(lanes, start, false);
}

static rk_scalar log_sum_exp(const rk_lanes *lanes, int64_t start) {
    double peak = rk_scalar_to_real(lanes->data.dtype, greatest(lanes, start));
    return rk_scalar_from_real(lanes->data.dtype,
                               isfinite(peak) ? peak + log(rk_lane_sum_exp(lanes, start, peak)) : peak);
}

rk_status rk_kernel_reduce_sum(rk_call *call) {
    return reduce(call, RK_ARITHMETIC, sum);
}

rk_status rk_kernel_reduce_mean(rk_call *call) {
    return reduce(call, RK_ARITHMETIC, mean);
}

rk_status rk_kernel_reduce_prod(rk_call *call) {
    return reduce(call, RK_ARITHMETIC, product);
}

rk_status rk_kernel_reduce_max(rk_call *call) {
    return reduce(call, RK_ORDERED, greatest);
}

rk_status rk_kernel_reduce_min(rk_call *call) {
    return reduce(call, RK_ORDERED, least);
}

rk_status rk_kernel_reduce_log_sum_exp(rk_call *call) {
    return reduce(call, RK_ARITHMETIC, log_sum_exp);
}
