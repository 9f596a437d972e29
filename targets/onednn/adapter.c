/* oneDNN 2.6 and 2.7 as a target, through the C API: a primitive for each operator. */
#include "primitive.h"

#include <stdio.h>

/* What a comparison makes of NaN is left to each of oneDNN's kernels, and its approximations clamp by
 * comparing. A search for an extreme starts from the greatest finite number. */

static rk_status eltwise(rk_call *call) {
    int by_tanh = 0;
    RK_TRY(rk_attr_word(call, "approximate", "none tanh", &by_tanh));
    /* Its relu is the leaky one, whose slope of 0 times an infinity is NaN. */
    RK_TRY(rk_refuse_nan(call, rk_variant() == dnnl_eltwise_relu));
    operand pair[2];
    RK_TRY(rk_dnnl_describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_eltwise_desc_t operation;
    DNNL_TRY(dnnl_eltwise_forward_desc_init(&operation, dnnl_forward_inference,
                                            by_tanh ? dnnl_eltwise_gelu_tanh : (dnnl_alg_kind_t)rk_variant(),
                                            &pair[0].layout, 0, 0));
    return rk_dnnl_run_operation(call, &operation, pair, 2);
}

static rk_status binary(rk_call *call) {
    dnnl_alg_kind_t algorithm = (dnnl_alg_kind_t)rk_variant();
    const rk_tensor *result = call->outputs;
    if (call->input_count != 2)
        return differs(call, "takes exactly two operands");
    if (rk_shape_count(&call->inputs[0].shape) != rk_shape_count(&result->shape))
        return differs(call, "broadcasts only the second operand");
    if (algorithm == dnnl_binary_min || algorithm == dnnl_binary_max)
        RK_TRY(rk_refuse_nan(call, false));
    operand all[3];
    RK_TRY(rk_dnnl_describe(call, DNNL_ARG_SRC_1, rk_dnnl_with_rank(call->inputs[1], result->shape.rank),
                            &all[0]));
    RK_TRY(rk_dnnl_describe_pair(call, rk_dnnl_with_rank(call->inputs[0], result->shape.rank), *result,
                                 &all[1]));
    dnnl_binary_desc_t operation;
    dnnl_memory_desc_t any = rk_dnnl_in_any_layout(&all[2]);
    DNNL_TRY(dnnl_binary_desc_init(&operation, algorithm, &all[1].layout, &all[0].layout, &any));
    return rk_dnnl_run_operation(call, &operation, all, 3);
}

static rk_status read_axis(rk_call *call, int *axis) {
    int64_t given = -1;
    RK_TRY(rk_attr_int(call, "axis", &given));
    return rk_resolve_axis(call, given, call->inputs[0].shape.rank, axis);
}

static rk_status softmax(rk_call *call) {
    int axis;
    RK_TRY(read_axis(call, &axis));
    RK_TRY(rk_refuse_nan(call, false));
    operand pair[2];
    RK_TRY(rk_dnnl_describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_softmax_v2_desc_t operation;
    dnnl_memory_desc_t any = rk_dnnl_in_any_layout(&pair[1]);
    DNNL_TRY(dnnl_softmax_v2_forward_desc_init(&operation, dnnl_forward_inference,
                                               (dnnl_alg_kind_t)rk_variant(), &pair[0].layout, &any, axis));
    return rk_dnnl_run_operation(call, &operation, pair, 2);
}

static rk_status reduce(rk_call *call) {
    dnnl_alg_kind_t algorithm = (dnnl_alg_kind_t)rk_variant();
    if (algorithm == dnnl_reduction_min || algorithm == dnnl_reduction_max)
        RK_TRY(rk_refuse_nan(call, true));
    rk_ints axes = {0};
    RK_TRY(rk_attr_ints(call, "axes", &axes));
    RK_TRY(rk_read_ints(call, rk_input_at(call, 1), "axes", RK_INDICES, &axes));
    const rk_tensor *data = call->inputs;
    if (rk_shape_count(&data->shape) == rk_shape_count(&call->outputs->shape))
        return differs(call, "has no reduction that leaves every element");
    rk_shape kept = data->shape;
    for (int i = 0; i < (axes.count ? axes.count : kept.rank); i++)
        kept.dims[axes.count ? (axes.items[i] + kept.rank) % kept.rank : i] = 1;
    operand pair[2];
    RK_TRY(rk_dnnl_describe_pair(call, *data, rk_tensor_dense(data->dtype, kept, call->outputs->data), pair));
    dnnl_reduction_desc_t operation;
    DNNL_TRY(dnnl_reduction_desc_init(&operation, algorithm, &pair[0].layout, &pair[1].layout, 0, 0));
    return rk_dnnl_run_operation(call, &operation, pair, 2);
}

static rk_status matmul(rk_call *call) {
    rk_tensor a = call->inputs[0], b = call->inputs[1], product = call->outputs[0];
    if (b.shape.rank == 1) {
        b = rk_dnnl_with_axis(b, 1);
        product = rk_dnnl_with_axis(product, product.shape.rank);
    }
    if (a.shape.rank == 1)
        product = rk_dnnl_with_axis(product, product.shape.rank - 1);
    operand all[3];
    RK_TRY(rk_dnnl_describe(call, DNNL_ARG_WEIGHTS, rk_dnnl_with_rank(b, product.shape.rank), &all[0]));
    RK_TRY(rk_dnnl_describe_pair(call, rk_dnnl_with_rank(a, product.shape.rank), product, &all[1]));
    dnnl_matmul_desc_t operation;
    DNNL_TRY(dnnl_matmul_desc_init(&operation, &all[1].layout, &all[0].layout, NULL, &all[2].layout));
    return rk_dnnl_run_operation(call, &operation, all, 3);
}

/* oneDNN counts dilations from 0, and has neither ceil_mode nor output_padding: the padding at the end makes
 * up for both. `overhangs` is whether a window reaches past the padding that the call asked for. */
static rk_status read_window(rk_call *call, bool transposed, rk_window *window, bool *overhangs) {
    RK_TRY(rk_window_read(call, transposed, window));
    *overhangs = false;
    for (int axis = 0; axis < window->kernel.rank; axis++) {
        int64_t places = (transposed ? window->input : window->output)[axis];
        int64_t extent = (transposed ? window->output : window->input)[axis];
        int64_t span = (window->kernel.dims[axis] - 1) * window->dilations[axis] + 1;
        int64_t needed = (places - 1) * window->strides[axis] + span - window->before[axis] - extent;
        if (window->before[axis] + extent + window->after[axis] + window->strides[axis] + span > INT32_MAX)
            return differs(call, "counts along an axis in 32 bits");
        *overhangs |= needed > window->after[axis];
        if (transposed || needed > window->after[axis])
            window->after[axis] = needed;
        window->dilations[axis]--;
    }
    return RK_OK;
}

static rk_status pool(rk_call *call) {
    dnnl_alg_kind_t algorithm = (dnnl_alg_kind_t)rk_variant();
    rk_window window;
    bool overhangs, counts_padding = false;
    RK_TRY(read_window(call, false, &window, &overhangs));
    RK_TRY(rk_attr_flag(call, "count_include_pad", &counts_padding));
    if (call->output_count > 1)
        return differs(call, "keeps the indices of a max pool to itself");
    if (counts_padding && overhangs)
        return differs(call, "would count what lies beyond the padding");
    if (algorithm == dnnl_pooling_max)
        RK_TRY(rk_refuse_nan(call, true));
    operand pair[2];
    RK_TRY(rk_dnnl_describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_pooling_v2_desc_t operation;
    dnnl_memory_desc_t any = rk_dnnl_in_any_layout(&pair[1]);
    DNNL_TRY(dnnl_pooling_v2_forward_desc_init(&operation, dnnl_forward_inference,
                                               counts_padding ? dnnl_pooling_avg_include_padding : algorithm,
                                               &pair[0].layout, &any, window.strides, window.kernel.dims,
                                               window.dilations, window.before, window.after));
    return rk_dnnl_run_operation(call, &operation, pair, 2);
}

static void take_axis(rk_tensor *to, int place, const rk_tensor *from, int axis) {
    to->shape.dims[place] = from->shape.dims[axis];
    to->strides[place] = from->strides[axis];
}

/* oneDNN's weights are [groups, results, sources, ...] in both directions, and a lone group has no axis. */
static rk_tensor grouped_weights(const rk_tensor *weights, int64_t groups, bool transposed) {
    rk_tensor split = *weights;
    int first = groups > 1;
    if (groups > 1) {
        split = rk_dnnl_with_axis(split, 0);
        split.shape.dims[0] = groups;
        split.shape.dims[1] /= groups;
        split.strides[0] = split.strides[1] * split.shape.dims[1];
    }
    rk_tensor turned = split;
    take_axis(&turned, first, &split, first + 1);
    take_axis(&turned, first + 1, &split, first);
    return transposed ? turned : split;
}

static rk_status convolve(rk_call *call) {
    bool transposed = rk_variant() == dnnl_deconvolution_direct, overhangs;
    const rk_tensor *bias = rk_input_at(call, 2);
    rk_window window;
    int64_t groups = 1;
    RK_TRY(read_window(call, transposed, &window, &overhangs));
    RK_TRY(rk_attr_int(call, "group", &groups));
    operand all[4];
    if (bias)
        RK_TRY(rk_dnnl_describe(call, DNNL_ARG_BIAS, *bias, &all[0]));
    RK_TRY(rk_dnnl_describe(call, DNNL_ARG_WEIGHTS, grouped_weights(&call->inputs[1], groups, transposed),
                            &all[1]));
    RK_TRY(rk_dnnl_describe_pair(call, call->inputs[0], call->outputs[0], &all[2]));
    dnnl_memory_desc_t any[4];
    for (int i = !bias; i < 4; i++)
        any[i] = rk_dnnl_in_any_layout(&all[i]);
    dnnl_convolution_desc_t operation;
    DNNL_TRY((transposed ? dnnl_dilated_deconvolution_forward_desc_init
                         : dnnl_dilated_convolution_forward_desc_init)(
        &operation, dnnl_forward_inference, (dnnl_alg_kind_t)rk_variant(), &any[2], &any[1],
        bias ? any : NULL, &any[3], window.strides, window.dilations, window.before, window.after));
    return rk_dnnl_run_operation(call, &operation, all + !bias, 4 - !bias);
}

static rk_status transpose(rk_call *call) {
    rk_tensor turned = call->inputs[0];
    rk_ints order = {0};
    RK_TRY(rk_attr_ints(call, "perm", &order));
    for (int i = 0, rank = turned.shape.rank; i < rank; i++)
        take_axis(&turned, i, call->inputs, order.count ? (int)(order.items[i] + rank) % rank : rank - 1 - i);
    operand pair[2];
    RK_TRY(rk_dnnl_describe_pair(call, turned, call->outputs[0], pair));
    dnnl_primitive_desc_t plan;
    dnnl_engine_t engine = rk_dnnl_planning_engine();
    DNNL_TRY(
        dnnl_reorder_primitive_desc_create(&plan, &pair[0].layout, engine, &pair[1].layout, engine, NULL));
    return rk_dnnl_run_plan(call, plan, pair, 2);
}

static rk_status concat(rk_call *call) {
    int axis, count = (int)call->input_count;
    RK_TRY(read_axis(call, &axis));
    operand all[count + 1];
    dnnl_memory_desc_t layouts[count + 1];
    for (int i = 0; i < count; i++) {
        RK_TRY(rk_dnnl_describe(call, DNNL_ARG_MULTIPLE_SRC + i, call->inputs[i], &all[i]));
        layouts[i] = all[i].layout;
    }
    RK_TRY(rk_dnnl_describe(call, DNNL_ARG_DST, call->outputs[0], &all[count]));
    dnnl_primitive_desc_t plan;
    dnnl_engine_t engine = rk_dnnl_planning_engine();
    DNNL_TRY(
        dnnl_concat_primitive_desc_create(&plan, &all[count].layout, count, axis, layouts, NULL, engine));
    return rk_dnnl_run_plan(call, plan, all, count + 1);
}

/* Integer arithmetic saturates in oneDNN and wraps in ONNX, so integers are only moved and compared. */
#define FLOATS (RK_ONLY(RK_FLOAT32) | RK_ONLY(RK_BFLOAT16))
#define ORDERED (FLOATS | RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8))
/* What oneDNN's own tests allow its logarithm, its tanh, and the functions made from them. */
#define ROUGH 4e-5

static const rk_binding bindings[] = {
    {"abs", eltwise, FLOATS, .variant = dnnl_eltwise_abs},
    {"add", binary, FLOATS, .variant = dnnl_binary_add},
    {"average_pool", pool, FLOATS, .variant = dnnl_pooling_avg_exclude_padding},
    {"concat", concat, .dtypes = ORDERED},
    {"conv", convolve, FLOATS, .variant = dnnl_convolution_direct},
    {"conv_transpose", convolve, FLOATS, .variant = dnnl_deconvolution_direct},
    {"div", binary, FLOATS, .variant = dnnl_binary_div},
    {"exp", eltwise, FLOATS, .variant = dnnl_eltwise_exp},
    {"gelu", eltwise, FLOATS, .variant = dnnl_eltwise_gelu_erf, .accuracy = ROUGH},
    {"log", eltwise, FLOATS, .variant = dnnl_eltwise_log, .accuracy = ROUGH},
    {"log_softmax", softmax, FLOATS, .variant = dnnl_softmax_log, .accuracy = ROUGH},
    {"matmul", matmul, .dtypes = FLOATS},
    {"max", binary, ORDERED, .variant = dnnl_binary_max},
    {"max_pool", pool, ORDERED, .variant = dnnl_pooling_max},
    {"min", binary, ORDERED, .variant = dnnl_binary_min},
    {"mul", binary, FLOATS, .variant = dnnl_binary_mul},
    {"reduce_max", reduce, ORDERED, .variant = dnnl_reduction_max},
    {"reduce_mean", reduce, FLOATS, .variant = dnnl_reduction_mean},
    {"reduce_min", reduce, ORDERED, .variant = dnnl_reduction_min},
    {"reduce_prod", reduce, FLOATS, .variant = dnnl_reduction_mul},
    {"reduce_sum", reduce, FLOATS, .variant = dnnl_reduction_sum},
    {"relu", eltwise, ORDERED, .variant = dnnl_eltwise_relu},
    {"round", eltwise, FLOATS, .variant = dnnl_eltwise_round},
    {"sigmoid", eltwise, FLOATS, .variant = dnnl_eltwise_logistic},
    {"softmax", softmax, FLOATS, .variant = dnnl_softmax_accurate},
    {"softplus", eltwise, FLOATS, .variant = dnnl_eltwise_soft_relu, .accuracy = ROUGH},
    {"sqrt", eltwise, FLOATS, .variant = dnnl_eltwise_sqrt},
    {"sub", binary, FLOATS, .variant = dnnl_binary_sub},
    {"tanh", eltwise, FLOATS, .variant = dnnl_eltwise_tanh, .accuracy = ROUGH},
    {"transpose", transpose, .dtypes = ORDERED},
    {0},
};

static const char *version(void) {
    static char text[40];
    const dnnl_version_t *found = dnnl_version();
    snprintf(text, sizeof text, "%d.%d.%d", found->major, found->minor, found->patch);
    return text;
}

const rk_plugin *rk_plugin_entry(void) {
    static const char *const libraries[] = {"libdnnl.so", NULL};
    return rk_adapt((rk_plugin){.name = "onednn",
                                .abilities = RK_TAKES_STRIDES | RK_TAKES_THREADS,
                                .libraries = libraries,
                                .load = rk_dnnl_load,
                                .version = version},
                    bindings);
}
