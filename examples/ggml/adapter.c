#include <ggml-cpu.h>
#include <rankle/adapter.h>

static struct ggml_context *context;

/* ggml lists axes from the last to the first. The memory stays Rankle's, so that an overrun shows. */
static struct ggml_tensor *view(const rk_tensor *tensor) {
    int64_t axes[GGML_MAX_DIMS];
    for (int i = 0; i < tensor->shape.rank; i++)
        axes[i] = tensor->shape.dims[tensor->shape.rank - 1 - i];
    enum ggml_type type = tensor->dtype == RK_FLOAT32   ? GGML_TYPE_F32
                          : tensor->dtype == RK_FLOAT16 ? GGML_TYPE_F16
                                                        : GGML_TYPE_I32;
    struct ggml_tensor *result = ggml_new_tensor(context, type, tensor->shape.rank, axes);
    result->data = tensor->data;
    return result;
}

static rk_status compute(rk_call *call, struct ggml_tensor *result) {
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 8, false);
    ggml_build_forward_expand(graph, result);
    result->data = call->outputs->data;
    struct ggml_cplan plan = ggml_graph_plan(graph, 1, NULL);
    rk_tensor work;
    RK_TRY(rk_scratch(call, RK_UINT8, RK_SHAPE((int64_t)plan.work_size), &work));
    plan.work_data = work.data;
    return ggml_graph_compute(graph, &plan) == GGML_STATUS_SUCCESS ? RK_OK : RK_INVALID;
}

static rk_status rms_norm(rk_call *call) {
    ggml_reset(context);
    return compute(call, ggml_rms_norm(context, view(call->inputs), (float)rk_named_real("eps")));
}

static rk_status rope(rk_call *call) {
    ggml_reset(context);
    return compute(call, ggml_rope(context, view(&call->inputs[0]), view(&call->inputs[1]),
                                   (int)rk_named_int("n_dims"), (int)rk_named_int("mode")));
}

static rk_status load(const char *folder, rk_message *message) {
    (void)folder;
    ggml_set_abort_callback(rk_reject);
    ggml_cpu_init();
    context = ggml_init((struct ggml_init_params){.mem_size = 1 << 16, .no_alloc = true});
    return context ? RK_OK : RK_FAIL(message, RK_NO_MEMORY, "ggml_init failed");
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_binding bindings[] = {
        {"rms_norm(float32 x[batch, rows, n], float eps) -> [batch, rows, n]", rms_norm,
         .asserts_reject = true},
        {"rope(float32|float16 x[tokens, heads, 2 * n], int32 positions[tokens] in [0, 4096),"
         " int n_dims in [1, 2 * n], int mode in {0, 2}) -> [tokens, heads, 2 * n]",
         rope, .asserts_reject = true},
        {0},
    };
    return rk_adapt((rk_plugin){.name = "ggml", .load = load}, bindings);
}
