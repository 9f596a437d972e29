/* Drawing recurrent layers, and translating them. */
#include "harnesses/families/recurrent.h"

enum { X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, P };

static void draw_attrs(rk_draft *draft, int64_t gates, int64_t directions) {
    if (directions == 2 || rk_one_in(draft, 4))
        rk_case_set_string(draft->arena, draft->item, "direction",
                           directions == 2 ? "bidirectional" : rk_pick_word(draft, "forward reverse"));
    if (rk_one_in(draft, 8))
        rk_case_set_real(draft->arena, draft->item, "clip", (double)rk_pick(draft, 1, 8) / 2);
    if (!rk_one_in(draft, 8))
        return;
    size_t count = (size_t)((gates - 1) * directions);
    const char **names = RK_NEW(draft->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = rk_pick_word(draft, "Sigmoid Tanh Relu Softsign");
    rk_case_set(draft->arena, draft->item,
                (rk_attr){.name = "activations",
                          .kind = RK_ATTR_STRING,
                          .is_list = true,
                          .count = count,
                          .strings = names});
}

static void maybe_add(rk_draft *draft, size_t input, unsigned rarity, rk_shape shape) {
    if (!rk_one_in(draft, rarity))
        return;
    rk_omit_up_to(draft, input);
    rk_add_modest(draft, rk_case_input(draft->item, X)->dtype, shape);
}

void rk_generate_recurrence(rk_draft *draft, int64_t gates) {
    rk_dtype dtype = rk_one_in(draft, 2) ? rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 22) : RK_FLOAT32;
    int64_t steps = rk_pick_extent(draft, 4), batch = rk_pick_extent(draft, 3),
            features = rk_pick_extent(draft, 9), cells = rk_pick_size(draft, 17),
            directions = rk_one_in(draft, 4) ? 2 : 1;
    bool batch_first = rk_one_in(draft, 8);
    if (batch_first) {
        rk_need_opset(draft, 14);
        rk_case_set_int(draft->arena, draft->item, "layout", 1);
    }
    rk_case_set_int(draft->arena, draft->item, "hidden_size", cells);
    draw_attrs(draft, gates, directions);
    rk_add_modest(draft, dtype,
                  batch_first ? RK_SHAPE(batch, steps, features) : RK_SHAPE(steps, batch, features));
    rk_add_modest(draft, dtype, RK_SHAPE(directions, gates * cells, features));
    rk_add_modest(draft, dtype, RK_SHAPE(directions, gates * cells, cells));
    maybe_add(draft, B, 2, RK_SHAPE(directions, 2 * gates * cells));
    if (rk_one_in(draft, 6)) {
        rk_omit_up_to(draft, LENGTHS);
        rk_add_between(draft, RK_INT32, RK_SHAPE(batch), 0, steps);
    }
    rk_shape state = batch_first ? RK_SHAPE(batch, directions, cells) : RK_SHAPE(directions, batch, cells);
    maybe_add(draft, INITIAL_H, 2, state);
    if (gates == RK_LSTM_GATES) {
        maybe_add(draft, INITIAL_C, 2, state);
        maybe_add(draft, P, 6, RK_SHAPE(directions, 3 * cells));
    }
    draft->item->outputs = (size_t)(gates - 1 - (rk_one_in(draft, 4) ? rk_pick(draft, 0, gates - 2) : 0));
}

bool rk_recurrence_of(rk_arena *arena, const rk_case *item, rk_recurrence *plan) {
    rk_call call = rk_call_of_case(arena, item);
    return rk_recurrence_read(&call, strcmp(item->op, "onnx::LSTM") == 0 ? RK_LSTM_GATES : RK_GRU_GATES,
                              plan) == RK_OK;
}

/* Whether the layer is of the usual kind, and small enough to rearrange. */
static bool read_plain(rk_arena *arena, const rk_case *home, rk_recurrence *plan) {
    return rk_recurrence_of(arena, home, plan) && !plan->lengths && !plan->coupled && isinf(plan->clip) &&
           plan->direction != RK_REVERSE && !rk_case_attr(home, "activations") &&
           (plan->gates == RK_LSTM_GATES || plan->resets_late) &&
           plan->batch < RK_DRAFT_ELEMENTS / plan->cells && rk_case_elements(home) < 4 * RK_DRAFT_ELEMENTS;
}

/* The row of ONNX's weights that another library has at `row`, if its gates are in that `order`. */
static int64_t source_row(const rk_recurrence *plan, const int *order, int64_t row) {
    return order[row / plan->cells] * plan->cells + row % plan->cells;
}

static rk_array initial_state(rk_arena *arena, const rk_recurrence *plan, int state, bool has_directions) {
    rk_shape shape = RK_SHAPE(plan->directions, plan->batch, plan->cells);
    rk_array array = plan->initial[state].dtype ? rk_array_of_tensor(arena, &plan->initial[state])
                                                : rk_array_new(arena, plan->x.dtype, shape);
    array.shape = has_directions ? shape : RK_SHAPE(plan->batch, plan->cells);
    return array;
}

/* Writes one direction's two matrices and, if there are any, its two biases. Gives their number. */
static size_t aten_parameters(rk_arena *arena, const rk_recurrence *plan, int64_t direction,
                              rk_array *found) {
    static const int lstm[] = {RK_LSTM_INPUT, RK_LSTM_FORGET, RK_LSTM_CANDIDATE, RK_LSTM_OUTPUT},
                     gru[RK_LSTM_GATES] = {RK_GRU_RESET, RK_GRU_UPDATE, RK_GRU_CANDIDATE};
    rk_sweep sweep = {.plan = plan, .direction = direction};
    int64_t rows = plan->gates * plan->cells;
    for (int half = 0; half < 2; half++) {
        const rk_tensor *weights = half ? plan->state_weights : plan->input_weights;
        int64_t columns = weights->shape.dims[2];
        found[half] = rk_array_new(arena, weights->dtype, RK_SHAPE(rows, columns));
        found[2 + half] = rk_array_new(arena, weights->dtype, RK_SHAPE(rows));
        for (int64_t row = 0; row < rows; row++) {
            int64_t from = source_row(plan, plan->gates == RK_LSTM_GATES ? lstm : gru, row);
            rk_array_set(&found[2 + half], row, (rk_scalar){.real = rk_sweep_bias(&sweep, half, from)});
            for (int64_t k = 0; k < columns; k++)
                rk_array_set(&found[half], row * columns + k,
                             (rk_scalar){.real = RK_REAL_AT(weights, direction, from, k)});
        }
    }
    return plan->biases ? 4 : 2;
}

/* Leaves X in `native`, followed by the initial states. */
static void pass_states(rk_arena *arena, const rk_recurrence *plan, bool has_directions, rk_case *native) {
    const rk_array states[] = {initial_state(arena, plan, 0, has_directions),
                               initial_state(arena, plan, 1, has_directions)};
    native->input_count = 1;
    if (plan->gates == RK_LSTM_GATES)
        rk_case_add_list(arena, native, states, 2);
    else
        rk_case_add_input(arena, native, states);
}

bool rk_recurrence_to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_recurrence plan;
    if (!read_plain(arena, home, &plan) || plan.peepholes)
        return false;
    rk_array parameters[8];
    size_t count = 0;
    for (int64_t direction = 0; direction < plan.directions; direction++)
        count += aten_parameters(arena, &plan, direction, parameters + count);
    pass_states(arena, &plan, true, native);
    rk_case_add_list(arena, native, parameters, count);
    rk_case_set_bool(arena, native, "has_biases", plan.biases != NULL);
    rk_case_set_int(arena, native, "num_layers", 1);
    rk_case_set_real(arena, native, "dropout", 0);
    rk_case_set_bool(arena, native, "train", false);
    rk_case_set_bool(arena, native, "bidirectional", plan.directions == 2);
    rk_case_set_bool(arena, native, "batch_first", plan.batch_first);
    return true;
}

static void reshape(rk_arena *arena, rk_array *array, rk_shape shape) {
    *array = rk_array_unshared(arena, array);
    array->shape = shape;
}

/* ATen joins the directions along the last axis, and has them first in the final states. */
void rk_arrange_aten_layer(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)bounds;
    bool batch_first = rk_case_int(home, "layout", 0);
    rk_array *all = outputs->items;
    if (!batch_first)
        *all = rk_array_transposed(arena, all, (const int[]){0, 2, 1, 3});
    reshape(arena, all,
            RK_SHAPE(all->shape.dims[0], all->shape.dims[1], all->shape.dims[2] * all->shape.dims[3]));
    for (size_t i = 1; batch_first && i < outputs->count; i++)
        outputs->items[i] = rk_array_transposed(arena, &outputs->items[i], (const int[]){1, 0, 2});
}

bool rk_recurrence_to_aten_cell(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_recurrence plan;
    if (!read_plain(arena, home, &plan) || plan.peepholes || plan.steps != 1 || plan.directions != 1 ||
        plan.batch_first)
        return false;
    rk_array parameters[4], *x = rk_case_input(native, X);
    *x = rk_array_resized(arena, x, RK_SHAPE(plan.batch, plan.features));
    pass_states(arena, &plan, false, native);
    for (size_t i = 0, count = aten_parameters(arena, &plan, 0, parameters); i < count; i++)
        rk_case_add_input(arena, native, &parameters[i]);
    return true;
}

/* A cell gives the final states, of which the first is Y too. */
void rk_arrange_aten_cell(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)home, (void)bounds;
    rk_shape shape = RK_SHAPE(outputs->items->shape.dims[2], outputs->items->shape.dims[3]);
    if (outputs->count == 3)
        outputs->items[1] = outputs->items[2];
    outputs->count = outputs->count == 3 ? 2 : 1;
    for (size_t i = 0; i < outputs->count; i++)
        reshape(arena, &outputs->items[i], shape);
}

/* TF has one matrix for [x, h], with a column for each of ONNX's rows, and one bias. */
static void add_tf_weights(rk_arena *arena, const rk_recurrence *plan, rk_case *native) {
    static const int order[] = {RK_LSTM_INPUT, RK_LSTM_CANDIDATE, RK_LSTM_FORGET, RK_LSTM_OUTPUT},
                     peepholes[] = {RK_LSTM_INPUT, RK_LSTM_FORGET, RK_LSTM_OUTPUT};
    rk_sweep sweep = {.plan = plan};
    int64_t columns = plan->gates * plan->cells;
    rk_array weights = rk_array_new(arena, plan->x.dtype, RK_SHAPE(plan->features + plan->cells, columns)),
             bias = rk_array_new(arena, plan->x.dtype, RK_SHAPE(columns));
    for (int64_t column = 0; column < columns; column++) {
        int64_t from = source_row(plan, order, column);
        rk_array_set(&bias, column,
                     (rk_scalar){.real = rk_sweep_bias(&sweep, 0, from) + rk_sweep_bias(&sweep, 1, from)});
        for (int64_t k = 0; k < weights.shape.dims[0]; k++)
            rk_array_set(&weights, k * columns + column,
                         (rk_scalar){.real = k < plan->features ? RK_REAL_AT(plan->input_weights, 0, from, k)
                                                                : RK_REAL_AT(plan->state_weights, 0, from,
                                                                             k - plan->features)});
    }
    rk_case_add_input(arena, native, &weights);
    for (size_t i = 0; i < RK_COUNT(peepholes); i++) {
        rk_array vector = rk_array_new(arena, plan->x.dtype, RK_SHAPE(plan->cells));
        for (int64_t cell = 0; cell < plan->cells; cell++)
            rk_array_set(&vector, cell,
                         (rk_scalar){.real = rk_sweep_peephole(&sweep, peepholes[i] * plan->cells + cell)});
        rk_case_add_input(arena, native, &vector);
    }
    rk_case_add_input(arena, native, &bias);
}

bool rk_lstm_to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_recurrence plan;
    if (!read_plain(arena, home, &plan) || plan.directions != 1 || plan.batch_first)
        return false;
    const rk_array leading[] = {*rk_case_input(home, X), initial_state(arena, &plan, 1, false),
                                initial_state(arena, &plan, 0, false)};
    native->input_count = 0;
    rk_append_int(arena, native, plan.steps);
    for (size_t i = 0; i < RK_COUNT(leading); i++)
        rk_case_add_input(arena, native, &leading[i]);
    add_tf_weights(arena, &plan, native);
    rk_case_set_real(arena, native, "forget_bias", 0);
    rk_case_set_real(arena, native, "cell_clip", -1);
    rk_case_set_bool(arena, native, "use_peephole", plan.peepholes != NULL);
    return true;
}

/* The hidden states come last, after six tensors that are kept for the gradient. */
void rk_arrange_tf_lstm(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)home, (void)bounds;
    enum { HIDDEN = 6 };
    rk_array hidden = outputs->items[0];
    reshape(arena, &hidden, RK_SHAPE(hidden.shape.dims[0], hidden.shape.dims[2], hidden.shape.dims[3]));
    *outputs = (rk_arrays){RK_NEW(arena, rk_array, HIDDEN + 1), HIDDEN + 1};
    outputs->items[HIDDEN] = hidden;
}
