/* Convolution and its transpose, in groups. */
#include "kernels/networks/window.h"

typedef struct convolution {
    const rk_tensor *x, *weights;
    rk_window window;
    int64_t sources, results; /* the channels that each group reads and writes */
    int64_t channels;         /* of the output */
} convolution;

/* W is [results x groups, sources, ...], or for the transpose [sources x groups, results, ...]. */
static rk_status divide_channels(rk_call *call, convolution *conv) {
    int64_t groups = 1, channels = conv->x->shape.dims[1];
    const int64_t *dims = conv->weights->shape.dims;
    RK_TRY(rk_attr_int(call, "group", &groups));
    RK_REQUIRE(call, groups > 0, "group is %" PRId64 "; it must be positive", groups);
    RK_REQUIRE(call, channels % groups == 0 && dims[0] % groups == 0,
               "group is %" PRId64 "; it must divide X's %" PRId64 " channels and W's %" PRId64, groups,
               channels, dims[0]);
    conv->sources = conv->window.transposed ? dims[0] / groups : dims[1];
    conv->results = conv->window.transposed ? dims[1] : dims[0] / groups;
    RK_REQUIRE(call, conv->sources == channels / groups,
               "W takes %" PRId64 " channels in a group, but X has %" PRId64, conv->sources,
               channels / groups);
    RK_REQUIRE(call, !__builtin_mul_overflow(conv->results, groups, &conv->channels),
               "%" PRId64 " groups of %" PRId64 " channels overflow", groups, conv->results);
    return RK_OK;
}

static double weighted_sum(const convolution *conv, const int64_t *place) {
    int64_t group = place[1] / conv->results, from[2 + RK_MAX_SPATIAL] = {place[0]},
            weight[2 + RK_MAX_SPATIAL];
    bool transposed = conv->window.transposed;
    double sum = 0;
    RK_WALK (tap, &conv->window.kernel, NULL) {
        if (!rk_window_source(&conv->window, place + 2, tap.index, from + 2))
            continue;
        memcpy(weight + 2, tap.index, RK_MAX_SPATIAL * sizeof *weight);
        for (int64_t source = 0; source < conv->sources; source++) {
            from[1] = group * conv->sources + source;
            weight[0] = transposed ? from[1] : place[1];
            weight[1] = transposed ? place[1] % conv->results : source;
            sum += rk_get_real(conv->x, rk_offset(conv->x, from)) *
                   rk_get_real(conv->weights, rk_offset(conv->weights, weight));
        }
    }
    return sum;
}

static rk_status convolve(rk_call *call, bool transposed) {
    convolution conv = {.x = &call->inputs[0], .weights = &call->inputs[1]};
    const rk_tensor *bias = rk_input_at(call, 2);
    RK_TRY(rk_expect_dtype(call, conv.x, "X", RK_FLOATS));
    RK_TRY(rk_expect_dtype(call, conv.weights, "W", RK_ONLY(conv.x->dtype)));
    RK_TRY(rk_expect_dtype(call, bias, "B", RK_ONLY(conv.x->dtype)));
    RK_TRY(rk_window_read(call, transposed, &conv.window));
    RK_TRY(divide_channels(call, &conv));
    RK_TRY(rk_expect_shape(call, bias, "B", RK_SHAPE(conv.channels)));

    rk_shape shape = rk_window_output_shape(&conv.window, conv.x->shape.dims[0], conv.channels);
    int64_t terms = rk_shape_count(&RK_SHAPE(conv.sources, rk_shape_count(&conv.window.kernel)));
    RK_TRY(rk_spend(call, rk_shape_count(&shape), terms));
    rk_tensor out;
    RK_TRY(rk_output(call, conv.x->dtype, shape, &out));
    RK_WALK (walk, &shape, NULL) {
        double sum = conv.sources ? weighted_sum(&conv, walk.index) : 0;
        rk_put_real(&out, walk.position,
                    bias ? sum + rk_get_real(bias, walk.index[1] * bias->strides[0]) : sum);
    }
    return RK_OK;
}

rk_status rk_kernel_conv(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, RK_WINDOW_ATTRS " group"));
    return convolve(call, false);
}

rk_status rk_kernel_conv_transpose(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, RK_WINDOW_ATTRS " group output_padding output_shape"));
    return convolve(call, true);
}
