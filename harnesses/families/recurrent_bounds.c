/* Error bounds for recurrent layers: the recurrence again, with an error carried beside each value. */
#include "harnesses/families/recurrent.h"

#include <float.h>

typedef struct estimate {
    double value, error; /* an error that is NaN counts as infinite */
} estimate;

typedef struct sweeping {
    rk_sweep sweep;
    rk_precision precision;
    estimate *input, *hidden, *extra, *next; /* as in the kernel */
} sweeping;

static estimate plus(const sweeping *at, estimate left, estimate right) {
    return (estimate){left.value + right.value,
                      left.error + right.error +
                          rk_dot_error(at->precision, fabs(left.value) + fabs(right.value), 1)};
}

static estimate times(const sweeping *at, estimate left, estimate right) {
    double product = left.value * right.value, tiny = at->precision.tiny;
    return (estimate){product, (left.error + tiny) * (fabs(right.value) + right.error) +
                                   (right.error + tiny) * fabs(left.value) +
                                   rk_dot_error(at->precision, fabs(product), 1)};
}

static estimate complement(const sweeping *at, estimate gate) {
    return plus(at, (estimate){1, 0}, (estimate){-gate.value, gate.error});
}

/* One element of vector * weights^T + bias, for the input (`half` 0) or the state. A library may add both
 * halves in one sum. */
static estimate affine(const sweeping *at, int half, const estimate *vector, int64_t row) {
    const rk_recurrence *plan = at->sweep.plan;
    const rk_tensor *weights = half ? plan->state_weights : plan->input_weights;
    estimate sum = {rk_sweep_bias(&at->sweep, half, row), 0};
    double size = fabs(sum.value), tiny = at->precision.tiny;
    for (int64_t k = 0; k < weights->shape.dims[2]; k++) {
        double weight = RK_REAL_AT(weights, at->sweep.direction, row, k);
        sum.value += weight * vector[k].value;
        sum.error += fabs(weight) * (vector[k].error + tiny) + fabs(vector[k].value) * tiny;
        size += fabs(weight * vector[k].value);
    }
    sum.error += rk_dot_error(at->precision, 2 * size, (double)(plan->features + plan->cells + 2));
    return sum;
}

/* Libraries approximate the functions to an absolute accuracy. */
static estimate activate(const sweeping *at, int use, estimate argument) {
    double value = rk_sweep_activate(&at->sweep, use, argument.value);
    double spread = fmax(rk_sweep_activate(&at->sweep, use, argument.value + argument.error) - value,
                         value - rk_sweep_activate(&at->sweep, use, argument.value - argument.error));
    double ulps = at->precision.epsilon > FLT_EPSILON ? 4 : 16;
    return (estimate){value, isfinite(argument.error)
                                 ? spread + ulps * at->precision.epsilon * (1 + fabs(value))
                                 : INFINITY};
}

static estimate joined(const sweeping *at, int64_t row) {
    return plus(at, affine(at, 0, at->input, row), affine(at, 1, at->hidden, row));
}

static estimate gate(const sweeping *at, int64_t row, estimate memory) {
    estimate sum = joined(at, row);
    if (at->sweep.plan->peepholes)
        sum = plus(at, sum, times(at, (estimate){rk_sweep_peephole(&at->sweep, row), 0}, memory));
    return activate(at, RK_FOR_GATES, sum);
}

static void step_lstm(const sweeping *at) {
    const rk_recurrence *plan = at->sweep.plan;
    for (int64_t cell = 0, cells = plan->cells; cell < cells; cell++) {
        estimate memory = at->extra[cell], input = gate(at, RK_LSTM_INPUT * cells + cell, memory);
        estimate forget =
            plan->coupled ? complement(at, input) : gate(at, RK_LSTM_FORGET * cells + cell, memory);
        estimate candidate = activate(at, RK_FOR_CANDIDATE, joined(at, RK_LSTM_CANDIDATE * cells + cell));
        memory = at->extra[cell] = plus(at, times(at, forget, memory), times(at, input, candidate));
        at->next[cell] =
            times(at, gate(at, RK_LSTM_OUTPUT * cells + cell, memory), activate(at, RK_FOR_CELL, memory));
        /* The spec calls it the cell's clip, but applies it to the inputs of activations. */
        if (fabs(memory.value) + memory.error > plan->clip)
            at->next[cell].error = at->extra[cell].error = INFINITY;
    }
}

static void step_gru(const sweeping *at) {
    int64_t cells = at->sweep.plan->cells;
    bool late = at->sweep.plan->resets_late;
    for (int64_t cell = 0; cell < cells; cell++)
        at->extra[cell] =
            times(at, gate(at, RK_GRU_RESET * cells + cell, (estimate){0}),
                  late ? affine(at, 1, at->hidden, RK_GRU_CANDIDATE * cells + cell) : at->hidden[cell]);
    for (int64_t cell = 0; cell < cells; cell++) {
        int64_t row = RK_GRU_CANDIDATE * cells + cell;
        estimate recalled = late ? at->extra[cell] : affine(at, 1, at->extra, row);
        estimate candidate =
            activate(at, RK_FOR_CANDIDATE, plus(at, affine(at, 0, at->input, row), recalled));
        estimate update = gate(at, RK_GRU_UPDATE * cells + cell, (estimate){0});
        at->next[cell] =
            plus(at, times(at, complement(at, update), candidate), times(at, update, at->hidden[cell]));
    }
}

static void set_bound(rk_tolerance *query, size_t output, int64_t place, double error) {
    if (output < query->bounds.count)
        ((double *)query->bounds.items[output].values)[place] = isnan(error) ? INFINITY : error;
}

static void bound_sweep(rk_tolerance *query, sweeping *at) {
    const rk_sweep *sweep = &at->sweep;
    const rk_recurrence *plan = sweep->plan;
    for (int64_t cell = 0; cell < plan->cells; cell++) {
        at->hidden[cell] = (estimate){rk_sweep_initial(sweep, 0, cell), 0};
        at->extra[cell] = (estimate){rk_sweep_initial(sweep, 1, cell), 0};
    }
    for (int64_t turn = 0; turn < sweep->length; turn++) {
        int64_t step = rk_sweep_step(sweep, turn);
        for (int64_t k = 0; k < plan->features; k++)
            at->input[k] = (estimate){RK_REAL_AT(&plan->x, step, sweep->item, k), 0};
        (plan->gates == RK_LSTM_GATES ? step_lstm : step_gru)(at);
        for (int64_t cell = 0; cell < plan->cells; cell++) {
            at->hidden[cell] = at->next[cell];
            set_bound(query, 0, rk_sweep_place(sweep, step, cell), at->next[cell].error);
            set_bound(query, 1, rk_sweep_final_place(sweep, cell), at->next[cell].error);
            set_bound(query, 2, rk_sweep_final_place(sweep, cell), at->extra[cell].error);
        }
    }
}

/* The spec says nothing of Y beyond a sequence's length, nor of the final states after no step. */
void rk_tolerate_recurrence(rk_tolerance *query) {
    rk_recurrence plan;
    for (size_t output = 0; output < query->bounds.count; output++)
        rk_tolerate_evenly(query, output, INFINITY);
    if (!rk_recurrence_of(query->arena, query->item, &plan) || rk_array_count(query->bounds.items) == 0)
        return;
    estimate *all = RK_NEW(query->arena, estimate, (size_t)(3 * plan.cells + plan.features));
    sweeping at = {.precision = rk_limited_by((rk_precision){0}, plan.x.dtype),
                   .hidden = all,
                   .extra = all + plan.cells,
                   .next = all + 2 * plan.cells,
                   .input = all + 3 * plan.cells};
    for (int64_t direction = 0; direction < plan.directions; direction++)
        for (int64_t item = 0; item < plan.batch; item++) {
            at.sweep = rk_sweep_of(&plan, direction, item);
            bound_sweep(query, &at);
        }
}
