#include "kernels/reductions/lanes.h"

#include <math.h>

rk_status rk_lanes_split(rk_call *call, const rk_tensor *data, uint32_t axes, rk_lanes *lanes) {
    int64_t count = rk_shape_count(&data->shape);
    *lanes = (rk_lanes){.data = *data, .across = data->shape, .along = data->shape};
    for (int axis = 0; axis < data->shape.rank; axis++)
        (axes >> axis & 1 ? &lanes->across : &lanes->along)->dims[axis] = 1;
    lanes->length = rk_shape_count(&lanes->along);
    /* An empty tensor's strides are arbitrary, and a walk across its lanes would add them up. */
    if (count == 0)
        memset(lanes->data.strides, 0, sizeof lanes->data.strides);
    return rk_spend(call, count, 1);
}

rk_status rk_lanes_of_axis(rk_call *call, int64_t preset, int *axis, rk_lanes *lanes) {
    RK_TRY(rk_attr_int(call, "axis", &preset));
    RK_TRY(rk_resolve_axis(call, preset, call->inputs[0].shape.rank, axis));
    return rk_lanes_split(call, &call->inputs[0], 1U << *axis, lanes);
}

rk_shape rk_lanes_result_shape(const rk_lanes *lanes, uint32_t axes, bool keep_axes) {
    rk_shape shape = RK_SCALAR_SHAPE;
    for (int axis = 0; axis < lanes->across.rank; axis++)
        if (keep_axes || !(axes >> axis & 1))
            shape.dims[shape.rank++] = lanes->across.dims[axis];
    return shape;
}

rk_scalar rk_lane_extreme(const rk_lanes *lanes, int64_t start, bool greatest) {
    rk_dtype dtype = lanes->data.dtype;
    rk_scalar best = greatest ? rk_scalar_lowest(dtype) : rk_scalar_highest(dtype);
    RK_WALK (item, &lanes->along, &lanes->data) {
        rk_scalar value = rk_get(&lanes->data, start + item.at[0]);
        if (rk_dtype_in(dtype, RK_FLOATS) && isnan(value.real))
            return value;
        if (greatest ? rk_scalar_less(dtype, best, value) : rk_scalar_less(dtype, value, best))
            best = value;
    }
    return best;
}

double rk_lane_sum(const rk_lanes *lanes, int64_t start) {
    double sum = 0;
    RK_WALK (item, &lanes->along, &lanes->data)
        sum += rk_get_real(&lanes->data, start + item.at[0]);
    return sum;
}

double rk_lane_sum_exp(const rk_lanes *lanes, int64_t start, double shift) {
    double sum = 0;
    RK_WALK (item, &lanes->along, &lanes->data)
        sum += exp(rk_get_real(&lanes->data, start + item.at[0]) - shift);
    return sum;
}
