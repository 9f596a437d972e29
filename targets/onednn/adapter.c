/* oneDNN 2.6 and 2.7 as a target, through the C API. */
#include <rankle/adapter.h>

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <stdio.h>

#if DNNL_VERSION_MAJOR != 2
#error "this adapter is written for the C API of oneDNN 2.6 and 2.7"
#endif

/* Found in whichever OpenMP runtime oneDNN brings, and NULL in a build that has none. */
extern void omp_set_num_threads(int count) __attribute__((weak));

/* Returns from a function that has a `call`, if oneDNN does not succeed. */
#define DNNL_TRY(expression) RK_TRY(status_of(call, expression))

/* A tensor of the call, in the role that a primitive gives it. The last of a list is the destination. */
typedef struct operand {
    int role;
    dnnl_memory_desc_t layout;
    void *data;
} operand;

static dnnl_engine_t engine;
static dnnl_stream_t stream;

static rk_status status_of(rk_call *call, dnnl_status_t status) {
    if (status == dnnl_success)
        return RK_OK;
    return RK_FAIL(&call->message,
                   status == dnnl_unimplemented   ? RK_UNSUPPORTED
                   : status == dnnl_out_of_memory ? RK_NO_MEMORY
                                                  : RK_INVALID,
                   "oneDNN says %s", dnnl_status2str(status));
}

static rk_status differs(rk_call *call, const char *how) {
    return RK_FAIL(&call->message, RK_UNSUPPORTED, "oneDNN %s", how);
}

/* Views. */

static rk_tensor with_axis(rk_tensor tensor, int axis) {
    for (int i = tensor.shape.rank++; i > axis; i--) {
        tensor.shape.dims[i] = tensor.shape.dims[i - 1];
        tensor.strides[i] = tensor.strides[i - 1];
    }
    tensor.shape.dims[axis] = 1;
    return tensor;
}

static rk_tensor with_rank(rk_tensor tensor, int rank) {
    while (tensor.shape.rank < rank)
        tensor = with_axis(tensor, 0);
    return tensor;
}

static void take_axis(rk_tensor *to, int place, const rk_tensor *from, int axis) {
    to->shape.dims[place] = from->shape.dims[axis];
    to->strides[place] = from->strides[axis];
}

/* oneDNN takes strides that nest: each is positive, and steps over the whole of every smaller one. */
static bool strides_nest(const rk_tensor *tensor) {
    const int64_t *dims = tensor->shape.dims, *strides = tensor->strides;
    for (int outer = 0; outer < tensor->shape.rank; outer++)
        for (int inner = 0; dims[outer] > 1 && inner < tensor->shape.rank; inner++)
            if (strides[outer] < 1 ||
                (inner != outer && dims[inner] > 1 && strides[inner] <= strides[outer] &&
                 strides[inner] * dims[inner] > strides[outer]))
                return false;
    return true;
}

static rk_status describe(rk_call *call, int role, rk_tensor tensor, operand *described) {
    static const dnnl_data_type_t types[RK_DTYPE_END] = {
        [RK_FLOAT32] = dnnl_f32, [RK_BFLOAT16] = dnnl_bf16, [RK_INT8] = dnnl_s8, [RK_UINT8] = dnnl_u8};
    tensor = with_rank(tensor, 1);
    if (tensor.shape.rank > DNNL_MAX_NDIMS)
        return differs(call, "has no tensors of so many axes");
    for (int axis = 0; axis < tensor.shape.rank; axis++)
        if (tensor.shape.dims[axis] > INT32_MAX)
            return differs(call, "counts along an axis in 32 bits");
    bool dense = rk_shape_count(&tensor.shape) == 0 || rk_tensor_is_contiguous(&tensor);
    if (!dense && !strides_nest(&tensor)) {
        rk_tensor given = tensor;
        RK_TRY(rk_scratch(call, given.dtype, given.shape, &tensor));
        rk_tensor_copy(&tensor, &given);
        dense = true;
    }
    /* Any stride is right for an axis of one element, but oneDNN orders the axes by them. */
    int64_t span = 1;
    for (int axis = 0; !dense && axis < tensor.shape.rank; axis++)
        if (tensor.shape.dims[axis] > 1 && tensor.strides[axis] * tensor.shape.dims[axis] > span)
            span = tensor.strides[axis] * tensor.shape.dims[axis];
    for (int axis = 0; axis < tensor.shape.rank; axis++)
        tensor.strides[axis] = tensor.shape.dims[axis] == 1 ? span : tensor.strides[axis];
    *described = (operand){.role = role, .data = tensor.data};
    return status_of(call, dnnl_memory_desc_init_by_strides(&described->layout, tensor.shape.rank,
                                                            tensor.shape.dims, types[tensor.dtype],
                                                            dense ? NULL : tensor.strides));
}

static rk_status describe_pair(rk_call *call, rk_tensor source, rk_tensor result, operand *pair) {
    RK_TRY(describe(call, DNNL_ARG_SRC, source, &pair[0]));
    return describe(call, DNNL_ARG_DST, result, &pair[1]);
}

/* Leaves the layout to the primitive, whose fastest kernels want blocked ones. */
static dnnl_memory_desc_t in_any_layout(const operand *given) {
    dnnl_memory_desc_t any = {0};
    dnnl_memory_desc_init_by_tag(&any, given->layout.ndims, given->layout.dims, given->layout.data_type,
                                 dnnl_format_tag_any);
    return any;
}

/* Running a primitive. */

static dnnl_status_t execute(const_dnnl_primitive_desc_t plan, int count, const dnnl_exec_arg_t *arguments) {
    dnnl_primitive_t primitive = NULL;
    dnnl_status_t status = dnnl_primitive_create(&primitive, plan);
    if (status == dnnl_success)
        status = dnnl_primitive_execute(primitive, stream, count, arguments);
    if (status == dnnl_success)
        status = dnnl_stream_wait(stream);
    dnnl_primitive_destroy(primitive);
    return status;
}

static dnnl_status_t reorder(dnnl_memory_t from, dnnl_memory_t to) {
    const dnnl_memory_desc_t *source, *result;
    dnnl_memory_get_memory_desc(from, &source);
    dnnl_memory_get_memory_desc(to, &result);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_status_t status = dnnl_reorder_primitive_desc_create(&plan, source, engine, result, engine, NULL);
    if (status == dnnl_success)
        status = execute(plan, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
    dnnl_primitive_desc_destroy(plan);
    return status;
}

/* Runs and destroys `plan`, reordering each operand that it wants in another layout. */
static rk_status run_plan(rk_call *call, dnnl_primitive_desc_t plan, const operand *operands, int count) {
    dnnl_memory_t given[RK_MAX_INPUTS + 1] = {0}, wanted[RK_MAX_INPUTS + 1] = {0};
    dnnl_exec_arg_t arguments[RK_MAX_INPUTS + 1];
    dnnl_status_t status = dnnl_success;
    int last = count - 1;
    for (int i = 0; status == dnnl_success && i < count; i++) {
        const operand *own = &operands[i];
        const dnnl_memory_desc_t *layout =
            dnnl_primitive_desc_query_md(plan, dnnl_query_exec_arg_md, own->role);
        status = dnnl_memory_create(&given[i], &own->layout, engine, own->data);
        if (status == dnnl_success && !dnnl_memory_desc_equal(layout, &own->layout))
            status = dnnl_memory_create(&wanted[i], layout, engine, DNNL_MEMORY_ALLOCATE);
        if (status == dnnl_success && wanted[i] && i != last)
            status = reorder(given[i], wanted[i]);
        arguments[i] = (dnnl_exec_arg_t){own->role, wanted[i] ? wanted[i] : given[i]};
    }
    if (status == dnnl_success)
        status = execute(plan, count, arguments);
    if (status == dnnl_success && wanted[last])
        status = reorder(wanted[last], given[last]);
    for (int i = 0; i < count; i++) {
        dnnl_memory_destroy(given[i]);
        dnnl_memory_destroy(wanted[i]);
    }
    dnnl_primitive_desc_destroy(plan);
    return status_of(call, status);
}

/* Before a primitive is planned, which is when it divides its work. */
static void set_threads(void) {
    if (omp_set_num_threads)
        omp_set_num_threads(rk_current_request()->threads);
}

static rk_status run_operation(rk_call *call, const_dnnl_op_desc_t operation, const operand *operands,
                               int count) {
    for (int i = 0; i < count - 1 && rk_shape_count(&call->outputs->shape) > 0; i++)
        if (dnnl_memory_desc_get_size(&operands[i].layout) == 0)
            return differs(call, "need not write a result when an operand is empty");
    dnnl_primitive_desc_t plan;
    set_threads();
    DNNL_TRY(dnnl_primitive_desc_create(&plan, operation, NULL, engine, NULL));
    return run_plan(call, plan, operands, count);
}

/* The operators. What a comparison makes of NaN is left to each of oneDNN's kernels, and its approximations
 * clamp by comparing. A search for an extreme starts from the greatest finite number. */

static rk_status eltwise(rk_call *call) {
    int by_tanh = 0;
    RK_TRY(rk_attr_word(call, "approximate", "none tanh", &by_tanh));
    /* Its relu is the leaky one, whose slope of 0 times an infinity is NaN. */
    RK_TRY(rk_refuse_nan(call, rk_variant() == dnnl_eltwise_relu));
    operand pair[2];
    RK_TRY(describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_eltwise_desc_t operation;
    DNNL_TRY(dnnl_eltwise_forward_desc_init(&operation, dnnl_forward_inference,
                                            by_tanh ? dnnl_eltwise_gelu_tanh : (dnnl_alg_kind_t)rk_variant(),
                                            &pair[0].layout, 0, 0));
    return run_operation(call, &operation, pair, 2);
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
    RK_TRY(describe(call, DNNL_ARG_SRC_1, with_rank(call->inputs[1], result->shape.rank), &all[0]));
    RK_TRY(describe_pair(call, with_rank(call->inputs[0], result->shape.rank), *result, &all[1]));
    dnnl_binary_desc_t operation;
    dnnl_memory_desc_t any = in_any_layout(&all[2]);
    DNNL_TRY(dnnl_binary_desc_init(&operation, algorithm, &all[1].layout, &all[0].layout, &any));
    return run_operation(call, &operation, all, 3);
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
    RK_TRY(describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_softmax_v2_desc_t operation;
    dnnl_memory_desc_t any = in_any_layout(&pair[1]);
    DNNL_TRY(dnnl_softmax_v2_forward_desc_init(&operation, dnnl_forward_inference,
                                               (dnnl_alg_kind_t)rk_variant(), &pair[0].layout, &any, axis));
    return run_operation(call, &operation, pair, 2);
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
    RK_TRY(describe_pair(call, *data, rk_tensor_dense(data->dtype, kept, call->outputs->data), pair));
    dnnl_reduction_desc_t operation;
    DNNL_TRY(dnnl_reduction_desc_init(&operation, algorithm, &pair[0].layout, &pair[1].layout, 0, 0));
    return run_operation(call, &operation, pair, 2);
}

static rk_status matmul(rk_call *call) {
    rk_tensor a = call->inputs[0], b = call->inputs[1], product = call->outputs[0];
    if (b.shape.rank == 1) {
        b = with_axis(b, 1);
        product = with_axis(product, product.shape.rank);
    }
    if (a.shape.rank == 1)
        product = with_axis(product, product.shape.rank - 1);
    operand all[3];
    RK_TRY(describe(call, DNNL_ARG_WEIGHTS, with_rank(b, product.shape.rank), &all[0]));
    RK_TRY(describe_pair(call, with_rank(a, product.shape.rank), product, &all[1]));
    dnnl_matmul_desc_t operation;
    DNNL_TRY(dnnl_matmul_desc_init(&operation, &all[1].layout, &all[0].layout, NULL, &all[2].layout));
    return run_operation(call, &operation, all, 3);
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
    RK_TRY(describe_pair(call, call->inputs[0], call->outputs[0], pair));
    dnnl_pooling_v2_desc_t operation;
    dnnl_memory_desc_t any = in_any_layout(&pair[1]);
    DNNL_TRY(dnnl_pooling_v2_forward_desc_init(&operation, dnnl_forward_inference,
                                               counts_padding ? dnnl_pooling_avg_include_padding : algorithm,
                                               &pair[0].layout, &any, window.strides, window.kernel.dims,
                                               window.dilations, window.before, window.after));
    return run_operation(call, &operation, pair, 2);
}

/* oneDNN's weights are [groups, results, sources, ...] in both directions, and a lone group has no axis. */
static rk_tensor grouped_weights(const rk_tensor *weights, int64_t groups, bool transposed) {
    rk_tensor split = *weights;
    int first = groups > 1;
    if (groups > 1) {
        split = with_axis(split, 0);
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
        RK_TRY(describe(call, DNNL_ARG_BIAS, *bias, &all[0]));
    RK_TRY(describe(call, DNNL_ARG_WEIGHTS, grouped_weights(&call->inputs[1], groups, transposed), &all[1]));
    RK_TRY(describe_pair(call, call->inputs[0], call->outputs[0], &all[2]));
    dnnl_memory_desc_t any[4];
    for (int i = !bias; i < 4; i++)
        any[i] = in_any_layout(&all[i]);
    dnnl_convolution_desc_t operation;
    DNNL_TRY((transposed ? dnnl_dilated_deconvolution_forward_desc_init
                         : dnnl_dilated_convolution_forward_desc_init)(
        &operation, dnnl_forward_inference, (dnnl_alg_kind_t)rk_variant(), &any[2], &any[1],
        bias ? any : NULL, &any[3], window.strides, window.dilations, window.before, window.after));
    return run_operation(call, &operation, all + !bias, 4 - !bias);
}

static rk_status transpose(rk_call *call) {
    rk_tensor turned = call->inputs[0];
    rk_ints order = {0};
    RK_TRY(rk_attr_ints(call, "perm", &order));
    for (int i = 0, rank = turned.shape.rank; i < rank; i++)
        take_axis(&turned, i, call->inputs, order.count ? (int)(order.items[i] + rank) % rank : rank - 1 - i);
    operand pair[2];
    RK_TRY(describe_pair(call, turned, call->outputs[0], pair));
    dnnl_primitive_desc_t plan;
    set_threads();
    DNNL_TRY(
        dnnl_reorder_primitive_desc_create(&plan, &pair[0].layout, engine, &pair[1].layout, engine, NULL));
    return run_plan(call, plan, pair, 2);
}

static rk_status concat(rk_call *call) {
    int axis, count = (int)call->input_count;
    RK_TRY(read_axis(call, &axis));
    operand all[count + 1];
    dnnl_memory_desc_t layouts[count + 1];
    for (int i = 0; i < count; i++) {
        RK_TRY(describe(call, DNNL_ARG_MULTIPLE_SRC + i, call->inputs[i], &all[i]));
        layouts[i] = all[i].layout;
    }
    RK_TRY(describe(call, DNNL_ARG_DST, call->outputs[0], &all[count]));
    dnnl_primitive_desc_t plan;
    set_threads();
    DNNL_TRY(
        dnnl_concat_primitive_desc_create(&plan, &all[count].layout, count, axis, layouts, NULL, engine));
    return run_plan(call, plan, all, count + 1);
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

/* Nothing here enters a parallel region: OpenMP's threads would not survive the fork that follows. */
static rk_status load(const char *folder, rk_message *message) {
    (void)folder;
    /* With no cache of primitives, a case does not depend on those before it. */
    dnnl_status_t status = dnnl_set_primitive_cache_capacity(0);
    if (status == dnnl_success)
        status = dnnl_engine_create(&engine, dnnl_cpu, 0);
    if (status == dnnl_success)
        status = dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
    if (status != dnnl_success)
        return RK_FAIL(message, RK_INVALID, "oneDNN does not start: %s", dnnl_status2str(status));
    return RK_OK;
}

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
                                .load = load,
                                .version = version},
                    bindings);
}
