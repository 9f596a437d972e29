#include "harnesses/oracles/graphs/propagated.h"

#include "harnesses/oracles/comparison/bounds.h"

#include <math.h>

/* A value that sits on a step crosses it in about every second round, so all of them miss it less than once
 * in a million. */
enum { ROUNDS = 24, MARGIN = 4 };
/* Of an element and of its result's greatest, for a fused operator that uses another formula. */
#define OWN_SLACK 1e-3
#define SHARED_SLACK 1e-4

typedef struct mover {
    const rk_survey *survey;
    int round;
    rk_choices choices;
} mover;

/* The first two rounds move every value one way. Every third goes only part of the way, since a whole step
 * may carry a value past a pole. */
static void move(mover *state, const rk_node_error *error, const rk_array *listed, rk_array *output) {
    bool is_float = rk_dtype_in(output->dtype, RK_FLOATS);
    for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
        double value = rk_array_real(output, i), step = listed ? rk_array_real(listed, i) : 0;
        if (is_float && error->relative > 0)
            step += error->relative * fabs(value) + error->absolute + rk_dtype_tiny(output->dtype);
        else if (!is_float && error->is_quantised)
            step = 1;
        if (is_float && state->round % 3 == 2)
            step *= (double)(1 + rk_choose(&state->choices, 16)) / 16;
        bool rises = state->round < 2 ? state->round : rk_choose(&state->choices, 2);
        if (step > 0 && isfinite(step))
            rk_array_set(output, i, rk_scalar_from_real(output->dtype, rises ? value + step : value - step));
    }
}

static rk_status run_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                          rk_arrays *outputs, rk_message *message) {
    mover *state = context;
    const rk_node_error *error = &state->survey->errors[node - state->survey->item->graph->nodes];
    rk_outcome outcome;
    rk_execute_plainly(state->survey->executor, arena, node, call, &outcome);
    if (outcome.status != RK_OK)
        return RK_FAIL(message, RK_INVALID, "it does not take the moved values");
    *outputs = outcome.outputs;
    for (size_t k = 0; !error->is_open && k < outputs->count; k++) {
        const rk_array *listed = rk_has_output(&error->listed, k) ? &error->listed.items[k] : NULL;
        if (listed && !rk_shape_equal(&listed->shape, &outputs->items[k].shape))
            return RK_FAIL(message, RK_INVALID, "the moved values change its shape");
        if (rk_dtype_in(outputs->items[k].dtype, RK_NUMBERS))
            move(state, error, listed, &outputs->items[k]);
    }
    return RK_OK;
}

bool rk_run_moved(const rk_survey *survey, rk_arena *arena, int round, rk_arrays *results) {
    mover state = {survey, round, rk_choices_of_seed((uint64_t)round)};
    return rk_graph_run(arena, survey->item, run_node, &state, results, NULL) == RK_OK;
}

static rk_array least_bounds(rk_arena *arena, const rk_survey *survey, size_t k, const rk_array *actual) {
    const rk_array *result = &survey->results.items[k];
    rk_array bounds = rk_array_new(arena, RK_FLOAT64, result->shape);
    if (!rk_error_of(survey, survey->item->graph->results[k])->is_rounded ||
        !rk_dtype_in(result->dtype, RK_FLOATS))
        return bounds;
    double *values = bounds.values, shared = SHARED_SLACK * rk_scale_of(result);
    bool may_overflow = survey->is_strained && actual && rk_same_form(result, actual);
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        double size = fabs(rk_array_real(result, i));
        bool is_lost = !isfinite(size) || (may_overflow && !isfinite(rk_array_real(actual, i)));
        values[i] = is_lost ? INFINITY : shared + OWN_SLACK * size;
    }
    return bounds;
}

/* An integer that jumps sits on a step and has no bound, unless it is a quantised number. Nor has a float
 * that keeps no digit. */
static void widen(rk_array *bounds, const rk_array *least, const rk_array *result, const rk_array *moved,
                  bool is_continuous) {
    double *values = bounds->values;
    double least_size = rk_dtype_in(result->dtype, RK_FLOATS) ? fmax(rk_scale_of(result) / 64, 1) : INFINITY;
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        double distance = rk_distance(result, moved, i),
               lost = fmax(fabs(rk_array_real(result, i)), least_size) / 4;
        bool jumps = !(distance <= lost) || (distance > 0 && !is_continuous);
        values[i] = fmax(values[i], jumps ? INFINITY : rk_array_real(least, i) + MARGIN * distance);
    }
}

bool rk_bound_propagated(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const rk_survey *survey = claim->context;
    const rk_arrays *results = &claim->expected, *actual = &trial->outcome->outputs;
    const char *const *names = survey->item->graph->results;
    rk_array *least = RK_NEW(trial->arena, rk_array, results->count);
    *bounds = (rk_arrays){RK_NEW(trial->arena, rk_array, results->count), results->count};
    bool is_rounded = false;
    for (size_t k = 0; k < results->count; k++) {
        least[k] = least_bounds(trial->arena, survey, k, k < actual->count ? &actual->items[k] : NULL);
        bounds->items[k] = rk_array_unshared(trial->arena, &least[k]);
        is_rounded |= rk_error_of(survey, names[k])->is_rounded;
    }
    for (int round = 0; is_rounded && round < ROUNDS; round++) {
        if (!rk_first_difference(claim, actual, bounds).difference)
            break;
        RK_SCOPED_ARENA(scratch);
        rk_arrays moved;
        if (!rk_run_moved(survey, &scratch, round, &moved))
            return false;
        for (size_t k = 0; k < results->count; k++) {
            const rk_array *result = &results->items[k];
            if (!rk_has_output(results, k))
                continue;
            if (!rk_same_form(result, &moved.items[k]))
                return false;
            widen(&bounds->items[k], &least[k], result, &moved.items[k],
                  rk_dtype_in(result->dtype, RK_FLOATS) || rk_error_of(survey, names[k])->is_quantised);
        }
    }
    return true;
}
