/* A plug-in made from a table of bindings. Calls come one at a time, so the one in hand is kept here. */
#include "kernels/core/walk.h"
#include "targets/support/rejection.h"

#include <rankle/adapter.h>
#include <rankle/prototype.h>

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

/* The reference runs on the library's clock, and must not look like its hang. */
#define MOST_CHECKING_STEPS ((size_t)8 << 20)

static struct {
    rk_plugin plugin;
    rk_status (*load)(const char *folder, rk_message *message);
    const rk_binding *bindings;
    rk_schema *schemas; /* in the order of `bindings` */
    size_t count;
} adapter;

static struct {
    const rk_binding *binding;
    const rk_kernel *reference;    /* of a described operator */
    const rk_prototype *prototype; /* of any other */
    rk_sizes sizes;
} current;

int rk_variant(void) {
    return current.binding->variant;
}

static _Noreturn void leave_for_lack_of(const char *type, const char *name) {
    rk_message message;
    rk_message_set(&message, "the adapter asks for the %s \"%s\", which is not in \"%s\"", type, name,
                   current.binding->op);
    rk_leave_call(RK_UNSUPPORTED, message.text);
}

static const rk_attr *scalar_named(const char *name) {
    const rk_request *request = rk_current_request();
    const rk_attr *scalar = rk_attr_find(request->attrs, request->attr_count, name);
    return scalar && scalar->count == 1 ? scalar : NULL;
}

int64_t rk_named_int(const char *name) {
    const rk_attr *scalar = scalar_named(name);
    if (scalar && (scalar->kind == RK_ATTR_INT || scalar->kind == RK_ATTR_BOOL))
        return scalar->ints[0];
    int size =
        current.prototype && !current.binding->unchecked ? rk_prototype_size(current.prototype, name) : -1;
    if (size < 0)
        leave_for_lack_of("int", name);
    return current.sizes.values[size];
}

double rk_named_real(const char *name) {
    const rk_attr *scalar = scalar_named(name);
    if (!scalar || (scalar->kind != RK_ATTR_FLOAT && scalar->kind != RK_ATTR_INT))
        leave_for_lack_of("float", name);
    return scalar->kind == RK_ATTR_FLOAT ? scalar->floats[0] : (double)scalar->ints[0];
}

const char *rk_named_string(const char *name) {
    const rk_attr *scalar = scalar_named(name);
    if (!scalar || scalar->kind != RK_ATTR_STRING)
        leave_for_lack_of("string", name);
    return scalar->strings[0];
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

static rk_status declare(const rk_binding *binding, rk_schema *schema, rk_message *message) {
    if (!strchr(binding->op, '(')) {
        const rk_kernel *reference = rk_kernel_find(binding->op);
        schema->op = reference ? reference->op : NULL;
        return reference ? RK_OK
                         : RK_FAIL(message, RK_INVALID,
                                   "is no described operator; `rankle ops` lists them, and any other needs a "
                                   "prototype such as \"%s(float32 x[n]) -> [n]\"",
                                   binding->op);
    }
    rk_message fault;
    rk_prototype *prototype = malloc(sizeof *prototype);
    if (!prototype)
        return RK_FAIL(message, RK_NO_MEMORY, "does not fit in memory");
    schema->prototype = prototype;
    if (rk_prototype_parse(adapter.plugin.name, binding->op, prototype, &fault) != RK_OK)
        return RK_FAIL(message, RK_INVALID, "is no prototype: %s", fault.text);
    *schema = prototype->schema;
    return RK_OK;
}

static rk_status add_binding(const rk_binding *binding, rk_message *message) {
    rk_schema *schema = &adapter.schemas[adapter.count];
    RK_TRY(declare(binding, schema, message));
    if (binding_of(schema->op) || !binding->run)
        return RK_FAIL(message, RK_INVALID, "%s", binding->run ? "is bound already" : "has no function");
    adapter.count++;
    return RK_OK;
}

/* A reproducer loads the plug-in before each of its calls. */
static rk_status load(const char *folder, rk_message *message) {
    size_t count = 0;
    while (adapter.bindings[count].op)
        count++;
    if (count == 0)
        return RK_FAIL(message, RK_INVALID, "%s binds no operator", adapter.plugin.name);
    if (!adapter.schemas && !(adapter.schemas = calloc(count, sizeof *adapter.schemas)))
        return RK_FAIL(message, RK_NO_MEMORY, "no memory for the operators of %s", adapter.plugin.name);
    for (rk_message fault; adapter.count < count;) {
        const rk_binding *binding = &adapter.bindings[adapter.count];
        if (add_binding(binding, &fault) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "%s binds '%.200s', which %s", adapter.plugin.name,
                           binding->op, fault.text);
    }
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
                       current.reference ? current.reference->name : current.prototype->schema.op,
                       rk_dtype_name(first->dtype));
    if (!current.binding->unchecked && current.prototype) {
        RK_TRY(rk_prototype_check(current.prototype, call, &current.sizes));
        RK_TRY(rk_prototype_allocate(current.prototype, call, &current.sizes));
    } else if (!current.binding->unchecked) {
        RK_TRY(check_and_allocate(call));
    }
    return rk_call_leavable(call, current.binding->run, current.binding->asserts_reject);
}

static void *allocate_aligned(size_t bytes) {
    return memalign(adapter.plugin.alignment, bytes);
}

static rk_status invoke(rk_call *call) {
    call->allocate = allocate_aligned;
    return rk_invoke(call, call_binding);
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    current.binding = binding_of(request->op);
    current.prototype =
        current.binding ? adapter.schemas[current.binding - adapter.bindings].prototype : NULL;
    current.reference = current.prototype ? NULL : rk_kernel_find(request->op);
    if (!current.binding ||
        (request->opset && current.reference && request->opset < current.reference->since))
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s has no %s at this opset", adapter.plugin.name,
                       request->op);
    return rk_answer(request, reply, invoke);
}

const rk_plugin *rk_adapt(rk_plugin plugin, const rk_binding *bindings) {
    adapter.bindings = bindings;
    adapter.load = plugin.load;
    plugin.abi = RK_PLUGIN_ABI;
    plugin.alignment = plugin.alignment ? plugin.alignment : _Alignof(max_align_t);
    plugin.load = load;
    plugin.schemas = schemas;
    plugin.run = run;
    plugin.accuracy = accuracy;
    adapter.plugin = plugin;
    return &adapter.plugin;
}
