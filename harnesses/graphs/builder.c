#include "harnesses/graphs/builder.h"

#include "case/results.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/survey.h"
#include "harnesses/oracles/graphs/usual_rules.h"
#include "harnesses/reference.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A graph has to fit an engine's input. */
enum { MOST_TENSOR_BYTES = 40000, MOST_RANK = 8, REFERENCE_BUDGET = 1 << 20 };
/* For rk_caution_note. An operator that crashes alone is better fuzzed alone. */
enum { COST_OF_USUAL_CALL = 16, COST_OF_UNUSUAL_CALL = 2048 };

rk_draft rk_builder_draft(rk_builder *builder, rk_case *item) {
    return (rk_draft){.choices = &builder->choices, .arena = builder->arena, .item = item};
}

static bool is_standard(const char *op) {
    return strncmp(op, "onnx::", strlen("onnx::")) == 0;
}

/* A model has one opset for each domain. 0 if it has none for this one yet. */
static int64_t opset_for(const rk_builder *builder, const char *op) {
    if (is_standard(op))
        return builder->opset;
    for (const rk_grown_node *node = builder->nodes; node < builder->nodes + builder->node_count; node++)
        if (strncmp(node->sketch.call.op, op, strcspn(op, ":") + 1) == 0)
            return node->sketch.call.opset;
    return 0;
}

static bool works_on_dense(const rk_schema *schema) {
    for (const rk_input_schema *input = schema->inputs; input < schema->inputs + schema->input_count; input++)
        if (input->kinds && !(input->kinds & RK_VALUES(DENSE)) && !(input->flags & RK_OPTIONAL))
            return false;
    return true;
}

const rk_schema *rk_builder_schema(const rk_builder *builder, const char *op) {
    size_t count;
    const rk_schema *schemas = rk_catalog_find(&builder->executor->catalog, op, &count);
    int64_t opset = opset_for(builder, op);
    while (opset && count && schemas[count - 1].opset > opset)
        count--;
    return count && !schemas[count - 1].left_out && works_on_dense(&schemas[count - 1]) ? &schemas[count - 1]
                                                                                        : NULL;
}

rk_sketch rk_sketch_of(const rk_builder *builder, const rk_schema *schema) {
    int64_t opset = opset_for(builder, schema->op);
    return (rk_sketch){.call = {.op = schema->op, .opset = opset ? opset : schema->opset}};
}

rk_sketch rk_sketch_copy(rk_arena *arena, const rk_sketch *sketch) {
    rk_sketch copy = *sketch;
    copy.call = rk_case_copy(arena, &sketch->call);
    return copy;
}

void rk_sketch_set(rk_arena *arena, rk_sketch *sketch, size_t index, rk_value *source,
                   const rk_array *tensor) {
    while (sketch->call.input_count <= index)
        rk_case_add_input(arena, &sketch->call, NULL);
    sketch->sources[index] = source;
    sketch->call.inputs[index] = (rk_input){
        .count = 1, .items = rk_arena_copy(arena, source ? &source->array : tensor, sizeof *tensor)};
}

static rk_value *new_value(rk_builder *builder, const rk_array *array, int node) {
    char name[24];
    snprintf(name, sizeof name, "%c%zu",
             node >= 0         ? 't'
             : array->constant ? 'c'
                               : 'x',
             builder->value_count++);
    rk_value *value = RK_NEW(builder->arena, rk_value, 1);
    *value = (rk_value){.name = rk_arena_string(builder->arena, name), .array = *array, .node = node};
    value->array.has_strides = false;
    value->array.offset = 0;
    return value;
}

static size_t bytes_of(const rk_array *array) {
    return (size_t)rk_array_stored(array) * rk_dtype_size(array->dtype);
}

rk_value *rk_builder_tensor(rk_builder *builder, const rk_array *array) {
    builder->tensor_bytes += bytes_of(array);
    return new_value(builder, array, -1);
}

static bool is_modest(const rk_array *array) {
    /* Libraries have so few kernels for bfloat16 that it would end most graphs. */
    if (array->dtype == RK_NO_DTYPE || array->dtype == RK_BFLOAT16 || array->shape.rank > MOST_RANK ||
        rk_array_count(array) > RK_MOST_GROWN_ELEMENTS)
        return false;
    for (int axis = 0; axis < array->shape.rank; axis++)
        if (array->shape.dims[axis] > RK_MOST_GROWN_ELEMENTS)
            return false;
    return true;
}

static bool is_finite(const rk_array *array) {
    for (int64_t i = 0, count = rk_dtype_in(array->dtype, RK_FLOATS) ? rk_array_stored(array) : 0; i < count;
         i++)
        if (!isfinite(rk_array_real(array, i)))
            return false;
    return true;
}

static bool are_fit(const rk_builder *builder, const rk_arrays *outputs) {
    for (size_t k = 0; k < outputs->count; k++)
        if (!is_modest(&outputs->items[k]) || (!builder->is_wild && !is_finite(&outputs->items[k])))
            return false;
    return outputs->count > 0 && outputs->count <= RK_MOST_NODE_OUTPUTS;
}

static bool has_room(const rk_builder *builder, const rk_sketch *sketch) {
    size_t bytes = builder->tensor_bytes;
    if (builder->node_count == RK_MOST_GROWN_NODES || sketch->call.input_count > RK_MOST_OPERANDS)
        return false;
    for (size_t i = 0; i < sketch->call.input_count; i++) {
        const rk_array *array = rk_case_input(&sketch->call, i);
        if (sketch->call.inputs[i].is_list || (array && !is_modest(array)))
            return false;
        bytes += array && !sketch->sources[i] ? bytes_of(array) : 0;
    }
    return bytes <= MOST_TENSOR_BYTES;
}

/* The schema lists the dtypes that the library has a kernel for, and the attributes that this opset has. */
static bool fits_schema(const rk_schema *schema, const rk_case *call) {
    for (size_t i = 0; i < call->input_count; i++) {
        const rk_input_schema *input = &schema->inputs[i < schema->input_count ? i : schema->input_count - 1];
        const rk_array *array = rk_case_input(call, i);
        if (!schema->input_count || (i >= schema->input_count && !(input->flags & RK_VARIADIC)) ||
            (array && !rk_dtype_in(array->dtype, input->dtypes)))
            return false;
    }
    size_t known = 0;
    for (size_t i = 0; i < schema->attr_count; i++)
        known += rk_case_attr(call, schema->attrs[i].name) != NULL;
    return known == call->attr_count;
}

static bool is_well_formed(const rk_builder *builder, const rk_sketch *sketch) {
    const rk_case *call = &sketch->call;
    const rk_schema *schema = rk_builder_schema(builder, call->op);
    return schema && has_room(builder, sketch) && fits_schema(schema, call) &&
           rk_keeps_usual_rules(schema, call) && rk_case_check(call, NULL) == RK_OK;
}

/* False if such calls are resting. Otherwise the call is in hand, until the caller says that it is not. */
static bool take_care(rk_builder *builder, const rk_case *call, unsigned origin) {
    uint64_t key = rk_hash(origin, call->op, strlen(call->op));
    if (!rk_caution_admits(builder->caution, key))
        return false;
    builder->caution->in_hand = key;
    builder->caution->cost = origin ? COST_OF_UNUSUAL_CALL : COST_OF_USUAL_CALL;
    return true;
}

/* Shape inference, which needs declared shapes, refuses much that a kernel would crash on. But such a session
 * cannot be used again. */
static bool run_in_library(rk_builder *builder, const rk_sketch *sketch, bool infers, rk_arrays *outputs) {
    rk_case call = sketch->call;
    call.options = (rk_call_options){.static_shapes = true, .unoptimized = true};
    rk_outcome outcome;
    if (infers)
        rk_execute(builder->executor, builder->arena, &call, &outcome);
    else
        rk_execute_plainly(builder->executor, builder->arena, &(rk_node){0}, &call, &outcome);
    *outputs = outcome.outputs;
    return outcome.status == RK_OK;
}

/* Rankle's kernels are far quicker than a new session, and do not crash on what the specification forbids.
 * But the library may lack what an unusual call needs, so it has the last word on those. */
static bool run(rk_builder *builder, const rk_sketch *sketch, rk_arrays *outputs) {
    const rk_case *call = &sketch->call;
    if (!is_well_formed(builder, sketch))
        return false;
    const rk_operator *described = rk_operator_find(call->op);
    rk_status status =
        described ? rk_reference_run(builder->arena, call, REFERENCE_BUDGET, outputs, NULL) : RK_UNSUPPORTED;
    if (status != RK_UNSUPPORTED && (status != RK_OK || !are_fit(builder, outputs) ||
                                     (described->undefined && described->undefined(call, outputs))))
        return false;
    if (status == RK_OK && sketch->origin != RK_ATTACHED &&
        outputs->count == (call->outputs ? call->outputs : 1))
        return true;
    if (!take_care(builder, call, sketch->origin))
        return false;
    bool is_accepted = run_in_library(builder, sketch, status != RK_OK && sketch->origin, outputs);
    builder->caution->in_hand = 0;
    return is_accepted && are_fit(builder, outputs) && rk_result_kind(call, outputs) == RK_VALUE_DENSE;
}

static bool rounds(const rk_case *call) {
    const rk_operator *described = rk_operator_find(call->op);
    return !described || (described->tolerance && strcmp(call->op, "onnx::Cast") != 0);
}

static const rk_grown_node *add_node(rk_builder *builder, const rk_sketch *sketch, rk_arrays outputs) {
    rk_grown_node *node = &builder->nodes[builder->node_count];
    *node = (rk_grown_node){.sketch = *sketch, .output_count = outputs.count};
    bool is_constant = true, is_rounded = rounds(&sketch->call);
    for (size_t i = 0; i < sketch->call.input_count; i++) {
        const rk_array *array = rk_case_input(&sketch->call, i);
        rk_value **source = &node->sketch.sources[i];
        *source = !array ? NULL : *source ? *source : rk_builder_tensor(builder, array);
        is_constant &= !array || array->constant;
        is_rounded |= array && (*source)->is_rounded;
    }
    for (size_t k = 0; k < outputs.count; k++) {
        outputs.items[k].constant = is_constant;
        node->outputs[k] = new_value(builder, &outputs.items[k], (int)builder->node_count);
        node->outputs[k]->is_rounded = is_rounded;
    }
    builder->node_count++;
    return node;
}

const rk_grown_node *rk_builder_place(rk_builder *builder, const rk_sketch *sketch) {
    rk_arrays outputs;
    return run(builder, sketch, &outputs) ? add_node(builder, sketch, outputs) : NULL;
}

const rk_grown_node *rk_builder_place_invalid(rk_builder *builder, const rk_sketch *sketch) {
    const rk_case *call = &sketch->call;
    const rk_array *first = rk_case_input(call, 0);
    if (!first || call->outputs || !is_well_formed(builder, sketch) ||
        !take_care(builder, call, RK_INVALID_NODE))
        return NULL;
    rk_outcome outcome;
    rk_execute_plainly(builder->executor, builder->arena, &(rk_node){0}, call, &outcome);
    builder->caution->in_hand = 0;
    if (outcome.status != RK_INVALID)
        return NULL;
    builder->is_invalid = true;
    return add_node(builder, sketch, (rk_arrays){rk_arena_copy(builder->arena, first, sizeof *first), 1});
}

rk_value *rk_builder_last(const rk_builder *builder) {
    return builder->node_count ? builder->nodes[builder->node_count - 1].outputs[0] : NULL;
}

rk_value *rk_builder_any(rk_builder *builder) {
    if (!builder->node_count)
        return NULL;
    const rk_grown_node *node = &builder->nodes[rk_choose(&builder->choices, builder->node_count)];
    rk_value *operand = node->sketch.sources[rk_choose(&builder->choices, node->sketch.call.input_count)];
    if (operand && rk_choose(&builder->choices, 3) == 0)
        return operand;
    return node->outputs[rk_choose(&builder->choices, node->output_count)];
}

static bool is_near(const rk_value *value, const rk_array *result) {
    const rk_array *own = &value->array;
    if (!rk_same_form(own, result))
        return false;
    bool is_rounded = value->is_rounded && rk_dtype_in(own->dtype, RK_FLOATS);
    double allowed = is_rounded ? fmax(1e-4, 2 * rk_dtype_epsilon(own->dtype)) * rk_scale_of(own) : 0;
    for (int64_t i = 0, count = rk_array_count(own); i < count; i++)
        if (!(rk_distance(own, result, i) <= allowed))
            return false;
    return true;
}

bool rk_builder_agrees(const rk_builder *builder, const rk_graph *graph, const rk_arrays *results) {
    size_t next = 0;
    for (const rk_grown_node *node = builder->nodes; node < builder->nodes + builder->node_count; node++)
        for (size_t k = 0; k < node->output_count && next < results->count; k++)
            if (node->outputs[k]->name == graph->results[next] &&
                !is_near(node->outputs[k], &results->items[next++]))
                return false;
    return next == graph->result_count;
}

static bool has_node(uint64_t kept, int node) {
    return node >= 0 && kept >> node & 1;
}

/* Whether a kept node takes the value. */
static bool is_used(const rk_builder *builder, uint64_t kept, const rk_value *value) {
    for (size_t index = 0; index < builder->node_count; index++) {
        const rk_sketch *sketch = &builder->nodes[index].sketch;
        for (size_t i = 0; has_node(kept, (int)index) && i < sketch->call.input_count; i++)
            if (sketch->sources[i] == value)
                return true;
    }
    return false;
}

static void add_tensor(rk_arena *arena, rk_case *item, const rk_value *value) {
    for (size_t i = 0; i < item->input_count; i++)
        if (item->inputs[i].name == value->name)
            return;
    item->inputs[item->input_count++] = (rk_input){
        .count = 1, .items = rk_arena_copy(arena, &value->array, sizeof value->array), .name = value->name};
}

static rk_node node_of(rk_arena *arena, const rk_grown_node *grown) {
    const rk_case *call = &grown->sketch.call;
    rk_node_input *inputs = RK_NEW(arena, rk_node_input, call->input_count);
    const char **outputs = RK_NEW(arena, const char *, grown->output_count);
    for (size_t i = 0; i < call->input_count; i++)
        if (grown->sketch.sources[i])
            inputs[i] = (rk_node_input){.count = 1, .names = &grown->sketch.sources[i]->name};
    for (size_t k = 0; k < grown->output_count; k++)
        outputs[k] = grown->outputs[k]->name;
    return (rk_node){.op = call->op,
                     .opset = is_standard(call->op) ? 0 : call->opset,
                     .inputs = inputs,
                     .input_count = call->input_count,
                     .outputs = outputs,
                     .output_count = grown->output_count,
                     .attrs = call->attrs,
                     .attr_count = call->attr_count};
}

rk_case rk_builder_case(const rk_builder *builder, uint64_t kept, rk_arrays *values) {
    rk_arena *arena = builder->arena;
    size_t operands = 0, outputs = 0;
    for (size_t index = 0; index < builder->node_count; index++) {
        operands += builder->nodes[index].sketch.call.input_count;
        outputs += builder->nodes[index].output_count;
    }
    rk_node *nodes = RK_NEW(arena, rk_node, builder->node_count);
    const char **results = RK_NEW(arena, const char *, outputs);
    rk_graph *graph = rk_arena_copy(arena, &(rk_graph){.nodes = nodes, .results = results}, sizeof *graph);
    rk_case item = {.op = RK_GRAPH_OP,
                    .opset = builder->opset,
                    .inputs = RK_NEW(arena, rk_input, operands),
                    .graph = graph,
                    .options = builder->options};
    *values = (rk_arrays){RK_NEW(arena, rk_array, outputs), 0};
    for (size_t index = 0; index < builder->node_count; index++) {
        const rk_grown_node *node = &builder->nodes[index];
        if (!has_node(kept, (int)index))
            continue;
        nodes[graph->node_count++] = node_of(arena, node);
        for (size_t i = 0; i < node->sketch.call.input_count; i++)
            if (node->sketch.sources[i] && !has_node(kept, node->sketch.sources[i]->node))
                add_tensor(arena, &item, node->sketch.sources[i]);
        for (size_t k = 0; k < node->output_count; k++) {
            const rk_value *output = node->outputs[k];
            if (output->is_exported || (k == 0 && !is_used(builder, kept, output))) {
                results[graph->result_count++] = output->name;
                values->items[values->count++] = output->array;
            }
        }
    }
    return item;
}
