/* A plug-in with a `run` of its own, as it was written for the first plug-in ABI. Its source must keep
 * compiling. */
#include <rankle/plugin.h>

#ifndef ABI
#define ABI RK_PLUGIN_ABI
#endif

static const rk_schema *schemas(size_t *count) {
    static const rk_schema all[] = {{.op = "own::Count"}};
    *count = 1;
    return all;
}

/* The number of threads, plus the first element of the input. */
static rk_status run(const rk_request *request, rk_reply *reply) {
    if (request->static_shapes || request->unoptimized || request->input_count != 1 ||
        !request->inputs->count)
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "it takes one plain input");
    rk_tensor input = rk_dlpack_to(&request->inputs->items->tensor);
    int64_t sum = request->threads + rk_load(input.dtype, input.data, 0).sint;
    rk_tensor result = rk_tensor_dense(RK_INT64, RK_SCALAR_SHAPE, &sum);
    DLTensor output = rk_dlpack_from(&result);
    reply->output(reply, &output);
    return RK_OK;
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = ABI,
                                     .name = "own",
                                     .abilities = RK_TAKES_THREADS | RK_HAS_MODELS,
                                     .alignment = 16,
                                     .schemas = schemas,
                                     .run = run};
    return &plugin;
}
