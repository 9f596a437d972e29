#include "case/onnx/walk.h"

#include "case/onnx/body.h"

#include <string.h>

enum { DEEPEST = 32, MOST_TURNS = 256, MOST_INNER_STEPS = 1 << 16 };

typedef struct walk {
    rk_onnx_visitor *visit;
    void *context;
    size_t inner_steps, depth;
    bool ended;
} walk;

/* A node that has a body. */
typedef struct call {
    walk *walk;
    rk_onnx_graph *graph;
    const Onnx__NodeProto *node;
    const char *name;
} call;

static void walk_nodes(walk *walk, rk_onnx_model *model, const char *prefix);

static rk_status walk_body(const call *call, rk_onnx_model *body, rk_message *why) {
    walk *walk = call->walk;
    if (walk->depth == DEEPEST)
        return RK_FAIL(why, RK_UNSUPPORTED, "functions and subgraphs are nested more than %d deep", DEEPEST);
    walk->inner_steps += body->node_count + 1;
    if (walk->inner_steps > MOST_INNER_STEPS)
        return RK_FAIL(why, RK_UNSUPPORTED, "functions and subgraphs run more than %d nodes",
                       MOST_INNER_STEPS);
    walk->depth++;
    walk_nodes(walk, body, call->name);
    walk->depth--;
    return RK_OK;
}

/* NULL where the node that makes it gave no result. */
static const rk_array *result_of(const rk_onnx_model *body, size_t index) {
    if (index >= body->output_count)
        return NULL;
    rk_onnx_symbol *value = rk_onnx_value(body->graph, body->graph->body->output[index]->name);
    bool is_known = value && (value->array || value->initializer || value->constant || value->is_input);
    return is_known && rk_onnx_resolve(body->graph, value, NULL) == RK_OK ? value->array : NULL;
}

static void set_output(const call *call, size_t index, const rk_array *array) {
    if (index < call->node->n_output && array)
        rk_onnx_find(call->graph, NULL, call->node->output[index])->array = array;
}

static rk_status walk_and_return(const call *call, rk_onnx_model *body, rk_message *why) {
    RK_TRY(walk_body(call, body, why));
    for (size_t i = 0; i < body->output_count && i < call->node->n_output; i++) {
        set_output(call, i, result_of(body, i));
        const rk_onnx_symbol *value = rk_onnx_value(body->graph, body->graph->body->output[i]->name);
        if (value && value->other)
            rk_onnx_find(call->graph, NULL, call->node->output[i])->other = value->other;
    }
    return RK_OK;
}

static rk_status walk_function(const call *call, rk_message *why) {
    rk_onnx_model body;
    RK_TRY(rk_onnx_enter_function(call->graph, call->node, &body, why));
    return walk_and_return(call, &body, why);
}

/* Gives NULL for one that is omitted. */
static rk_status input_of(const call *call, size_t index, rk_onnx_symbol **value, rk_message *why) {
    *value = NULL;
    if (index < call->node->n_input)
        RK_TRY(rk_onnx_operand(call->graph, call->node->input[index], value, why));
    return *value && (*value)->other ? RK_FAIL(why, RK_UNSUPPORTED, "its input %zu is no dense tensor", index)
                                     : RK_OK;
}

static bool is_single(const rk_array *array, rk_dtype dtype) {
    return array->dtype == dtype && rk_array_count(array) == 1;
}

static rk_status walk_if(const call *call, rk_message *why) {
    rk_onnx_symbol *condition;
    RK_TRY(input_of(call, 0, &condition, why));
    if (!condition || !is_single(condition->array, RK_BOOL))
        return RK_FAIL(why, RK_UNSUPPORTED, "its condition is not one bool");
    static const char *const branches[] = {"else_branch", "then_branch"};
    bool taken = rk_array_int(condition->array, 0) != 0;
    rk_onnx_model body;
    RK_TRY(rk_onnx_enter_subgraph(call->graph, call->node, branches[taken], &body, why));
    RK_TRY(walk_and_return(call, &body, why));
    if (!condition->made_up)
        return RK_OK;
    RK_TRY(rk_onnx_enter_subgraph(call->graph, call->node, branches[!taken], &body, why));
    return walk_body(call, &body, why);
}

/* One output of each turn, along a new first axis. NULL unless they are alike, and fit. */
static const rk_array *stacked(rk_onnx_graph *graph, const rk_onnx_model *turns, size_t count, size_t index) {
    const rk_array *first = count ? result_of(turns, index) : NULL;
    if (!first || first->shape.rank == RK_MAX_RANK)
        return NULL;
    size_t each = (size_t)rk_array_count(first) * rk_dtype_size(first->dtype), bytes = each * count;
    if (!rk_onnx_keep_bytes(graph, bytes))
        return NULL;
    rk_shape shape = {.rank = first->shape.rank + 1, .dims = {(int64_t)count}};
    memcpy(shape.dims + 1, first->shape.dims, (size_t)first->shape.rank * sizeof *shape.dims);
    rk_array all = rk_array_new(graph->arena, first->dtype, shape);
    for (size_t turn = 0; turn < count; turn++) {
        const rk_array *one = result_of(&turns[turn], index);
        if (!one || one->dtype != first->dtype || !rk_shape_equal(&one->shape, &first->shape))
            return NULL;
        if (each)
            rk_bytes_repeat((char *)all.values + turn * each, each, one->values,
                            (size_t)rk_array_stored(one) * rk_dtype_size(one->dtype));
    }
    return rk_arena_copy(graph->arena, &all, sizeof all);
}

static const rk_array *scalar(rk_arena *arena, rk_dtype dtype, int64_t value) {
    rk_array array = rk_array_of_ints(arena, dtype, RK_SCALAR_SHAPE, &value);
    return rk_arena_copy(arena, &array, sizeof array);
}

/* A value that varies from turn to turn is no constant. Any other keeps its array, by which it is known. */
static void feed(const rk_onnx_model *body, size_t index, const rk_array *array) {
    if (array->constant) {
        rk_array *varying = rk_arena_copy(body->graph->arena, array, sizeof *varying);
        varying->constant = false;
        array = varying;
    }
    rk_onnx_find(body->graph, NULL, body->graph->body->input[index]->name)->array = array;
}

/* `state` has the body's inputs: the turn's number, the condition, and the values that are carried. */
static rk_status take_turn(const call *call, const rk_array **state, size_t count, rk_onnx_model *body,
                           rk_message *why) {
    RK_TRY(rk_onnx_enter_subgraph(call->graph, call->node, "body", body, why));
    if (body->input_count != count || body->output_count < count - 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "its body's inputs and outputs do not match its own");
    for (size_t i = 0; i < count; i++)
        feed(body, i, state[i]);
    RK_TRY(walk_body(call, body, why));
    for (size_t i = 1; i < count; i++)
        if (!(state[i] = result_of(body, i - 1)))
            return RK_FAIL(why, RK_UNSUPPORTED, "its body gave no result, so its later turns were not run");
    return RK_OK;
}

static rk_status walk_loop(const call *call, rk_message *why) {
    rk_arena *arena = call->graph->arena;
    size_t count = call->node->n_input < 2 ? 2 : call->node->n_input, turn = 0;
    const rk_array **state = RK_NEW(arena, const rk_array *, count);
    for (size_t i = 0; i < count; i++) {
        rk_onnx_symbol *value;
        RK_TRY(input_of(call, i, &value, why));
        if (!value && i >= 2)
            return RK_FAIL(why, RK_UNSUPPORTED, "a value that it carries is omitted");
        state[i] = value ? value->array : i ? scalar(arena, RK_BOOL, 1) : scalar(arena, RK_INT64, INT64_MAX);
    }
    if (!is_single(state[0], RK_INT64))
        return RK_FAIL(why, RK_UNSUPPORTED, "its count of turns is not one int64");
    rk_onnx_model turns[MOST_TURNS];
    for (int64_t most = rk_array_int(state[0], 0); (int64_t)turn < most && !call->walk->ended; turn++) {
        if (!is_single(state[1], RK_BOOL))
            return RK_FAIL(why, RK_UNSUPPORTED, "its condition is not one bool");
        if (!rk_array_int(state[1], 0))
            break;
        if (turn == MOST_TURNS)
            return RK_FAIL(why, RK_UNSUPPORTED, "only its first %d turns were run", MOST_TURNS);
        state[0] = scalar(arena, RK_INT64, (int64_t)turn);
        RK_TRY(take_turn(call, state, count, &turns[turn], why));
    }
    for (size_t i = 0; i < call->node->n_output; i++)
        set_output(call, i, i + 2 < count ? state[i + 2] : stacked(call->graph, turns, turn, i + 1));
    return RK_OK;
}

/* Whether it scans forwards along first axes, as it does by default. The Scan of opset 8 is another operator.
 */
static bool is_plain_scan(const call *call) {
    for (size_t i = 0; i < call->node->n_attribute; i++)
        for (size_t k = 0; k < call->node->attribute[i]->n_ints; k++)
            if (call->node->attribute[i]->ints[k])
                return false;
    return rk_onnx_opset(call->graph, "onnx") > 8;
}

static const rk_array *row_of(rk_arena *arena, const rk_array *array, size_t index) {
    rk_array row = *array;
    row.shape.rank--;
    memmove(row.shape.dims, row.shape.dims + 1, (size_t)row.shape.rank * sizeof *row.shape.dims);
    if (!row.is_fill)
        row.values = (char *)row.values + index * (size_t)rk_array_count(&row) * rk_dtype_size(row.dtype);
    return rk_arena_copy(arena, &row, sizeof row);
}

/* Its inputs are the `carried` values, and then those that are scanned, which have `length` rows. */
static rk_status read_scan(const call *call, const rk_array **inputs, size_t *carried, size_t *length,
                           rk_message *why) {
    const Onnx__AttributeProto *scanned = rk_onnx_attribute(call->node, "num_scan_inputs");
    size_t count = call->node->n_input;
    if (!is_plain_scan(call) || !scanned || scanned->i < 1 || (size_t)scanned->i > count)
        return RK_FAIL(why, RK_UNSUPPORTED, "only a Scan that goes forwards along first axes is taken apart");
    *carried = count - (size_t)scanned->i;
    for (size_t i = 0; i < count; i++) {
        rk_onnx_symbol *value;
        RK_TRY(input_of(call, i, &value, why));
        inputs[i] = value ? value->array : NULL;
        if (!value || (i >= *carried && (!inputs[i]->shape.rank ||
                                         inputs[i]->shape.dims[0] != inputs[*carried]->shape.dims[0])))
            return RK_FAIL(why, RK_UNSUPPORTED, "an input is omitted, or has not a row for each turn");
    }
    *length = (size_t)inputs[*carried]->shape.dims[0];
    return RK_OK;
}

static rk_status walk_scan(const call *call, rk_message *why) {
    rk_arena *arena = call->graph->arena;
    size_t count = call->node->n_input, carried, length, turn = 0;
    const rk_array **inputs = RK_NEW(arena, const rk_array *, count);
    RK_TRY(read_scan(call, inputs, &carried, &length, why));
    rk_onnx_model turns[MOST_TURNS];
    for (; turn < length && !call->walk->ended; turn++) {
        if (turn == MOST_TURNS)
            return RK_FAIL(why, RK_UNSUPPORTED, "only its first %d turns were run", MOST_TURNS);
        rk_onnx_model *body = &turns[turn];
        RK_TRY(rk_onnx_enter_subgraph(call->graph, call->node, "body", body, why));
        if (body->input_count != count)
            return RK_FAIL(why, RK_UNSUPPORTED, "its body's inputs do not match its own");
        for (size_t i = 0; i < count; i++)
            feed(body, i, i < carried ? inputs[i] : row_of(arena, inputs[i], turn));
        RK_TRY(walk_body(call, body, why));
        for (size_t i = 0; i < carried; i++)
            if (!(inputs[i] = result_of(body, i)))
                return RK_FAIL(why, RK_UNSUPPORTED,
                               "its body gave no result, so its later turns were not run");
    }
    for (size_t i = 0; i < call->node->n_output; i++)
        set_output(call, i, i < carried ? inputs[i] : stacked(call->graph, turns, turn, i));
    return RK_OK;
}

typedef rk_status body_walker(const call *call, rk_message *why);

static body_walker *walker_of(const rk_onnx_graph *graph, const Onnx__NodeProto *node) {
    return rk_onnx_callee(graph, node) ? walk_function
           : rk_onnx_is(node, "If")    ? walk_if
           : rk_onnx_is(node, "Loop")  ? walk_loop
           : rk_onnx_is(node, "Scan")  ? walk_scan
                                       : NULL;
}

bool rk_onnx_is_compound(const rk_onnx_model *model) {
    return model->node_count != 1 || walker_of(model->graph, model->graph->body->node[0]);
}

static bool is_plain_constant(const rk_onnx_model *model, const Onnx__NodeProto *node) {
    return rk_onnx_is(node, "Constant") && node->n_output == 1 &&
           (model->node_count > 1 || model->graph != model->graph->source->main) &&
           rk_onnx_resolve(model->graph, rk_onnx_find(model->graph, NULL, node->output[0]), NULL) == RK_OK;
}

static void walk_node(walk *walk, rk_onnx_model *model, size_t index, const char *prefix) {
    const Onnx__NodeProto *node = model->graph->body->node[index];
    if (is_plain_constant(model, node))
        return;
    RK_SCOPED_ARENA(scratch);
    char *name = rk_arena_take(&scratch, strlen(prefix) + strlen(model->nodes[index].name) + 2);
    stpcpy(stpcpy(stpcpy(name, prefix), *prefix ? "/" : ""), model->nodes[index].name);
    rk_case item;
    rk_message why;
    body_walker *walker = walker_of(model->graph, node);
    rk_status status = walker ? walker(&(call){walk, model->graph, node, name}, &why)
                              : rk_onnx_node_case(model, index, &item, &why);
    if (walk->ended || (walker && status == RK_OK))
        return;
    rk_onnx_step step = {name,
                         status == RK_OK ? &item : NULL,
                         status == RK_OK ? NULL : why.text,
                         model->nodes[index].made_up,
                         model->graph,
                         node};
    rk_arrays results = {0};
    walk->ended = !walk->visit(walk->context, &scratch, &step, &results);
    rk_message kept;
    if (!walk->ended && status == RK_OK && rk_onnx_set_results(model, index, &item, &results, &kept) != RK_OK)
        walk->ended = !walk->visit(
            walk->context, &scratch,
            &(rk_onnx_step){name, .why_skipped = kept.text, .graph = model->graph, .node = node}, &results);
}

static void walk_nodes(walk *walk, rk_onnx_model *model, const char *prefix) {
    for (size_t i = 0; i < model->node_count && !walk->ended; i++)
        walk_node(walk, model, i, prefix);
}

bool rk_onnx_walk(rk_onnx_model *model, rk_onnx_visitor *visit, void *context) {
    walk walk = {visit, context, .ended = false};
    walk_nodes(&walk, model, "");
    return !walk.ended;
}

static size_t count_nodes(const rk_onnx_graph *main, Onnx__NodeProto *const *nodes, size_t count,
                          bool *is_counted, size_t depth) {
    size_t total = 0;
    for (size_t i = 0; i < count && depth <= DEEPEST; i++) {
        const rk_onnx_symbol *callee = rk_onnx_callee(main, nodes[i]);
        total += !walker_of(main, nodes[i]) && !rk_onnx_is(nodes[i], "Constant");
        if (callee && !is_counted[callee - main->symbols]) {
            is_counted[callee - main->symbols] = true;
            total +=
                count_nodes(main, callee->function->node, callee->function->n_node, is_counted, depth + 1);
        }
        for (size_t k = 0; k < nodes[i]->n_attribute; k++) {
            const Onnx__GraphProto *body = nodes[i]->attribute[k]->g;
            total += body ? count_nodes(main, body->node, body->n_node, is_counted, depth + 1) : 0;
        }
    }
    return total;
}

size_t rk_onnx_count_nodes(const rk_onnx_model *model) {
    RK_SCOPED_ARENA(arena);
    const rk_onnx_graph *main = model->graph;
    return count_nodes(main, main->body->node, main->body->n_node, RK_NEW(&arena, bool, main->symbol_count),
                       0);
}

bool rk_onnx_is_random(const rk_case *call) {
    const rk_array *training = strcmp(call->op, "onnx::Dropout") == 0 ? rk_case_input(call, 2) : NULL;
    return strncmp(call->op, "onnx::Random", strlen("onnx::Random")) == 0 ||
           strcmp(call->op, "onnx::Bernoulli") == 0 || strcmp(call->op, "onnx::Multinomial") == 0 ||
           (training && rk_array_count(training) && rk_array_int(training, 0));
}
