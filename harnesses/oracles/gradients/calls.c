#include "harnesses/oracles/gradients/calls.h"

#include "harnesses/derivative.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/gradients/vectors.h"

#include <string.h>

enum { MOST_OUTPUTS = 4096 };

static bool takes_derivatives(const rk_catalog *catalog) {
    return catalog->plugin->abilities & RK_TAKES_DERIVATIVES;
}

bool rk_has_derivatives(const rk_catalog *catalog, const char *op) {
    if (!takes_derivatives(catalog))
        return &rk_derivatives_by_script && rk_derivatives_by_script.serves(op);
    size_t count;
    const rk_schema *schema = op ? rk_catalog_find(catalog, op, &count) : NULL;
    return !op || (schema && schema->flags & RK_DIFFERENTIABLE);
}

bool rk_can_derive(const rk_trial *trial) {
    const rk_catalog *catalog = &trial->executor->catalog;
    return rk_has_derivatives(catalog, trial->outcome->lowered.native.op) &&
           (takes_derivatives(catalog) || rk_derivatives_by_script.is_ready());
}

/* An error that says that there is no such derivative is no refusal. */
static bool disclaims(const char *error) {
    static const char *const phrases[] = {
        "not implemented", "not yet implemented", "not differentiable", "not support",
        "unsupported",     "n't support",         "ill-defined",        "if you are going to differentiate"};
    for (size_t i = 0; i < RK_COUNT(phrases); i++)
        if (strcasestr(error, phrases[i]))
            return true;
    return false;
}

/* Calls that differ only in their values need no second thorough check. */
static void derive(const rk_trial *trial, rk_arena *arena, const rk_case *call, rk_derivative derivative,
                   bool is_repeat, rk_outcome *outcome) {
    rk_executor executor = *trial->executor;
    executor.settings.thorough &= !is_repeat;
    rk_case derived = rk_with_derivative(arena, call, derivative);
    if (takes_derivatives(&executor.catalog))
        rk_execute(&executor, arena, &derived, outcome);
    else if (derivative.mode == RK_UNRECORDED)
        rk_execute(&executor, arena, call, outcome);
    else
        rk_derivatives_by_script.derive(trial, arena, &derived, outcome);
    if (outcome->status == RK_INVALID && disclaims(outcome->message.text))
        outcome->status = RK_UNSUPPORTED;
}

void rk_derive(const rk_trial *trial, rk_arena *arena, const rk_case *call, rk_derivative derivative,
               rk_outcome *outcome) {
    derive(trial, arena, call, derivative, derivative.mode == RK_UNRECORDED, outcome);
}

rk_arrays rk_differentiated(rk_arena *arena, const rk_case *call, uint32_t inputs) {
    rk_array *arrays[RK_MAX_INPUTS];
    rk_arrays found = {RK_NEW(arena, rk_array, __builtin_popcount(inputs)), 0};
    for (rk_case_arrays(call, arrays); inputs; inputs &= inputs - 1)
        found.items[found.count++] = *arrays[__builtin_ctz(inputs)];
    return found;
}

static bool evaluate(const rk_local_function *local, const double *point, double *value) {
    const rk_call_function *function = (const rk_call_function *)local;
    static _Thread_local rk_arena scratch;
    rk_arena_reset(&scratch);
    rk_case moved = rk_case_copy(&scratch, function->call);
    const rk_array *next = rk_vector_to_arrays(&scratch, &function->inputs, point).items;
    rk_array *arrays[RK_MAX_INPUTS];
    rk_case_arrays(&moved, arrays);
    for (uint32_t left = function->derivative.inputs; left; left &= left - 1)
        *arrays[__builtin_ctz(left)] = *next++;
    rk_outcome outcome;
    derive(function->trial, &scratch, &moved, function->derivative, true, &outcome);
    return outcome.status == RK_OK && rk_vector_read(&function->outputs, &outcome.outputs, value, NULL);
}

/* NaN counts as too great. */
static void note_magnitude(rk_local_function *local, double value) {
    local->most = isnan(value) ? INFINITY : fmax(local->most, fabs(value));
    local->least = value == 0 ? local->least : fmin(local->least, fabs(value));
}

/* An epsilon only ever widens a denominator, and an infinite attribute is a limit or an order. */
static void note_magnitudes(const rk_trial *trial, const rk_case *call, rk_local_function *local) {
    rk_arrays all = rk_differentiated(trial->arena, call, rk_inexact_tensors(call));
    const double *values = rk_vector_of(trial->arena, &all);
    for (size_t i = 0, count = rk_vector_length(&all); i < count; i++)
        note_magnitude(local, values[i]);
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++) {
        bool is_real = attr->kind == RK_ATTR_FLOAT;
        for (size_t i = 0;
             i < attr->count && (is_real || rk_is_number_attr(trial->outcome->lowered.schema, attr)); i++) {
            double value = is_real ? attr->floats[i] : (double)attr->ints[i];
            if (!isinf(value) && !(strstr(attr->name, "eps") && value > 0 && value < 1))
                note_magnitude(local, value);
        }
    }
}

static size_t narrowest(const rk_arrays *arrays, size_t size) {
    for (size_t k = 0; k < arrays->count; k++)
        if (arrays->items[k].dtype && rk_dtype_size(rk_dtype_part(arrays->items[k].dtype)) < size)
            size = rk_dtype_size(rk_dtype_part(arrays->items[k].dtype));
    return size;
}

bool rk_measure_call(const rk_trial *trial, const rk_case *call, rk_derivative derivative, rk_arrays outputs,
                     rk_call_function *function) {
    rk_arena *arena = trial->arena;
    rk_arrays inputs = rk_differentiated(arena, call, derivative.inputs);
    size_t size = narrowest(&inputs, narrowest(&outputs, sizeof(double)));
    if (size < sizeof(float) || rk_vector_length(&outputs) > MOST_OUTPUTS)
        return false;
    *function = (rk_call_function){.local = {.inputs = rk_vector_length(&inputs),
                                             .outputs = rk_vector_length(&outputs),
                                             .point = rk_vector_of(arena, &inputs),
                                             .value = rk_vector_of(arena, &outputs),
                                             .is_single = size == sizeof(float),
                                             .least = INFINITY,
                                             .evaluate = evaluate},
                                   .trial = trial,
                                   .call = call,
                                   .derivative = derivative,
                                   .inputs = inputs,
                                   .outputs = outputs};
    note_magnitudes(trial, call, &function->local);
    return rk_measure_slopes(arena, &function->local,
                             rk_vector_of_weights(arena, &inputs, rk_tangent_start, false),
                             &function->slopes);
}
