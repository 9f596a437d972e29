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
    for (size_t i = 0; i < body->output_count; i++)
        set_output(call, i, result_of(body, i));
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
    return index < call->node->n_input ? rk_onnx_operand(call->graph, call->node->input[index], value, why)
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
    if (bytes > graph->source->result_bytes_left)
        return NULL;
    graph->source->result_bytes_left -= bytes;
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

/* `state` has the body's inputs: the turn's number, the condition, and the values that are carried. */
static rk_status take_turn(const call *call, const rk_array **state, size_t count, rk_onnx_model *body,
                           rk_message *why) {
    RK_TRY(rk_onnx_enter_subgraph(call->graph, call->node, "body", body, why));
    if (body->input_count != count || body->output_count < count - 1)
        return RK_FAIL(why, RK_UNSUPPORTED, "its body's inputs and outputs do not match its own");
    for (size_t i = 0; i < count; i++) {
        rk_array *given = rk_arena_copy(call->graph->arena, state[i], sizeof *given);
        given->constant = false;
        rk_onnx_find(body->graph, NULL, body->graph->body->input[i]->name)->array = given;
    }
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

typedef rk_status body_walker(const call *call, rk_message *why);

static body_walker *walker_of(const rk_onnx_graph *graph, const Onnx__NodeProto *node) {
    return rk_onnx_callee(graph, node) ? walk_function
           : rk_onnx_is(node, "If")    ? walk_if
           : rk_onnx_is(node, "Loop")  ? walk_loop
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
    rk_onnx_step step = {name, status == RK_OK ? &item : NULL, status == RK_OK ? NULL : why.text,
                         model->nodes[index].made_up};
    rk_arrays results = {0};
    walk->ended = !walk->visit(walk->context, &scratch, &step, &results);
    rk_message kept;
    if (!walk->ended && rk_onnx_set_results(model, index, &results, &kept) != RK_OK)
        walk->ended =
            !walk->visit(walk->context, &scratch, &(rk_onnx_step){name, .why_skipped = kept.text}, &results);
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
