#include "kernels/networks/recurrent.h"

#include <math.h>

#define SHARED_ATTRS "activation_alpha activation_beta activations clip direction hidden_size layout"

enum { X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, P, INPUTS };

static double sigmoid(double value) {
    return 1 / (1 + exp(-value));
}

static double relu(double value) {
    return value < 0 ? 0 : value;
}

static double softsign(double value) {
    return value / (1 + fabs(value));
}

/* The spec leaves open which of the other functions takes which item of activation_alpha and activation_beta.
 */
static rk_status find_activation(rk_call *call, const char *name, double (**function)(double)) {
    static const struct {
        const char *name;
        double (*function)(double);
    } known[] = {{"Sigmoid", sigmoid}, {"Tanh", tanh}, {"Relu", relu}, {"Softsign", softsign}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return *function = known[i].function, RK_OK;
    return RK_FAIL(&call->message, RK_UNSUPPORTED,
                   "an activation is \"%s\"; the kernels have Sigmoid, Tanh, Relu and Softsign", name);
}

static rk_status read_activations(rk_call *call, rk_recurrence *plan) {
    const rk_attr *names = rk_attr_find(call->attrs, call->attr_count, "activations");
    size_t uses = (size_t)plan->gates - 1, count = uses * (size_t)plan->directions;
    RK_REQUIRE(call, !names || (names->kind == RK_ATTR_STRING && names->count == count),
               "activations must be a list of %zu names", count);
    for (size_t i = 0; i < count; i++)
        RK_TRY(find_activation(call,
                               names      ? names->strings[i]
                               : i % uses ? "Tanh"
                                          : "Sigmoid",
                               &plan->activations[i / uses][i % uses]));
    return RK_OK;
}

static rk_status read_attrs(rk_call *call, rk_recurrence *plan) {
    int64_t late = 0;
    RK_TRY(rk_attr_word(call, "direction", "forward reverse bidirectional", &plan->direction));
    RK_TRY(rk_attr_flag(call, "layout", &plan->batch_first));
    RK_TRY(rk_attr_flag(call, "input_forget", &plan->coupled));
    RK_TRY(rk_attr_int(call, "linear_before_reset", &late));
    RK_TRY(rk_attr_real(call, "clip", &plan->clip));
    RK_REQUIRE(call, plan->clip > 0, "clip is %g; it must be positive", plan->clip);
    plan->resets_late = late != 0;
    plan->directions = plan->direction == RK_BIDIRECTIONAL ? 2 : 1;
    return read_activations(call, plan);
}

static rk_status read_weights(rk_call *call, rk_recurrence *plan) {
    plan->input_weights = &call->inputs[W];
    plan->state_weights = &call->inputs[R];
    plan->biases = rk_input_at(call, B);
    plan->peepholes = rk_input_at(call, P);
    RK_TRY(rk_expect_rank(call, plan->state_weights, "R", 3, 3));
    plan->cells = plan->state_weights->shape.dims[2];
    RK_TRY(rk_attr_int(call, "hidden_size", &plan->cells));
    RK_REQUIRE(call, plan->cells > 0 && plan->cells <= INT32_MAX,
               "hidden_size is %" PRId64 "; it must be 1 to %d", plan->cells, INT32_MAX);
    int64_t rows = plan->gates * plan->cells;
    RK_TRY(rk_expect_shape(call, plan->input_weights, "W", RK_SHAPE(plan->directions, rows, plan->features)));
    RK_TRY(rk_expect_shape(call, plan->state_weights, "R", RK_SHAPE(plan->directions, rows, plan->cells)));
    RK_TRY(rk_expect_shape(call, plan->biases, "B", RK_SHAPE(plan->directions, 2 * rows)));
    return rk_expect_shape(call, plan->peepholes, "P", RK_SHAPE(plan->directions, 3 * plan->cells));
}

static rk_status read_states(rk_call *call, rk_recurrence *plan) {
    rk_shape shape = plan->batch_first ? RK_SHAPE(plan->batch, plan->directions, plan->cells)
                                       : RK_SHAPE(plan->directions, plan->batch, plan->cells);
    for (size_t i = 0; i < 2; i++) {
        const rk_tensor *given = rk_input_at(call, INITIAL_H + i);
        RK_TRY(rk_expect_shape(call, given, i ? "initial_c" : "initial_h", shape));
        if (given)
            plan->initial[i] = rk_view_swapped(*given, 0, plan->batch_first);
    }
    const rk_tensor *lengths = plan->lengths = rk_input_at(call, LENGTHS);
    RK_TRY(rk_expect_shape(call, lengths, "sequence_lens", RK_SHAPE(plan->batch)));
    for (int64_t item = 0; lengths && item < plan->batch; item++) {
        int64_t length = rk_sweep_of(plan, 0, item).length;
        RK_REQUIRE(call, length >= 0 && length <= plan->steps,
                   "sequence_lens holds %" PRId64 "; it must be 0 to %" PRId64, length, plan->steps);
    }
    return RK_OK;
}

rk_status rk_recurrence_read(rk_call *call, int64_t gates, rk_recurrence *plan) {
    *plan = (rk_recurrence){.gates = gates, .clip = INFINITY};
    RK_TRY(gates == RK_LSTM_GATES ? rk_expect(call, 3, INPUTS, SHARED_ATTRS " input_forget")
                                  : rk_expect(call, 3, INITIAL_C, SHARED_ATTRS " linear_before_reset"));
    RK_REQUIRE(call, call->wanted_outputs < (size_t)gates, "%zu outputs are wanted; there are %" PRId64,
               call->wanted_outputs, gates - 1);
    RK_TRY(rk_expect_dtype(call, &call->inputs[X], "X", RK_FLOATS));
    for (size_t i = W; i < INPUTS; i++)
        RK_TRY(rk_expect_dtype(call, rk_input_at(call, i),
                               i == LENGTHS ? "sequence_lens" : "a weight or a state",
                               RK_ONLY(i == LENGTHS ? RK_INT32 : call->inputs[X].dtype)));
    RK_TRY(rk_expect_rank(call, &call->inputs[X], "X", 3, 3));
    RK_TRY(read_attrs(call, plan));
    plan->x = rk_view_swapped(call->inputs[X], 0, plan->batch_first);
    plan->steps = plan->x.shape.dims[0];
    plan->batch = plan->x.shape.dims[1];
    plan->features = plan->x.shape.dims[2];
    RK_TRY(read_weights(call, plan));
    return read_states(call, plan);
}

rk_sweep rk_sweep_of(const rk_recurrence *plan, int64_t direction, int64_t item) {
    int64_t length =
        plan->lengths ? rk_get(plan->lengths, RK_OFFSET_AT(plan->lengths, item)).sint : plan->steps;
    return (rk_sweep){plan, direction, item, length, direction == 1 || plan->direction == RK_REVERSE};
}

int64_t rk_sweep_step(const rk_sweep *sweep, int64_t turn) {
    return sweep->backwards ? sweep->length - 1 - turn : turn;
}

double rk_sweep_initial(const rk_sweep *sweep, int state, int64_t cell) {
    const rk_tensor *given = &sweep->plan->initial[state];
    return given->dtype ? RK_REAL_AT(given, sweep->direction, sweep->item, cell) : 0;
}

double rk_sweep_bias(const rk_sweep *sweep, int half, int64_t row) {
    const rk_recurrence *plan = sweep->plan;
    return plan->biases ? RK_REAL_AT(plan->biases, sweep->direction, half * plan->gates * plan->cells + row)
                        : 0;
}

double rk_sweep_peephole(const rk_sweep *sweep, int64_t row) {
    return sweep->plan->peepholes ? RK_REAL_AT(sweep->plan->peepholes, sweep->direction, row) : 0;
}

double rk_sweep_activate(const rk_sweep *sweep, int use, double value) {
    double clip = sweep->plan->clip;
    return sweep->plan->activations[sweep->direction][use](fabs(value) > clip ? copysign(clip, value)
                                                                              : value);
}

int64_t rk_sweep_place(const rk_sweep *sweep, int64_t step, int64_t cell) {
    const rk_recurrence *plan = sweep->plan;
    int64_t row = plan->batch_first
                      ? (sweep->item * plan->steps + step) * plan->directions + sweep->direction
                      : (step * plan->directions + sweep->direction) * plan->batch + sweep->item;
    return row * plan->cells + cell;
}

int64_t rk_sweep_final_place(const rk_sweep *sweep, int64_t cell) {
    const rk_recurrence *plan = sweep->plan;
    int64_t row = plan->batch_first ? sweep->item * plan->directions + sweep->direction
                                    : sweep->direction * plan->batch + sweep->item;
    return row * plan->cells + cell;
}
