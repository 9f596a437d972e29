/* The kernels, with injected faults of the sorts that make triage hard. */
#include <rankle/adapter.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static int64_t count_of(const rk_call *call) {
    return call->input_count ? rk_shape_count(&call->inputs[0].shape) : 0;
}

/* The first fault takes most cases, and the second only some of the rest. */
static void one_behind_another(const rk_call *call) {
    if (call->input_count) {
        assert(call->inputs[0].shape.rank == 3);
        assert(call->inputs[0].shape.dims[1] != 5);
    }
}

static void one_beside_another(const rk_call *call) {
    assert(count_of(call) != 1);
    assert(count_of(call) < 3);
}

static void flaky(const rk_call *call) {
    (void)call;
    uint8_t luck = 0;
    assert(getrandom(&luck, 1, 0) == 1 && luck < 128);
}

static void unchecked_allocation(const rk_call *call) {
    size_t bytes = (size_t)count_of(call) << 28;
    if (!bytes)
        return;
    volatile char *block = malloc(bytes);
    *block = 1;
    free((void *)block);
}

/* The size is negative for one element. */
static void checked_allocation(const rk_call *call) {
    void *volatile block = malloc((size_t)(count_of(call) - 2) << 30);
    assert(block);
    free(block);
}

static void endless(const rk_call *call) {
    for (volatile int64_t left = count_of(call); left > 1;)
        continue;
}

static const rk_schema listed[] = {{.op = "onnx::Relu"}, {.op = "onnx::Exp"},  {.op = "onnx::Neg"},
                                   {.op = "onnx::Abs"},  {.op = "onnx::Sqrt"}, {.op = "onnx::Log"}};
static void (*const faults[])(const rk_call *) = {one_behind_another,   one_beside_another, flaky,
                                                  unchecked_allocation, checked_allocation, endless};

static const rk_schema *schemas(size_t *count) {
    *count = sizeof listed / sizeof *listed;
    return listed;
}

static const char *version(void) {
    return "1.2.3";
}

static size_t chosen;

static rk_status faulty_kernel(rk_call *call) {
    faults[chosen](call);
    return rk_kernel_find(listed[chosen].op)->run(call);
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    for (chosen = 0; chosen < sizeof listed / sizeof *listed; chosen++)
        if (strcmp(request->op, listed[chosen].op) == 0)
            return rk_answer(request, reply, faulty_kernel);
    return RK_FAIL(&reply->message, RK_UNSUPPORTED, "there is no %s", request->op);
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "injected",
                                     .alignment = 16,
                                     .version = version,
                                     .schemas = schemas,
                                     .run = run};
    return &plugin;
}
