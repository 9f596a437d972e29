/* A plug-in with "own::Cosh" and "onnx::ReduceSum", for float32. Built with INJECTED, the one overflows a
 * little too soon and the other adds in float32. Built with SLOW, a sum of millions never ends. */
#include <rankle/functions.h>
#include <rankle/plugin.h>

#include <math.h>
#include <string.h>

enum { LONGEST = 64, MILLION = 1000000 };

#ifdef INJECTED
typedef float accumulator;
#define COSH(x) ((expf(x) + expf(-(x))) / 2)
#else
typedef double accumulator;
#define COSH(x) coshf(x)
#endif

static const rk_schema *schemas(size_t *count) {
    static const rk_input_schema x = {.name = "x", .dtypes = RK_ONLY(RK_FLOAT32)};
    static const rk_schema all[] = {
        {.op = "onnx::ReduceSum"},
        {.op = "own::Cosh", .inputs = &x, .input_count = 1, .least_outputs = 1, .most_outputs = 1}};
    *count = sizeof all / sizeof *all;
    return all;
}

static float sum(const float *x, int64_t count) {
#ifdef SLOW
    for (volatile int64_t forever = count; forever > MILLION;)
        continue;
#endif
    accumulator total = 0;
    for (int64_t i = 0; i < count; i++)
        total += x[i];
    return (float)total;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    bool has_one = request->input_count == 1 && request->inputs->count == 1 && !request->attr_count;
    bool sums = strcmp(request->op, "onnx::ReduceSum") == 0;
    rk_tensor x = has_one ? rk_dlpack_to(&request->inputs->items->tensor) : (rk_tensor){0};
    int64_t count = rk_shape_count(&x.shape);
    if (x.dtype != RK_FLOAT32 || count < 1 || (!sums && count > LONGEST))
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "it takes one float32 tensor");
    float y[LONGEST];
    for (int64_t i = 0; i < (sums ? 1 : count); i++)
        y[i] = sums ? sum(x.data, count) : COSH(((const float *)x.data)[i]);
    for (int axis = 0; sums && axis < x.shape.rank; axis++)
        x.shape.dims[axis] = 1;
    rk_tensor result = rk_tensor_dense(RK_FLOAT32, x.shape, y);
    DLTensor output = rk_dlpack_from(&result);
    reply->output(reply, &output);
    return RK_OK;
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_function_operator functions[] = {{"Cosh", .function = "cosh"}, {0}};
    static const rk_plugin plugin = {
        .abi = RK_PLUGIN_ABI, .name = "numerical", .schemas = schemas, .run = run, .functions = functions};
    return &plugin;
}
