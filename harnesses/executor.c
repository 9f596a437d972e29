#include "harnesses/executor.h"

#include "case/graph.h"
#include "case/meaning.h"
#include "harnesses/derivative.h"
#include "harnesses/reference.h"
#include "kernels/core/walk.h"

#include <rankle/source.h>

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

typedef struct collector {
    rk_reply reply; /* first, so that a callback finds the rest */
    const rk_executor *executor;
    rk_arena *arena;
    rk_arrays outputs;
    size_t capacity, bytes_left;
    bool over_budget;
    rk_pass_set *fired;
    rk_quantum *quanta;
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

static void note_fired(rk_reply *reply, size_t pass) {
    if (pass < RK_MOST_PASSES)
        ((collector *)reply)->fired->words[pass / 64] |= (uint64_t)1 << pass % 64;
}

static void note_quantum(rk_reply *reply, rk_quantum quantum) {
    collector *into = (collector *)reply;
    if (!into->outputs.count || into->over_budget)
        return;
    if (!into->quanta)
        into->quanta = RK_NEW(into->arena, rk_quantum, RK_MAX_OUTPUTS);
    into->quanta[into->outputs.count - 1] = quantum;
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
static bool place(rk_arena *arena, const rk_array *array, const rk_plugin *plugin, rk_operand *operand) {
    if (array->dtype == RK_NO_DTYPE)
        return true;
    size_t size = rk_dtype_size(array->dtype), skipped = (size_t)array->offset * size;
    operand->bytes = (size_t)rk_array_span(array) * size;
    operand->constant = array->constant;
    bool is_tight = plugin->abilities & RK_TAKES_TIGHT_LISTS && rk_dtype_in(array->dtype, RK_INDICES) &&
                    operand->bytes && operand->bytes <= RK_MAX_RANK * size;
    size_t alignment = is_tight ? size : plugin->alignment;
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

static bool has_broken_sparse(const rk_case *item) {
    for (rk_input *input = item->inputs; input < item->inputs + item->input_count; input++)
        if (rk_value_kind_in(input->kind, RK_SPARSE_VALUES) &&
            rk_case_check_invariants(&(rk_case){.inputs = input, .input_count = 1}, &(size_t){0}, NULL) !=
                RK_OK)
            return true;
    return false;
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
                            .unoptimized = native->options.unoptimized,
                            .audit = executor->audit,
                            .graph = native->graph,
                            .open_axes = native->options.open_axes,
                            .disabled_passes = native->options.disabled_passes,
                            .trace = executor->trace};
    request->has_broken_sparse = has_broken_sparse(native);
    if (executor->catalog.plugin->abilities & RK_OMITS_OUTPUTS && rk_case_omits_any(native))
        request->omitted_outputs = native->omitted_outputs;
    for (size_t i = 0; i < native->input_count; i++) {
        const rk_input *input = &native->inputs[i];
        rk_input parts;
        if (input->outline)
            parts = rk_input_in_parts(arena, input), input = &parts;
        rk_operand *operands = RK_NEW(arena, rk_operand, input->count);
        arguments[i] = (rk_argument){.is_list = input->is_list,
                                     .count = input->count,
                                     .items = operands,
                                     .kind = input->kind,
                                     .name = native->graph ? input->name : NULL,
                                     .is_many = input->is_many};
        for (size_t k = 0; k < input->count; k++)
            if (!place(arena, &input->items[k], executor->catalog.plugin, &operands[k]))
                return RK_FAIL(message, RK_OVER_BUDGET, "the inputs do not fit in the memory cap");
    }
    return RK_OK;
}

static void close_request(const rk_request *request) {
    for (size_t i = 0; i < request->input_count; i++)
        for (size_t k = 0; k < request->inputs[i].count; k++)
            free(request->inputs[i].items[k].tensor.data);
}

/* Whether a translated call gives the node's outputs as they are, and not in another layout or dtype. */
static bool keeps_outputs(const rk_executor *executor, rk_arena *arena, const rk_node *node,
                          const rk_case *call, const rk_translation *way) {
    rk_arrays plain;
    if (!way || !way->arrange)
        return true;
    if (rk_reference_run(arena, call, executor->budget, &plain, NULL) != RK_OK)
        return false;
    rk_arrays arranged = {rk_arena_copy(arena, plain.items, plain.count * sizeof *plain.items), plain.count};
    way->arrange(arena, call, &arranged, false);
    for (size_t i = 0; i < node->output_count; i++)
        if (i >= plain.count || i >= arranged.count || arranged.items[i].values != plain.items[i].values ||
            arranged.items[i].dtype != plain.items[i].dtype ||
            !rk_shape_equal(&arranged.items[i].shape, &plain.items[i].shape))
            return false;
    return true;
}

void rk_execute_node(const rk_executor *executor, rk_arena *arena, const rk_node *node, const rk_case *call,
                     rk_outcome *outcome) {
    rk_executor keeping = *executor;
    keeping.drops_outputs = false;
    rk_execute(&keeping, arena, call, outcome);
    if (outcome->status == RK_OK && !keeps_outputs(executor, arena, node, call, outcome->lowered.translation))
        outcome->status = RK_FAIL(&outcome->message, RK_UNSUPPORTED,
                                  "%s gives its results in another form, so they cannot be passed on",
                                  outcome->lowered.native.op);
}

static rk_status run_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                          rk_arrays *outputs, rk_message *message) {
    rk_outcome outcome;
    rk_execute_node(context, arena, node, call, &outcome);
    *outputs = outcome.outputs;
    return RK_FAIL(message, outcome.status, "%s", outcome.message.text);
}

void rk_execute(const rk_executor *executor, rk_arena *arena, const rk_case *item, rk_outcome *outcome) {
    outcome->outputs = (rk_arrays){0};
    outcome->fired = (rk_pass_set){0};
    outcome->quanta = NULL;
    outcome->message.text[0] = '\0';
    outcome->status = rk_catalog_lower(&executor->catalog, arena, item, &outcome->lowered, &outcome->message);
    if (outcome->status != RK_OK)
        return;
    if (outcome->lowered.by_node) {
        outcome->status =
            rk_graph_run(arena, item, run_node, (void *)executor, &outcome->outputs, &outcome->message);
        return;
    }
    collector into = {.reply = {.output = take_output,
                                .loading = note_loading,
                                .fired = note_fired,
                                .dequantised = note_quantum},
                      .fired = &outcome->fired,
                      .executor = executor,
                      .arena = arena,
                      .bytes_left = executor->budget};
    rk_request request;
    if (executor->announce)
        executor->announce(item);
    if (executor->probes)
        executor->probes->begin(&executor->settings);
    rk_status status = open_request(executor, arena, &outcome->lowered.native, &request, &into.reply.message);
    if (item->transformation_count && executor->catalog.plugin->abilities & RK_TAKES_DERIVATIVES)
        request.derivative = rk_derivative_of(&outcome->lowered.native);
    if (status == RK_OK)
        status = executor->catalog.plugin->run(&request, &into.reply);
    close_request(&request);
    size_t refused = executor->probes ? executor->probes->end().refused : 0;
    if (executor->announce)
        executor->announce(NULL);

    if (refused)
        status = RK_FAIL(&into.reply.message, RK_OVER_BUDGET,
                         "the memory cap refused an allocation of %zu bytes", refused);
    else if (status == RK_OK && into.over_budget)
        status = RK_FAIL(&into.reply.message, RK_OVER_BUDGET, "the results exceed %zu bytes or %d tensors",
                         executor->budget, RK_MAX_OUTPUTS);
    outcome->status = status == RK_NO_MEMORY ? RK_OVER_BUDGET : status;
    for (size_t i = 0; item->omitted_outputs && i < into.outputs.count; i++)
        if (rk_case_omits(item, i))
            into.outputs.items[i] = (rk_array){0};
    if (status == RK_OK)
        outcome->outputs = into.outputs;
    outcome->quanta = into.quanta;
    if (status != RK_OK || executor->audit)
        outcome->message = into.reply.message;
}

static rk_status reproduce_whole(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                                 const rk_expectation *expectation, rk_files *files, rk_message *message) {
    const rk_plugin *plugin = executor->catalog.plugin;
    rk_request request;
    rk_status status = open_request(executor, arena, native, &request, message);
    request.derivative = rk_derivative_of(native);
    if (status == RK_OK)
        status = (plugin->reproduce ? plugin->reproduce : rk_reproduce_through_plugin)(&request, expectation,
                                                                                       files, message);
    close_request(&request);
    return status;
}

typedef struct wrong_result {
    const rk_executor *executor;
    const char *name;
    rk_expectation expectation;
    rk_files *files;
    bool is_reproduced;
} wrong_result;

static rk_status reproduce_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                                rk_arrays *outputs, rk_message *message) {
    wrong_result *wrong = context;
    for (size_t i = 0; i < node->output_count; i++) {
        if (!node->outputs[i] || strcmp(node->outputs[i], wrong->name) != 0)
            continue;
        rk_lowered lowered;
        wrong->expectation.output = i;
        RK_TRY(rk_catalog_lower(&wrong->executor->catalog, arena, call, &lowered, message));
        RK_TRY(reproduce_whole(wrong->executor, arena, &lowered.native, &wrong->expectation, wrong->files,
                               message));
        wrong->is_reproduced = true;
    }
    return wrong->is_reproduced ? RK_OK
                                : run_node((void *)wrong->executor, arena, node, call, outputs, message);
}

rk_status rk_execute_reproduce(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                               const rk_expectation *expectation, rk_files *files, rk_message *message) {
    if (!native->graph || rk_catalog_takes_graph(&executor->catalog, native->graph))
        return reproduce_whole(executor, arena, native, expectation, files, message);
    if (expectation && expectation->output < native->graph->result_count) {
        wrong_result wrong = {executor, native->graph->results[expectation->output], *expectation, files,
                              false};
        rk_status status = rk_graph_run(arena, native, reproduce_node, &wrong, NULL, message);
        if (wrong.is_reproduced || status != RK_OK)
            return wrong.is_reproduced ? RK_OK : status;
    }
    return RK_FAIL(message, RK_UNSUPPORTED, "%s runs a graph node by node, and no one node shows the fault",
                   executor->catalog.plugin->name);
}
