#include "harnesses/oracles/comparison/bounds.h"

#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/search/large.h"

#include <math.h>

enum { REPEATS = 3, NUDGES = 12, MOST_NUDGED = 1 << 20 };

static bool is_inexact(rk_dtype dtype) {
    return rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX);
}

rk_arrays rk_exact_bounds(rk_arena *arena, const rk_arrays *outputs) {
    rk_arrays bounds = {RK_NEW(arena, rk_array, outputs->count), outputs->count};
    for (size_t i = 0; i < outputs->count; i++)
        bounds.items[i] = rk_array_new(arena, RK_FLOAT64, outputs->items[i].shape);
    return bounds;
}

rk_arrays rk_arranged_reference(rk_arena *arena, const rk_solved *solved, const rk_translation *way) {
    rk_arrays outputs = solved->reference;
    if (way && way->arrange) {
        outputs.items = rk_arena_copy(arena, outputs.items, outputs.count * sizeof *outputs.items);
        way->arrange(arena, &solved->item, &outputs, false);
    }
    return outputs;
}

rk_arrays rk_described_bounds(rk_arena *arena, const rk_solved *solved, const rk_translation *way) {
    rk_tolerance query = {arena, &solved->item, &solved->reference,
                          rk_exact_bounds(arena, &solved->reference)};
    if (solved->described->tolerance)
        solved->described->tolerance(&query);
    if (way && way->arrange)
        way->arrange(arena, &solved->item, &query.bounds, true);
    return query.bounds;
}

/* The bounds of a float output, where there is one for each element; otherwise NULL. */
static double *float_bounds(const rk_arrays *outputs, rk_arrays *bounds, size_t k) {
    const rk_array *output = &outputs->items[k];
    bool matching = k < bounds->count && rk_array_count(output) == rk_array_stored(&bounds->items[k]);
    return matching && is_inexact(output->dtype) ? bounds->items[k].values : NULL;
}

void rk_add_accuracy(const rk_arrays *outputs, double accuracy, rk_arrays *bounds) {
    for (size_t k = 0; k < outputs->count; k++) {
        double *values = float_bounds(outputs, bounds, k);
        for (int64_t i = 0, count = values ? rk_array_count(&outputs->items[k]) : 0; i < count; i++) {
            double size = rk_magnitude(&outputs->items[k], i);
            values[i] += isfinite(size) ? accuracy * fmax(size, 1) : 0;
        }
    }
}

rk_arrays rk_allowed_errors(const rk_trial *trial) {
    const rk_plugin *plugin = trial->executor->catalog.plugin;
    rk_arrays bounds = rk_described_bounds(trial->arena, &trial->shown, trial->outcome->lowered.translation);
    double accuracy = plugin->accuracy ? plugin->accuracy(trial->outcome->lowered.native.op) : 0;
    if (accuracy > 0) {
        rk_arrays expected =
            rk_arranged_reference(trial->arena, &trial->shown, trial->outcome->lowered.translation);
        rk_add_accuracy(&expected, accuracy, &bounds);
    }
    return bounds;
}

void rk_loosen(rk_arrays *bounds, const rk_arrays *outputs, double factor) {
    for (size_t k = 0; k < bounds->count && k < outputs->count; k++) {
        double *values = float_bounds(outputs, bounds, k);
        for (int64_t i = 0, count = values ? rk_array_count(&outputs->items[k]) : 0; i < count; i++)
            values[i] *= factor;
    }
}

bool rk_repeats(const rk_executor *executor, rk_arena *arena, const rk_case *item, const rk_arrays *outputs) {
    /* A large call may take seconds, and triage replays it several times anyway. */
    for (int i = 0, repeats = rk_case_is_large(item) ? 0 : REPEATS; i < repeats; i++) {
        rk_outcome again;
        rk_execute(executor, arena, item, &again);
        if (again.status != RK_OK || !rk_same_outputs(&again.outputs, outputs))
            return false;
    }
    return true;
}

/* The first two rounds move every value one way, which finds any step that a value sits on. */
static void nudge(rk_arena *arena, rk_array *array, int round, rk_choices *choices) {
    if (!is_inexact(array->dtype))
        return;
    if (rk_has_zero_stride(array))
        array->has_strides = false;
    if (array->is_fill && rk_array_count(array) > MOST_NUDGED)
        array->values = rk_arena_copy(arena, array->values, rk_dtype_size(array->dtype));
    else
        *array = rk_array_unshared(arena, array);
    rk_dtype part = rk_dtype_part(array->dtype);
    double epsilon = rk_dtype_epsilon(part), tiny = rk_dtype_tiny(part), huge = rk_dtype_huge(part);
    for (int64_t i = 0, count = rk_array_stored(array) * (part == array->dtype ? 1 : 2); i < count; i++) {
        double value = rk_load(part, array->values, i).real;
        double steps = round < 2 ? 4 * round - 2 : (double)rk_choose(choices, 5) - 2;
        if (isfinite(value))
            rk_store(part, array->values, i,
                     (rk_scalar){
                         .real = fmax(-huge, fmin(value + steps * fmax(epsilon * fabs(value), tiny), huge))});
    }
}

static void widen_to_cover(const rk_array *output, const rk_array *moved, double *bounds) {
    for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
        double distance = rk_distance(output, moved, i);
        bool jumps = isnan(distance) || (distance > 0 && !is_inexact(output->dtype));
        bounds[i] = jumps ? INFINITY : fmax(bounds[i], distance);
    }
}

bool rk_add_sensitivity(const rk_executor *executor, const rk_case *item, const rk_arrays *outputs,
                        rk_arrays *bounds) {
    rk_choices choices = rk_choices_of_seed(0);
    bool steady = true;
    for (int round = 0; round < NUDGES; round++) {
        RK_SCOPED_ARENA(scratch);
        rk_case nudged = rk_case_copy(&scratch, item);
        rk_array *arrays[RK_MAX_INPUTS];
        for (size_t k = 0, count = rk_case_arrays(&nudged, arrays); k < count; k++)
            nudge(&scratch, arrays[k], round, &choices);
        rk_outcome moved;
        rk_execute(executor, &scratch, &nudged, &moved);
        steady &= moved.status == RK_OK && moved.outputs.count == outputs->count;
        for (size_t k = 0; k < moved.outputs.count && k < outputs->count && k < bounds->count; k++) {
            bool fits = rk_same_form(&outputs->items[k], &moved.outputs.items[k]);
            if (fits && rk_shape_equal(&outputs->items[k].shape, &bounds->items[k].shape))
                widen_to_cover(&outputs->items[k], &moved.outputs.items[k], bounds->items[k].values);
            steady &= fits;
        }
    }
    return steady;
}

static void note_scale(const rk_array *array, double *epsilon, double *scale) {
    if (is_inexact(array->dtype))
        *epsilon = fmax(*epsilon, rk_dtype_epsilon(rk_dtype_part(array->dtype)));
    for (int64_t i = 0, count = is_inexact(array->dtype) ? rk_array_stored(array) : 0; i < count; i++)
        if (isfinite(rk_magnitude(array, i)))
            *scale = fmax(*scale, rk_magnitude(array, i));
}

void rk_add_unknown_rounding(const rk_case *item, const rk_arrays *outputs, rk_arrays *bounds) {
    /* Attributes, and constants inside a library, are often float32 whatever the tensors are. */
    double epsilon = rk_dtype_epsilon(RK_FLOAT32), scale = 1;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++)
        note_scale(arrays[k], &epsilon, &scale);
    for (size_t k = 0; k < outputs->count; k++)
        note_scale(&outputs->items[k], &epsilon, &scale);
    double error = scale * fmax(sqrt(epsilon), epsilon * (16 + sqrt((double)rk_case_elements(item))));
    for (size_t k = 0; k < outputs->count && k < bounds->count; k++) {
        rk_dtype dtype = outputs->items[k].dtype;
        /* Bytes are often quantised floats, which may round to the next step. */
        double step = rk_dtype_in(dtype, RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8)) ? 1 : 0;
        for (int64_t i = 0, count = rk_array_count(&bounds->items[k]); i < count; i++)
            ((double *)bounds->items[k].values)[i] += is_inexact(dtype) ? error : step;
    }
}

double rk_scale_of(const rk_array *array) {
    double epsilon = 0, scale = 0;
    note_scale(array, &epsilon, &scale);
    return scale;
}
