/* Layer and batch normalisation. */
#include "kernels/reductions/lanes.h"

#include <math.h>

/* ONNX's float attributes are float32, and so are their defaults. */
static const float default_epsilon = 1e-5F, default_momentum = 0.9F;

typedef struct moments {
    double mean, variance;
} moments;

/* Two passes, so that a large mean does not cancel the variance. */
static moments measure(const rk_lanes *lanes, int64_t start) {
    if (lanes->length == 0)
        return (moments){NAN, NAN};
    double mean = rk_lane_sum(lanes, start) / (double)lanes->length, squares = 0;
    RK_WALK (item, &lanes->along, &lanes->data) {
        double deviation = rk_get_real(&lanes->data, start + item.at[0]) - mean;
        squares += deviation * deviation;
    }
    return (moments){mean, squares / (double)lanes->length};
}

static rk_status check_layer_inputs(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, "axis epsilon stash_type"));
    RK_REQUIRE(call, call->wanted_outputs <= 3, "%zu outputs are wanted; there are 3", call->wanted_outputs);
    const rk_tensor *x = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, x, "X", RK_FLOATS));
    for (size_t i = 1; i < 3; i++) {
        RK_TRY(rk_expect_dtype(call, rk_input_at(call, i), i == 1 ? "Scale" : "B", RK_ONLY(x->dtype)));
        RK_TRY(rk_expect_broadcast(call, rk_input_at(call, i), i == 1 ? "Scale" : "B", &x->shape));
    }
    return RK_OK;
}

rk_status rk_kernel_layer_norm(rk_call *call) {
    RK_TRY(check_layer_inputs(call));
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[1], *bias = rk_input_at(call, 2);
    int64_t first = -1;
    double epsilon = default_epsilon;
    rk_dtype stash = RK_FLOAT32;
    RK_TRY(rk_attr_int(call, "axis", &first));
    RK_TRY(rk_attr_real(call, "epsilon", &epsilon));
    RK_TRY(rk_attr_dtype(call, "stash_type", &stash));
    RK_REQUIRE(call, stash == RK_FLOAT32 || stash == RK_BFLOAT16,
               "stash_type is %s; it must be float32 or bfloat16", rk_dtype_name(stash));
    int axis;
    RK_TRY(rk_resolve_axis(call, first, x->shape.rank, &axis));
    rk_lanes lanes;
    RK_TRY(rk_lanes_split(call, x, UINT32_MAX << axis, &lanes));

    rk_tensor out, statistics[2];
    RK_TRY(rk_output(call, x->dtype, x->shape, &out));
    for (size_t i = 0; i < 2; i++)
        RK_TRY((i + 1 < call->wanted_outputs ? rk_output : rk_scratch)(call, stash, lanes.across,
                                                                       &statistics[i]));
    bool empty = lanes.length == 0;
    RK_WALK (lane, &lanes.across, &lanes.data, empty ? NULL : scale, empty ? NULL : bias) {
        moments found = measure(&lanes, lane.at[0]);
        double inverse = 1 / sqrt(found.variance + epsilon);
        rk_put_real(&statistics[0], lane.position, found.mean);
        rk_put_real(&statistics[1], lane.position, inverse);
        RK_WALK (item, &lanes.along, x, scale, bias) {
            double standard = (rk_get_real(x, lane.at[0] + item.at[0]) - found.mean) * inverse;
            rk_put_real(&out, lane.position * lanes.length + item.position,
                        standard * rk_get_real(scale, lane.at[1] + item.at[1]) +
                            (bias ? rk_get_real(bias, lane.at[2] + item.at[2]) : 0));
        }
    }
    return RK_OK;
}

enum { SCALE = 1, BIAS, MEAN, VARIANCE, BATCH_INPUTS };

static rk_status check_batch_inputs(rk_call *call) {
    static const char *const roles[] = {"X", "scale", "B", "input_mean", "input_var"};
    RK_TRY(rk_expect(call, BATCH_INPUTS, BATCH_INPUTS, "epsilon momentum training_mode"));
    const rk_tensor *inputs = call->inputs;
    RK_TRY(rk_expect_rank(call, inputs, "X", 1, RK_MAX_RANK));
    for (int i = 0; i < BATCH_INPUTS; i++)
        RK_TRY(rk_expect_dtype(call, &inputs[i], roles[i],
                               i == BIAS || i == VARIANCE ? RK_ONLY(inputs[i - 1].dtype) : RK_FLOATS));
    for (int i = SCALE; i < BATCH_INPUTS; i++)
        RK_TRY(rk_expect_shape(call, &inputs[i], roles[i],
                               RK_SHAPE(inputs->shape.rank > 1 ? inputs->shape.dims[1] : 1)));
    return RK_OK;
}

rk_status rk_kernel_batch_norm(rk_call *call) {
    RK_TRY(check_batch_inputs(call));
    const rk_tensor *inputs = call->inputs, *x = inputs;
    double epsilon = default_epsilon, momentum = default_momentum;
    bool training = false;
    RK_TRY(rk_attr_real(call, "epsilon", &epsilon));
    RK_TRY(rk_attr_real(call, "momentum", &momentum));
    RK_TRY(rk_attr_flag(call, "training_mode", &training));
    size_t count = training ? 3 : 1;
    RK_REQUIRE(call, call->wanted_outputs == 0 || call->wanted_outputs == count,
               "%zu outputs are wanted; this mode has %zu", call->wanted_outputs, count);
    rk_lanes lanes;
    RK_TRY(rk_lanes_split(call, x, ~(1U << 1), &lanes));

    rk_tensor out, running[2];
    RK_TRY(rk_output(call, x->dtype, x->shape, &out));
    for (int i = 0; training && i < 2; i++)
        RK_TRY(rk_output(call, inputs[MEAN].dtype, inputs[MEAN].shape, &running[i]));
    RK_TRY(rk_spend(call, inputs[MEAN].shape.dims[0], 1));
    RK_WALK (lane, &lanes.across, &lanes.data, lanes.length ? &out : NULL) {
        double given[BATCH_INPUTS];
        for (int i = SCALE; i < BATCH_INPUTS; i++)
            given[i] = rk_get_real(&inputs[i], lane.position * inputs[i].strides[0]);
        moments used = training ? measure(&lanes, lane.at[0]) : (moments){given[MEAN], given[VARIANCE]};
        if (training) {
            rk_put_real(&running[0], lane.position, given[MEAN] * momentum + used.mean * (1 - momentum));
            rk_put_real(&running[1], lane.position,
                        given[VARIANCE] * momentum + used.variance * (1 - momentum));
        }
        RK_WALK (item, &lanes.along, x, &out) {
            double standard =
                (rk_get_real(x, lane.at[0] + item.at[0]) - used.mean) / sqrt(used.variance + epsilon);
            rk_put_real(&out, lane.at[1] + item.at[1], standard * given[SCALE] + given[BIAS]);
        }
    }
    return RK_OK;
}
