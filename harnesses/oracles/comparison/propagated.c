#include "harnesses/oracles/comparison/propagated.h"

#include "case/graph.h"
#include "harnesses/oracles/comparison/bounds.h"

#include <math.h>

enum { ROUNDS = 10, MARGIN = 16, LEAST_ULPS = 2 };
/* Of a result's greatest value, for a fused operator that uses another formula. It is ONNX's own tolerance.
 */
#define SLACK 1e-3

typedef struct shaking {
    const rk_executor *executor;
    int round;
    rk_choices choices;
} shaking;

static bool is_finite(const rk_array *array) {
    for (int64_t i = 0, count = array->dtype ? rk_array_stored(array) : 0; i < count; i++)
        if (!isfinite(rk_magnitude(array, i)))
            return false;
    return true;
}

/* The first two rounds move every value one way, which finds any step that a value sits on. */
static void shake(shaking *state, rk_array *output, const rk_array *bounds) {
    for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
        double value = rk_array_real(output, i), step = rk_array_real(bounds, i);
        if (rk_dtype_in(output->dtype, RK_FLOATS))
            step += LEAST_ULPS * rk_dtype_epsilon(output->dtype) * fabs(value) + rk_dtype_tiny(output->dtype);
        bool rises = state->round < 2 ? state->round : rk_choose(&state->choices, 2);
        if (step > 0)
            rk_array_set(output, i, rk_scalar_from_real(output->dtype, rises ? value + step : value - step));
    }
}

static rk_status run_shaken(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                            rk_arrays *outputs, rk_message *message) {
    shaking *state = context;
    rk_outcome outcome;
    rk_execute_node(state->executor, arena, node, call, &outcome);
    rk_trial trial = {.executor = state->executor,
                      .arena = arena,
                      .item = call,
                      .shown = rk_solve(state->executor, arena, *call),
                      .outcome = &outcome};
    if (outcome.status != RK_OK || !trial.shown.described)
        return RK_FAIL(message, RK_INVALID, "it does not take the moved values");
    rk_arrays bounds = rk_allowed_errors(&trial);
    *outputs = outcome.outputs;
    for (size_t k = 0; k < outputs->count; k++) {
        rk_array *output = &outputs->items[k];
        if (output->dtype == RK_NO_DTYPE)
            continue;
        if (!rk_has_output(&bounds, k) || !rk_shape_equal(&bounds.items[k].shape, &output->shape) ||
            rk_dtype_in(output->dtype, RK_COMPLEX) || !is_finite(output) || !is_finite(&bounds.items[k]))
            return RK_FAIL(message, RK_INVALID, "its error has no bound");
        shake(state, output, &bounds.items[k]);
    }
    return RK_OK;
}

/* One figure for all elements, since a round need not move each of them as far as it can go. */
static bool widen(rk_array *bound, const rk_array *result, const rk_array *moved, double slack) {
    if (!rk_same_form(result, moved) || !is_finite(moved))
        return false;
    double *value = bound->values;
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        double distance = rk_distance(result, moved, i);
        bool jumps = distance > 0 && !rk_dtype_in(result->dtype, RK_FLOATS);
        *value = fmax(*value, jumps ? INFINITY : slack + MARGIN * distance);
    }
    return true;
}

bool rk_bound_propagated(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const rk_arrays *results = &claim->expected, *actual = &trial->outcome->outputs;
    double *slack = RK_NEW(trial->arena, double, results->count);
    *bounds = (rk_arrays){RK_NEW(trial->arena, rk_array, results->count), results->count};
    for (size_t k = 0; k < results->count; k++) {
        slack[k] = SLACK * rk_scale_of(&results->items[k]);
        bounds->items[k] =
            rk_array_filled(trial->arena, RK_FLOAT64, results->items[k].shape, (rk_scalar){.real = slack[k]});
        if (k < actual->count && !is_finite(&actual->items[k]))
            return false;
    }
    if (!rk_first_difference(claim, actual, bounds).difference)
        return true;
    shaking state = {.executor = trial->executor, .choices = rk_choices_of_seed(0)};
    for (; state.round < ROUNDS; state.round++) {
        RK_SCOPED_ARENA(scratch);
        rk_arrays moved;
        if (rk_graph_run(&scratch, trial->item, run_shaken, &state, &moved, NULL) != RK_OK)
            return false;
        for (size_t k = 0; k < results->count; k++)
            if (!widen(&bounds->items[k], &results->items[k], &moved.items[k], slack[k]))
                return false;
    }
    return true;
}
