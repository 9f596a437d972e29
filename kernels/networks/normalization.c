/* Normalisation by layer, batch, root mean square, group and instance. */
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

static rk_status check_stash(rk_call *call) {
    rk_dtype stash = RK_FLOAT32;
    RK_TRY(rk_attr_dtype(call, "stash_type", &stash));
    RK_REQUIRE(call, rk_dtype_in(stash, RK_FLOATS), "stash_type is %s; it must be a float",
               rk_dtype_name(stash));
    return RK_OK;
}

rk_status rk_kernel_rms_norm(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "axis epsilon stash_type"));
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[1];
    int64_t first = -1;
    double epsilon = default_epsilon;
    int axis;
    RK_TRY(rk_expect_dtype(call, x, "X", RK_FLOATS));
    RK_TRY(rk_expect_dtype(call, scale, "scale", RK_FLOATS));
    RK_TRY(rk_expect_broadcast(call, scale, "scale", &x->shape));
    RK_TRY(rk_attr_int(call, "axis", &first));
    RK_TRY(rk_attr_real(call, "epsilon", &epsilon));
    RK_TRY(check_stash(call));
    RK_TRY(rk_resolve_axis(call, first, x->shape.rank, &axis));
    rk_lanes lanes;
    RK_TRY(rk_lanes_split(call, x, UINT32_MAX << axis, &lanes));

    rk_tensor out;
    RK_TRY(rk_output(call, scale->dtype, x->shape, &out));
    if (lanes.length == 0)
        return RK_OK;
    RK_WALK (lane, &lanes.across, x, scale) {
        moments found = measure(&lanes, lane.at[0]);
        double root = sqrt(found.variance + found.mean * found.mean + epsilon);
        RK_WALK (item, &lanes.along, x, scale)
            rk_put_real(&out, lane.position * lanes.length + item.position,
                        rk_get_real(x, lane.at[0] + item.at[0]) / root *
                            rk_get_real(scale, lane.at[1] + item.at[1]));
    }
    return RK_OK;
}

/* `groups` is NULL for one to each channel. */
static rk_status normalize_groups(rk_call *call, const int64_t *groups) {
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[SCALE], *bias = &call->inputs[BIAS];
    double epsilon = default_epsilon;
    RK_TRY(rk_attr_real(call, "epsilon", &epsilon));
    RK_TRY(rk_expect_dtype(call, x, "X", RK_FLOATS));
    RK_TRY(rk_expect_rank(call, x, "X", 2, RK_MAX_RANK));
    int64_t channels = x->shape.dims[1];
    for (int i = SCALE; i <= BIAS; i++) {
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], i == SCALE ? "scale" : "bias", RK_ONLY(x->dtype)));
        RK_TRY(rk_expect_shape(call, &call->inputs[i], i == SCALE ? "scale" : "bias", RK_SHAPE(channels)));
    }
    RK_REQUIRE(call, !groups || (*groups > 0 && channels % *groups == 0),
               "num_groups is %" PRId64 "; it must be positive, and divide the %" PRId64 " channels", *groups,
               channels);

    rk_tensor out;
    RK_TRY(rk_output(call, x->dtype, x->shape, &out));
    if (rk_shape_count(&x->shape) == 0)
        return RK_OK;
    rk_lanes group = {.data = *x, .along = x->shape};
    int64_t width = group.along.dims[1] = groups ? channels / *groups : 1;
    group.along.dims[0] = 1;
    group.length = rk_shape_count(&group.along);
    rk_shape all = RK_SHAPE(x->shape.dims[0], channels / width);
    RK_WALK (lane, &all, NULL) {
        int64_t first = lane.index[1] * width, start = lane.index[0] * x->strides[0] + first * x->strides[1];
        moments found = measure(&group, start);
        RK_WALK (item, &group.along, x) {
            int64_t channel = first + item.index[1];
            double standard =
                (rk_get_real(x, start + item.at[0]) - found.mean) / sqrt(found.variance + epsilon);
            rk_put_real(&out, lane.position * group.length + item.position,
                        standard * rk_get_real(scale, channel * scale->strides[0]) +
                            rk_get_real(bias, channel * bias->strides[0]));
        }
    }
    return RK_OK;
}

rk_status rk_kernel_group_norm(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, "epsilon num_groups stash_type"));
    int64_t groups = 0;
    RK_TRY(rk_attr_int(call, "num_groups", &groups));
    RK_TRY(check_stash(call));
    return normalize_groups(call, &groups);
}

rk_status rk_kernel_instance_norm(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, "epsilon"));
    return normalize_groups(call, NULL);
}
