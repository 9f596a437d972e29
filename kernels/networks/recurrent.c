/* ONNX's LSTM and GRU layers. Y is 0 beyond a sequence's length. */
#include "kernels/networks/recurrent.h"

/* Each has a value for every cell. `extra` is an LSTM's cell state, or a GRU's state after the reset gate. */
typedef struct states {
    double *hidden, *extra, *next;
} states;

/* One element of Xt * W^T + Wb. */
static double from_input(const rk_sweep *sweep, int64_t step, int64_t row) {
    const rk_recurrence *plan = sweep->plan;
    double sum = rk_sweep_bias(sweep, 0, row);
    for (int64_t k = 0; k < plan->features; k++)
        sum += RK_REAL_AT(&plan->x, step, sweep->item, k) *
               RK_REAL_AT(plan->input_weights, sweep->direction, row, k);
    return sum;
}

/* One element of state * R^T + Rb. */
static double from_state(const rk_sweep *sweep, const double *state, int64_t row) {
    double sum = rk_sweep_bias(sweep, 1, row);
    for (int64_t k = 0; k < sweep->plan->cells; k++)
        sum += state[k] * RK_REAL_AT(sweep->plan->state_weights, sweep->direction, row, k);
    return sum;
}

/* `memory` is what the gate's peephole sees. */
static double gate(const rk_sweep *sweep, int64_t step, const states *now, int64_t row, double memory) {
    return rk_sweep_activate(sweep, RK_FOR_GATES,
                             from_input(sweep, step, row) + from_state(sweep, now->hidden, row) +
                                 (sweep->plan->peepholes ? rk_sweep_peephole(sweep, row) * memory : 0));
}

static void step_lstm(const rk_sweep *sweep, int64_t step, const states *now) {
    for (int64_t cell = 0, cells = sweep->plan->cells; cell < cells; cell++) {
        int64_t row = RK_LSTM_CANDIDATE * cells + cell;
        double candidate = rk_sweep_activate(
            sweep, RK_FOR_CANDIDATE, from_input(sweep, step, row) + from_state(sweep, now->hidden, row));
        double memory = now->extra[cell],
               input = gate(sweep, step, now, RK_LSTM_INPUT * cells + cell, memory);
        double forget =
            sweep->plan->coupled ? 1 - input : gate(sweep, step, now, RK_LSTM_FORGET * cells + cell, memory);
        memory = now->extra[cell] = forget * memory + input * candidate;
        now->next[cell] = gate(sweep, step, now, RK_LSTM_OUTPUT * cells + cell, memory) *
                          rk_sweep_activate(sweep, RK_FOR_CELL, memory);
    }
}

static void step_gru(const rk_sweep *sweep, int64_t step, const states *now) {
    int64_t cells = sweep->plan->cells;
    bool late = sweep->plan->resets_late;
    for (int64_t cell = 0; cell < cells; cell++)
        now->extra[cell] =
            gate(sweep, step, now, RK_GRU_RESET * cells + cell, 0) *
            (late ? from_state(sweep, now->hidden, RK_GRU_CANDIDATE * cells + cell) : now->hidden[cell]);
    for (int64_t cell = 0; cell < cells; cell++) {
        int64_t row = RK_GRU_CANDIDATE * cells + cell;
        double recalled = late ? now->extra[cell] : from_state(sweep, now->extra, row);
        double candidate =
            rk_sweep_activate(sweep, RK_FOR_CANDIDATE, from_input(sweep, step, row) + recalled);
        double update = gate(sweep, step, now, RK_GRU_UPDATE * cells + cell, 0);
        now->next[cell] = (1 - update) * candidate + update * now->hidden[cell];
    }
}

/* `out` is Y, Y_h and Y_c. */
static void run_sweep(const rk_sweep *sweep, const states *now, const rk_tensor *out) {
    const rk_recurrence *plan = sweep->plan;
    for (int64_t cell = 0; cell < plan->cells; cell++) {
        now->hidden[cell] = rk_sweep_initial(sweep, 0, cell);
        now->extra[cell] = rk_sweep_initial(sweep, 1, cell);
    }
    for (int64_t turn = 0; turn < plan->steps; turn++) {
        bool within = turn < sweep->length;
        int64_t step = within ? rk_sweep_step(sweep, turn) : turn;
        if (within) {
            (plan->gates == RK_LSTM_GATES ? step_lstm : step_gru)(sweep, step, now);
            memcpy(now->hidden, now->next, (size_t)plan->cells * sizeof *now->next);
        }
        for (int64_t cell = 0; cell < plan->cells; cell++)
            rk_put_real(&out[0], rk_sweep_place(sweep, step, cell), within ? now->hidden[cell] : 0);
    }
    for (int64_t cell = 0; cell < plan->cells; cell++) {
        rk_put_real(&out[1], rk_sweep_final_place(sweep, cell), now->hidden[cell]);
        rk_put_real(&out[2], rk_sweep_final_place(sweep, cell), now->extra[cell]);
    }
}

static rk_status run_layer(rk_call *call, int64_t gates) {
    rk_recurrence plan;
    RK_TRY(rk_recurrence_read(call, gates, &plan));
    int64_t cells = plan.cells;
    rk_shape sweeps =
        plan.batch_first ? RK_SHAPE(plan.batch, plan.directions) : RK_SHAPE(plan.directions, plan.batch);
    rk_shape all = plan.batch_first ? RK_SHAPE(plan.batch, plan.steps, plan.directions, cells)
                                    : RK_SHAPE(plan.steps, plan.directions, plan.batch, cells);
    RK_TRY(rk_spend(call, rk_shape_count(&all), gates * (plan.features + cells)));

    rk_tensor out[3], scratch;
    RK_TRY(rk_output(call, plan.x.dtype, all, &out[0]));
    for (size_t i = 1; i < 3; i++)
        RK_TRY((i < call->wanted_outputs ? rk_output : rk_scratch)(
            call, plan.x.dtype, RK_SHAPE(sweeps.dims[0], sweeps.dims[1], cells), &out[i]));
    RK_TRY(rk_scratch(call, RK_FLOAT64, RK_SHAPE(3, cells), &scratch));
    double *values = scratch.data;
    for (int64_t direction = 0; direction < plan.directions; direction++)
        for (int64_t item = 0; item < plan.batch; item++) {
            rk_sweep sweep = rk_sweep_of(&plan, direction, item);
            run_sweep(&sweep, &(states){values, values + cells, values + 2 * cells}, out);
        }
    return RK_OK;
}

rk_status rk_kernel_lstm(rk_call *call) {
    return run_layer(call, RK_LSTM_GATES);
}

rk_status rk_kernel_gru(rk_call *call) {
    return run_layer(call, RK_GRU_GATES);
}
