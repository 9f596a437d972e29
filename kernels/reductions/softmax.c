/* Softmax and its logarithm, along one axis. */
#include "kernels/reductions/lanes.h"

#include <math.h>

static rk_status normalise(rk_call *call, bool logarithm) {
    RK_TRY(rk_expect(call, 1, 1, "axis"));
    const rk_tensor *input = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, input, "input", RK_FLOATS));
    rk_lanes lanes;
    int axis;
    RK_TRY(rk_lanes_of_axis(call, -1, &axis, &lanes));
    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, input->shape, &out));
    if (lanes.length == 0)
        return RK_OK;
    RK_WALK (lane, &lanes.across, &lanes.data, &out) {
        double peak = rk_lane_extreme(&lanes, lane.at[0], true).real;
        double total = rk_lane_sum_exp(&lanes, lane.at[0], peak);
        RK_WALK (item, &lanes.along, input, &out) {
            double shifted = rk_get_real(input, lane.at[0] + item.at[0]) - peak;
            rk_put_real(&out, lane.at[1] + item.at[1],
                        logarithm ? shifted - log(total) : exp(shifted) / total);
        }
    }
    return RK_OK;
}

rk_status rk_kernel_softmax(rk_call *call) {
    return normalise(call, false);
}

rk_status rk_kernel_log_softmax(rk_call *call) {
    return normalise(call, true);
}
