/* A plug-in made from a table of bindings. Calls come one at a time, so the one in hand is kept here. */
#include "kernels/core/walk.h"

#include <rankle/adapter.h>

#include <malloc.h>
#include <math.h>

enum {
#define RK_KERNEL(name, op, since) PLACE_OF_##name,
#include <rankle/kernel_list.def>
#undef RK_KERNEL
    DESCRIBED_COUNT
};

/* The reference runs on the library's clock, and must not look like its hang. */
#define MOST_CHECKING_STEPS ((size_t)8 << 20)

/* Defined by rankle_add_target. */
extern const char *const rk_linked_libraries[] __attribute__((weak));

static struct {
    rk_plugin plugin;
    rk_status (*load)(const char *folder, rk_message *message);
    const rk_binding *bindings;
    rk_schema schemas[DESCRIBED_COUNT]; /* in the order of `bindings` */
    size_t count;
} adapter;

static struct {
    const rk_request *request;
    const rk_binding *binding;
    const rk_kernel *reference;
} current;

int rk_variant(void) {
    return current.binding->variant;
}

const rk_request *rk_current_request(void) {
    return current.request;
}

rk_status rk_refuse_nan(rk_call *call, bool infinities) {
    for (const rk_tensor *input = call->inputs; input < call->inputs + call->input_count; input++) {
        if (!rk_dtype_in(input->dtype, RK_FLOATS))
            continue;
        RK_WALK (walk, &input->shape, input) {
            double value = rk_get_real(input, walk.at[0]);
            if (isnan(value) || (infinities && isinf(value)))
                return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s defines no result for %f",
                               adapter.plugin.name, value);
        }
    }
    return RK_OK;
}

static const rk_binding *binding_of(const char *op) {
    for (size_t i = 0; i < adapter.count; i++)
        if (strcmp(adapter.schemas[i].op, op) == 0)
            return &adapter.bindings[i];
    return NULL;
}

static rk_status load(const char *folder, rk_message *message) {
    adapter.count = 0;
    for (const rk_binding *binding = adapter.bindings; binding->op; binding++) {
        const rk_kernel *reference = rk_kernel_find(binding->op);
        const char *fault = !reference                  ? "is no described operator; `rankle ops` lists them"
                            : binding_of(reference->op) ? "is bound already"
                            : !binding->run             ? "has no function"
                                                        : NULL;
        if (fault)
            return RK_FAIL(message, RK_INVALID, "%s binds '%s', which %s", adapter.plugin.name, binding->op,
                           fault);
        adapter.schemas[adapter.count++].op = reference->op;
    }
    if (adapter.count == 0)
        return RK_FAIL(message, RK_INVALID, "%s binds no operator", adapter.plugin.name);
    return adapter.load ? adapter.load(folder, message) : RK_OK;
}

static const rk_schema *schemas(size_t *count) {
    *count = adapter.count;
    return adapter.schemas;
}

static double accuracy(const char *op) {
    const rk_binding *binding = binding_of(op);
    return binding ? binding->accuracy : 0;
}

/* The reference's outputs are still held while the new ones are allocated: in memory of theirs, an element
 * that the library forgets would look right. */
static rk_status check_and_allocate(rk_call *call) {
    rk_call trial = {.inputs = call->inputs,
                     .input_count = call->input_count,
                     .attrs = call->attrs,
                     .attr_count = call->attr_count,
                     .wanted_outputs = call->wanted_outputs,
                     .budget = MOST_CHECKING_STEPS};
    rk_status status = current.reference->run(&trial);
    if (status != RK_OK)
        call->message = trial.message;
    for (size_t i = 0; status == RK_OK && i < trial.output_count; i++)
        status = rk_output(call, trial.outputs[i].dtype, trial.outputs[i].shape, &(rk_tensor){0});
    rk_call_release(&trial);
    return status;
}

static rk_status call_binding(rk_call *call) {
    const rk_tensor *first = rk_input_at(call, 0);
    if (first && current.binding->dtypes && !rk_dtype_in(first->dtype, current.binding->dtypes))
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s has no %s for %s", adapter.plugin.name,
                       current.reference->name, rk_dtype_name(first->dtype));
    if (!current.binding->unchecked)
        RK_TRY(check_and_allocate(call));
    return current.binding->run(call);
}

static void *allocate_aligned(size_t bytes) {
    return memalign(adapter.plugin.alignment, bytes);
}

static rk_status invoke(rk_call *call) {
    call->allocate = allocate_aligned;
    return rk_invoke(call, call_binding);
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    current.request = request;
    current.binding = binding_of(request->op);
    current.reference = rk_kernel_find(request->op);
    if (!current.binding || (request->opset && request->opset < current.reference->since))
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s has no %s at this opset", adapter.plugin.name,
                       request->op);
    return rk_answer(request, reply, invoke);
}

const rk_plugin *rk_adapt(rk_plugin plugin, const rk_binding *bindings) {
    adapter.bindings = bindings;
    adapter.load = plugin.load;
    plugin.abi = RK_PLUGIN_ABI;
    plugin.alignment = plugin.alignment ? plugin.alignment : _Alignof(max_align_t);
    plugin.libraries = plugin.libraries ? plugin.libraries : rk_linked_libraries;
    plugin.load = load;
    plugin.schemas = schemas;
    plugin.run = run;
    plugin.accuracy = accuracy;
    adapter.plugin = plugin;
    return &adapter.plugin;
}
