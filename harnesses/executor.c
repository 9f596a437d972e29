#include "harnesses/executor.h"

#include "kernels/core/walk.h"

#include <rankle/source.h>

#include <malloc.h>
#include <stdlib.h>

typedef struct collector {
    rk_reply reply; /* first, so that a callback finds the rest */
    const rk_executor *executor;
    rk_arena *arena;
    rk_arrays outputs;
    size_t capacity, bytes_left;
    bool over_budget;
} collector;

static void take_output(rk_reply *reply, const DLTensor *tensor) {
    collector *into = (collector *)reply;
    rk_tensor view = rk_dlpack_to(tensor ? tensor : &(DLTensor){0});
    size_t size = rk_dtype_size(view.dtype), count = size ? (size_t)rk_shape_count(&view.shape) : 0;
    into->over_budget |= into->outputs.count == RK_MAX_OUTPUTS || (size && count > into->bytes_left / size);
    if (into->over_budget)
        return;
    into->bytes_left -= count * size;
    if (into->executor->drops_outputs)
        return;
    if (into->outputs.count == into->capacity) {
        rk_array *grown = RK_NEW(into->arena, rk_array, into->capacity = 4 * into->capacity + 1);
        for (size_t i = 0; i < into->outputs.count; i++)
            grown[i] = into->outputs.items[i];
        into->outputs.items = grown;
    }
    rk_array *output = &into->outputs.items[into->outputs.count++];
    *output = rk_array_of_tensor(into->arena, &view);
    /* To a library any byte but 0 is true; a Case holds only 1. */
    for (size_t i = 0; view.dtype == RK_BOOL && i < count; i++)
        ((uint8_t *)output->values)[i] = ((uint8_t *)output->values)[i] != 0;
}

static void note_loading(rk_reply *reply, size_t model_bytes) {
    const rk_probes *probes = ((collector *)reply)->executor->probes;
    if (probes)
        probes->loading(model_bytes);
}

static void copy_values(const rk_tensor *to, const rk_array *array, size_t bytes) {
    size_t size = rk_dtype_size(array->dtype);
    if (array->has_strides) {
        rk_tensor values = rk_array_view(array);
        rk_tensor_copy(to, &values);
    } else if (bytes) {
        rk_bytes_repeat(to->data, bytes, array->values, array->is_fill ? size : bytes);
    }
}

/* Each operand gets a block of its own, of just its size, so that a checker sees any access beyond it. */
static bool place(rk_arena *arena, const rk_array *array, size_t alignment, rk_operand *operand) {
    if (array->dtype == RK_NO_DTYPE)
        return true;
    size_t size = rk_dtype_size(array->dtype), skipped = (size_t)array->offset * size;
    operand->bytes = (size_t)rk_array_span(array) * size;
    operand->constant = array->constant;
    char *block = memalign(alignment > size ? alignment : size, operand->bytes);
    if (!block)
        return false;
    rk_tensor *view = rk_arena_take_dirty(arena, sizeof *view);
    *view = rk_tensor_dense(array->dtype, array->shape, block + skipped);
    if (array->has_strides)
        memcpy(view->strides, array->strides, sizeof view->strides);
    /* What lies between the elements is the case's too, and a reproducer has zeros there. */
    if (array->has_strides || skipped)
        memset(block, 0, operand->bytes);
    copy_values(view, array, operand->bytes - skipped);
    operand->tensor = rk_dlpack_from(view);
    operand->tensor.data = block;
    operand->tensor.byte_offset = skipped;
    return true;
}

static rk_status open_request(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                              rk_request *request, rk_message *message) {
    rk_argument *arguments = RK_NEW(arena, rk_argument, native->input_count);
    *request = (rk_request){.op = native->op,
                            .opset = native->opset,
                            .inputs = arguments,
                            .input_count = native->input_count,
                            .attrs = native->attrs,
                            .attr_count = native->attr_count,
                            .outputs = native->outputs,
                            .budget = executor->budget,
                            .threads = native->options.threads ? native->options.threads : 1,
                            .static_shapes = native->options.static_shapes,
                            .unoptimized = native->options.unoptimized};
    for (size_t i = 0; i < native->input_count; i++) {
        const rk_input *input = &native->inputs[i];
        rk_operand *operands = RK_NEW(arena, rk_operand, input->count);
        arguments[i] = (rk_argument){.is_list = input->is_list, .count = input->count, .items = operands};
        for (size_t k = 0; k < input->count; k++)
            if (!place(arena, &input->items[k], executor->catalog.plugin->alignment, &operands[k]))
                return RK_FAIL(message, RK_OVER_BUDGET, "the inputs do not fit in the memory cap");
    }
    return RK_OK;
}

static void close_request(const rk_request *request) {
    for (size_t i = 0; i < request->input_count; i++)
        for (size_t k = 0; k < request->inputs[i].count; k++)
            free(request->inputs[i].items[k].tensor.data);
}

void rk_execute(const rk_executor *executor, rk_arena *arena, const rk_case *item, rk_outcome *outcome) {
    outcome->outputs = (rk_arrays){0};
    outcome->message.text[0] = '\0';
    outcome->status = rk_catalog_lower(&executor->catalog, arena, item, &outcome->lowered, &outcome->message);
    if (outcome->status != RK_OK)
        return;
    collector into = {.reply = {.output = take_output, .loading = note_loading},
                      .executor = executor,
                      .arena = arena,
                      .bytes_left = executor->budget};
    rk_request request;
    if (executor->probes)
        executor->probes->begin(&executor->settings);
    rk_status status = open_request(executor, arena, &outcome->lowered.native, &request, &into.reply.message);
    if (status == RK_OK)
        status = executor->catalog.plugin->run(&request, &into.reply);
    close_request(&request);
    size_t refused = executor->probes ? executor->probes->end().refused : 0;

    if (refused)
        status = RK_FAIL(&into.reply.message, RK_OVER_BUDGET,
                         "the memory cap refused an allocation of %zu bytes", refused);
    else if (status == RK_OK && into.over_budget)
        status = RK_FAIL(&into.reply.message, RK_OVER_BUDGET, "the results exceed %zu bytes or %d tensors",
                         executor->budget, RK_MAX_OUTPUTS);
    outcome->status = status == RK_NO_MEMORY ? RK_OVER_BUDGET : status;
    if (status == RK_OK)
        outcome->outputs = into.outputs;
    else
        outcome->message = into.reply.message;
}

rk_status rk_execute_reproduce(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                               const rk_expectation *expectation, rk_files *files, rk_message *message) {
    const rk_plugin *plugin = executor->catalog.plugin;
    rk_request request;
    rk_status status = open_request(executor, arena, native, &request, message);
    if (status == RK_OK)
        status = (plugin->reproduce ? plugin->reproduce : rk_reproduce_through_plugin)(&request, expectation,
                                                                                       files, message);
    close_request(&request);
    return status;
}
