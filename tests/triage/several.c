/* The kernels, with several injected faults in one function, and one fault in several. */
#include <rankle/adapter.h>

#include <assert.h>
#include <string.h>

static volatile int *volatile nowhere, *volatile far_away = (volatile int *)0x8000;

/* The first check comes too late, so a minimal case breaks the others too. */
static rk_status grid_sample(rk_call *call) {
    assert(!call->input_count || call->inputs[0].shape.rank > 0);
    return rk_kernel_find("onnx::GridSample")->run(call);
}

static rk_status two_crashes(rk_call *call) {
    const rk_tensor *x = call->input_count ? call->inputs : NULL;
    if (x && x->dtype == RK_FLOAT32 && rk_shape_count(&x->shape) == 0)
        *nowhere = 1;
    if (x && x->dtype == RK_FLOAT32 && x->shape.rank > 3)
        *nowhere = 2;
    return rk_kernel_find("onnx::Neg")->run(call);
}

static rk_status three_wrong_results(rk_call *call) {
    RK_TRY(rk_kernel_find("onnx::Abs")->run(call));
    int64_t count = rk_shape_count(&call->inputs[0].shape);
    if (call->inputs[0].dtype != RK_FLOAT32 || !count)
        return RK_OK;
    float *y = call->outputs[0].data;
    for (int64_t i = 0; i < count; i++)
        y[i] = y[i] > 0 && y[i] < 1e-6F ? 1 : y[i];
    y[count - 1] += count > 8 ? 1.0F : 0.0F;
    y[0] += rk_tensor_is_contiguous(&call->inputs[0]) ? 0.0F : 2.0F;
    return RK_OK;
}

__attribute__((noinline)) static void first_of_narrow(void) {
    *nowhere = 3;
}

__attribute__((noinline)) static void first_of_wide(void) {
    *nowhere = 4;
}

static rk_status one_crash_in_two_copies(rk_call *call) {
    if (call->input_count && rk_shape_count(&call->inputs[0].shape) == 0)
        (call->inputs[0].dtype == RK_FLOAT64 ? first_of_wide : first_of_narrow)();
    return rk_kernel_find("onnx::Exp")->run(call);
}

/* Either of two other changes would make room for the index. */
static rk_status unchecked_index(rk_call *call) {
    const rk_tensor *data = rk_input_at(call, 0), *indices = rk_input_at(call, 1);
    if (data && indices && data->shape.rank && indices->dtype == RK_INT64 &&
        rk_shape_count(&indices->shape) && data->shape.dims[0] &&
        *(const int64_t *)indices->data >= data->shape.dims[0])
        *nowhere = 5;
    return rk_kernel_find("onnx::Gather")->run(call);
}

static rk_status first_input(rk_call *call) {
    call->attr_count = 0;
    call->input_count = 1;
    return rk_kernel_find("onnx::Abs")->run(call);
}

/* It has a weight for each column. */
static rk_status weigh(rk_call *call) {
    const rk_tensor *x = rk_input_at(call, 0);
    const rk_attr *weights = rk_attr_find(call->attrs, call->attr_count, "weights");
    if (!x || x->shape.rank != 2 || !weights)
        return RK_FAIL(&call->message, RK_INVALID, "it takes a matrix and weights");
    if ((int64_t)weights->count < x->shape.dims[1])
        *nowhere = 6;
    return first_input(call);
}

static int64_t count_at(const rk_call *call, size_t index) {
    const rk_tensor *tensor = rk_input_at(call, index);
    return tensor ? rk_shape_count(&tensor->shape) : -1;
}

/* The attribute chooses one of several faults, each with a line of its own. */
static rk_status unchecked(rk_call *call) {
    const rk_tensor *x = rk_input_at(call, 0);
    const rk_attr *fault = rk_attr_find(call->attrs, call->attr_count, "fault"),
                  *given = rk_attr_find(call->attrs, call->attr_count, "rows");
    if (!x || x->shape.rank != 2 || !rk_input_at(call, 1) || !fault || fault->kind != RK_ATTR_STRING ||
        !given || given->kind != RK_ATTR_INT || !given->count || *given->ints < 1)
        return RK_FAIL(&call->message, RK_INVALID, "it takes a matrix, a table, a fault and rows");
    int64_t rows = *given->ints, columns = x->shape.dims[1];
    const char *name = fault->count ? *fault->strings : "";
    if (strcmp(name, "product") == 0 && rows < 100 && count_at(call, 1) < rows * columns && columns > 1 &&
        rows > 1)
        *far_away = 1;
    if (strcmp(name, "tail") == 0 && columns % 8)
        *far_away = 2;
    if (strcmp(name, "groups") == 0 && rows < 10 && columns % rows)
        *far_away = 3;
    if (strcmp(name, "narrowed") == 0 && (int32_t)rows == 0)
        *nowhere = 7;
    if (strcmp(name, "biased") == 0 && rows == 3 && count_at(call, 2) < 0)
        *nowhere = 8;
    if (strcmp(name, "table") == 0 && count_at(call, 1) == 0)
        *nowhere = 9;
    if (strcmp(name, "checked") == 0) {
        const rk_tensor *table = rk_input_at(call, 1);
        assert(table->dtype == RK_BOOL);
    }
    return first_input(call);
}

static const rk_input_schema tabled[] = {
    {.name = "X", .dtypes = RK_FLOATS, .type_group = 1},
    {.name = "table", .dtypes = RK_FLOATS, .type_group = 1},
    {.name = "bias", .flags = RK_OPTIONAL, .dtypes = RK_FLOATS, .type_group = 1}};
static const rk_attr_schema chosen[] = {{.name = "fault", .type = RK_TYPE_STRING},
                                        {.name = "rows", .type = RK_TYPE_INT}};
static const rk_input_schema gathered[] = {{.name = "data", .dtypes = RK_FLOATS},
                                           {.name = "indices", .dtypes = RK_ONLY(RK_INT64)}};
static const rk_attr_schema weighed[] = {{.name = "weights", .flags = RK_LIST, .type = RK_TYPE_FLOAT}};
static const rk_input_schema sampled[] = {{.name = "X", .dtypes = RK_FLOATS, .type_group = 1},
                                          {.name = "grid", .dtypes = RK_FLOATS, .type_group = 1}};
static const rk_schema listed[] = {{.op = "onnx::GridSample",
                                    .opset = 16,
                                    .inputs = sampled,
                                    .input_count = 2,
                                    .least_outputs = 1,
                                    .most_outputs = 1},
                                   {.op = "onnx::Neg"},
                                   {.op = "onnx::Abs"},
                                   {.op = "onnx::Exp"},
                                   {.op = "onnx::Gather",
                                    .opset = 13,
                                    .inputs = gathered,
                                    .input_count = 2,
                                    .least_outputs = 1,
                                    .most_outputs = 1},
                                   {.op = "several::weigh",
                                    .inputs = sampled,
                                    .input_count = 1,
                                    .attrs = weighed,
                                    .attr_count = 1,
                                    .least_outputs = 1,
                                    .most_outputs = 1},
                                   {.op = "several::unchecked",
                                    .inputs = tabled,
                                    .input_count = 3,
                                    .attrs = chosen,
                                    .attr_count = 2,
                                    .least_outputs = 1,
                                    .most_outputs = 1}};
static rk_status (*const kernels[])(rk_call *) = {
    grid_sample, two_crashes, three_wrong_results, one_crash_in_two_copies, unchecked_index,
    weigh,       unchecked};

static const rk_schema *schemas(size_t *count) {
    *count = sizeof listed / sizeof *listed;
    return listed;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    for (size_t i = 0; i < sizeof listed / sizeof *listed; i++)
        if (strcmp(request->op, listed[i].op) == 0)
            return rk_answer(request, reply, kernels[i]);
    return RK_FAIL(&reply->message, RK_UNSUPPORTED, "there is no %s", request->op);
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "several",
                                     .abilities = RK_TAKES_STRIDES,
                                     .alignment = 16,
                                     .schemas = schemas,
                                     .run = run};
    return &plugin;
}
