/* A plug-in that doubles a float32 vector as "own::Twice", which nothing describes, and negates it as
 * "onnx::Neg". Built with INJECTED, it adds 1 to the last element; with INJECTED_ON_THREADS, only when it is
 * given one thread, so that the plain call is the wrong one. */
#include <rankle/plugin.h>

#include <string.h>

enum { LONGEST = 8 };

static const rk_schema *schemas(size_t *count) {
    static const rk_input_schema x = {.name = "x", .dtypes = RK_ONLY(RK_FLOAT32)};
    static const rk_schema all[] = {
        {.op = "onnx::Neg"},
        {.op = "own::Twice", .inputs = &x, .input_count = 1, .least_outputs = 1, .most_outputs = 1}};
    *count = sizeof all / sizeof *all;
    return all;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    bool has_one = request->input_count == 1 && request->inputs->count == 1;
    rk_tensor x = has_one ? rk_dlpack_to(&request->inputs->items->tensor) : (rk_tensor){0};
    if (x.dtype != RK_FLOAT32 || x.shape.rank != 1 || x.shape.dims[0] < 1 || x.shape.dims[0] > LONGEST)
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "it takes a short float32 vector");
    float y[LONGEST];
    for (int64_t i = 0; i < x.shape.dims[0]; i++)
        y[i] = ((const float *)x.data)[i] * (strcmp(request->op, "own::Twice") == 0 ? 2.0F : -1.0F);
#if defined(INJECTED)
    y[x.shape.dims[0] - 1] += 1;
#elif defined(INJECTED_ON_THREADS)
    y[x.shape.dims[0] - 1] += request->threads == 1 ? 1.0F : 0.0F;
#endif
    rk_tensor result = rk_tensor_dense(RK_FLOAT32, x.shape, y);
    DLTensor output = rk_dlpack_from(&result);
    reply->output(reply, &output);
    return RK_OK;
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "doubling",
                                     .abilities = RK_TAKES_THREADS,
                                     .schemas = schemas,
                                     .run = run};
    return &plugin;
}
