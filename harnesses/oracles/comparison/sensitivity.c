#include "harnesses/oracles/comparison/sensitivity.h"

#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/hazards.h"

#include <float.h>
#include <math.h>

/* Tensors above MOST_MOVED elements stay fills, and get only the rounds that move all elements alike. */
enum { MOST_MOVED = 1 << 20, RANDOM_ROUNDS = 16 };

/* The ways in which a call is changed. All later rounds move each element by chance. */
enum { ALL_UP, ALL_DOWN, ALL_ROUNDED, ATTRS_ROUNDED, ATTRS_UP, ATTRS_DOWN, FIRST_RANDOM };

/* What rounding is allowed in one precision. All are relative. */
typedef struct allowance {
    double epsilon;
    double step;   /* by which inputs are moved */
    double margin; /* times how far a result then moves */
    double result; /* the error of a result that no input explains */
    double drift;  /* the most that a long sum may lose */
} allowance;

static allowance allowance_of(rk_dtype precision) {
    /* Few methods keep the last digits of a float64. */
    double epsilon = fmax(rk_dtype_epsilon(precision), 0x1p-44);
    if (rk_dtype_size(precision) == 2)
        return (allowance){epsilon, 2 * epsilon, 3, 4 * epsilon, 7.0 / 16};
    return (allowance){epsilon, 8 * epsilon, 8, 64 * epsilon, 1.0 / 128};
}

static bool is_shared(const rk_disagreement *between, size_t k) {
    return rk_has_output(between->expected, k) && rk_has_output(between->outputs, k) &&
           rk_shape_equal(&between->expected->items[k].shape, &between->outputs->items[k].shape);
}

/* How many elements may have been summed into each of an output's. */
static double terms_of(const rk_operands *operands, const rk_array *output) {
    double terms = (double)operands->most_elements / fmax((double)rk_array_count(output), 1);
    return operands->accumulates ? fmax(terms, (double)operands->longest_axis) : terms;
}

/* A normalisation may subtract an element from itself after scaling both by the root of a small epsilon,
 * which no move of that element shows. Statistics are kept in float32 at least. */
static double self_cancellation(const rk_operands *operands) {
    if (!operands->is_norm || operands->strains_range)
        return 0;
    double epsilon = fmin(allowance_of(operands->precision).epsilon, rk_dtype_epsilon(RK_FLOAT32));
    return epsilon * operands->tensor_scale * 4 / sqrt(fmin(operands->least_attr, 1e-5));
}

/* A formula may cancel against 1, as exp(x) - 1 does, and another operand may scale what is left. */
static void add_least(const rk_operands *operands, const rk_disagreement *between, rk_arrays *bounds) {
    allowance allowed = allowance_of(operands->precision);
    bool is_own_scale =
        operands->float_tensors == 1 && (operands->most_elements == 1 || operands->strains_range);
    double scale = fmax(operands->attr_scale, is_own_scale ? 0 : operands->tensor_scale);
    /* Or two may. Half precision is computed in float32, and has that to spare. */
    if (rk_dtype_size(operands->precision) > 2)
        scale *= fmin(fmax(operands->second_scale, 1), 64);
    /* Integers are not moved, so a sum of them is allowed its worst case. */
    if (operands->accumulates && !operands->float_tensors)
        scale *= (double)operands->most_elements;
    double absolute = allowed.step * scale + self_cancellation(operands);
    for (size_t k = 0; k < bounds->count; k++) {
        if (!is_shared(between, k))
            continue;
        const rk_array *output = &between->outputs->items[k];
        double *values = bounds->items[k].values;
        double drift = fmin(terms_of(operands, output) * allowed.epsilon / 2, allowed.drift);
        /* A fast transform leaks into elements that are zero for any input, and repeated squaring loses
         * digits in proportion to the size of its input. */
        double repeats = rk_dtype_size(operands->precision) == 2 ? 1 : 1 + fmin(operands->tensor_scale, 4096);
        double leak = operands->accumulates ? repeats * allowed.epsilon * rk_scale_of(output) : 0;
        /* Bytes are often quantised floats, which may round to the next step. */
        bool quantised =
            operands->float_tensors && rk_dtype_in(output->dtype, RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8));
        for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
            double size = isfinite(rk_magnitude(output, i)) ? rk_magnitude(output, i) : 0;
            values[i] += rk_dtype_in(output->dtype, RK_INEXACT)
                             ? allowed.result * fmax(size, 1) + drift * size + absolute + leak
                             : quantised;
        }
    }
}

static bool still_differs(const rk_disagreement *between, const rk_arrays *bounds) {
    return rk_first_difference(&(rk_claim){.expected = *between->expected}, between->actual, bounds)
        .difference;
}

/* A denormal may be read as zero. */
static double rounded(rk_dtype precision, double value) {
    double stored;
    rk_store(precision, &stored, 0, (rk_scalar){.real = value});
    value = rk_load(precision, &stored, 0).real;
    return fabs(value) < rk_dtype_tiny(precision) ? copysign(0, value) : value;
}

/* False if none has changed. */
static bool change_attrs(rk_arena *arena, const rk_schema *schema, rk_dtype precision, int round,
                         rk_case *item) {
    bool any = false;
    for (rk_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++) {
        bool whole = rk_is_number_attr(schema, attr);
        if (!whole && attr->kind != RK_ATTR_FLOAT)
            continue;
        double *values = RK_NEW(arena, double, attr->count);
        bool changed = false;
        for (size_t i = 0; i < attr->count; i++) {
            double given = whole ? (double)attr->ints[i] : attr->floats[i];
            double step = isfinite(given) ? allowance_of(precision).step * fmax(fabs(given), 1) : 0;
            values[i] = round == ATTRS_UP     ? given + step
                        : round == ATTRS_DOWN ? given - step
                                              : rounded(precision, given);
            changed |= values[i] != given;
        }
        if (changed) {
            attr->kind = RK_ATTR_FLOAT;
            attr->floats = values;
        }
        any |= changed;
    }
    return any;
}

static void own_values(rk_arena *arena, rk_array *array) {
    if (rk_has_zero_stride(array))
        array->has_strides = false;
    if (array->is_fill && rk_array_count(array) > MOST_MOVED)
        array->values = rk_arena_copy(arena, array->values, rk_dtype_size(array->dtype));
    else
        *array = rk_array_unshared(arena, array);
}

static int64_t parts_of(const rk_array *array) {
    return rk_array_stored(array) * (rk_dtype_in(array->dtype, RK_COMPLEX) ? 2 : 1);
}

/* Operands of mixed dtypes may all be converted to the narrowest. False if that changes nothing. */
static bool round_tensor(rk_arena *arena, rk_dtype precision, rk_array *array) {
    rk_dtype part = rk_dtype_part(array->dtype);
    own_values(arena, array);
    bool changed = false;
    for (int64_t i = 0, count = parts_of(array); i < count; i++) {
        double value = rk_scalar_to_real(part, rk_load(part, array->values, i));
        if (rounded(precision, value) == value)
            continue;
        rk_store(part, array->values, i, rk_scalar_from_real(part, rounded(precision, value)));
        changed = true;
    }
    return changed;
}

/* Every second random round moves an element in proportion to the greatest in its tensor, since that is all
 * that factorisations and fast transforms promise; or to 1, which a formula may add it to. */
static void move_tensor(rk_arena *arena, const rk_operands *operands, int round, rk_choices *choices,
                        rk_array *array) {
    rk_dtype part = rk_dtype_part(array->dtype);
    rk_dtype precision = operands->precision;
    own_values(arena, array);
    double step = allowance_of(precision).step, huge = rk_dtype_huge(part);
    double least =
        round >= FIRST_RANDOM && round % 2 ? fmax(rk_scale_of(array), !operands->strains_range) : 0;
    for (int64_t i = 0, count = parts_of(array); i < count; i++) {
        double value = rk_load(part, array->values, i).real;
        double share = round == ALL_UP ? 1 : round == ALL_DOWN ? -1 : (double)rk_choose(choices, 9) / 4 - 1;
        double moved = value + share * fmax(step * fmax(fabs(value), least), rk_dtype_tiny(precision));
        if (isfinite(value))
            rk_store(part, array->values, i, (rk_scalar){.real = fmax(-huge, fmin(moved, huge))});
    }
}

/* False if the round has nothing to change. */
static bool change_call(const rk_trial *trial, rk_arena *arena, const rk_operands *operands, int round,
                        rk_case *call) {
    rk_choices choices = rk_choices_of_seed((uint64_t)round);
    bool only_attrs = round >= ATTRS_ROUNDED && round <= ATTRS_DOWN;
    bool changed = (only_attrs || round == ALL_ROUNDED) &&
                   change_attrs(arena, trial->outcome->lowered.schema, operands->precision, round, call);
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(call, arrays); !only_attrs && k < count; k++)
        if (round == ALL_ROUNDED) {
            changed |= round_tensor(arena, operands->precision, arrays[k]);
        } else if (rk_dtype_in(arrays[k]->dtype, RK_INEXACT)) {
            move_tensor(arena, operands, round, &choices, arrays[k]);
            changed = true;
        }
    return changed;
}

/* An element that jumps, to another integer or to or from NaN, sits on a step and has no bound. One that
 * keeps no digit is ill-conditioned, and may be any number. */
static void cover(const rk_operands *operands, const rk_array *output, const rk_array *moved,
                  const double *least, double *bounds) {
    allowance allowed = allowance_of(operands->precision);
    /* Partial sums may be much greater than both the terms and the total. */
    double margin = allowed.margin * fmin(1 + sqrt(terms_of(operands, output)) / 8, 8);
    /* A method may square the condition number, as the normal equations do. */
    double squaring = allowed.epsilon / (allowed.step * allowed.step * fmax(rk_scale_of(output), 1));
    for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
        double distance = rk_distance(output, moved, i);
        bool jumps = isnan(distance) || (distance > 0 && !rk_dtype_in(output->dtype, RK_INEXACT));
        double error = distance * (margin + (operands->accumulates ? squaring * distance : 0));
        bool is_lost = error > 2 * fmax(rk_magnitude(output, i), 1);
        bounds[i] = fmax(bounds[i], jumps ? INFINITY : is_lost ? DBL_MAX : least[i] + error);
    }
}

/* False if the change makes the library refuse the call, or alters the form of a result. That is no
 * matter when attributes move, since many have to be whole or within a range. */
static bool measure(const rk_trial *trial, const rk_disagreement *between, const rk_operands *operands,
                    int round, const rk_arrays *least, rk_arrays *bounds) {
    RK_SCOPED_ARENA(scratch);
    rk_case call = rk_case_copy(&scratch, between->item);
    if (!change_call(trial, &scratch, operands, round, &call))
        return true;
    bool is_optional = round == ATTRS_UP || round == ATTRS_DOWN;
    rk_outcome moved;
    rk_execute(trial->executor, &scratch, &call, &moved);
    if (moved.status != RK_OK || moved.outputs.count != between->outputs->count)
        return is_optional;
    for (size_t k = 0; k < bounds->count; k++) {
        const rk_array *output = &between->outputs->items[k];
        if (!rk_same_form(output, &moved.outputs.items[k]))
            return is_optional;
        if (is_shared(between, k))
            cover(operands, output, &moved.outputs.items[k], least->items[k].values, bounds->items[k].values);
    }
    return true;
}

bool rk_may_exceed_rounding(const rk_trial *trial, const rk_disagreement *between) {
    if (rk_same_outputs(between->expected, between->actual))
        return false;
    rk_operands operands = rk_operands_of(trial, between->item);
    rk_arrays bounds = rk_exact_bounds(trial->arena, between->outputs);
    add_least(&operands, between, &bounds);
    return still_differs(between, &bounds);
}

bool rk_exceeds_rounding(const rk_trial *trial, const rk_disagreement *between, rk_arrays *bounds) {
    rk_operands operands = rk_operands_of(trial, between->item);
    add_least(&operands, between, bounds);
    if (!still_differs(between, bounds))
        return false;
    rk_arrays least = {RK_NEW(trial->arena, rk_array, bounds->count), bounds->count};
    for (size_t k = 0; k < bounds->count; k++)
        least.items[k] = rk_array_unshared(trial->arena, &bounds->items[k]);
    bool has_floats = operands.float_tensors;
    for (size_t k = 0; k < between->outputs->count; k++)
        has_floats |= rk_dtype_in(between->outputs->items[k].dtype, RK_INEXACT);
    int rounds = operands.most_elements > MOST_MOVED ? FIRST_RANDOM : FIRST_RANDOM + RANDOM_ROUNDS;
    for (int round = 0; has_floats && round < rounds; round++)
        if (!measure(trial, between, &operands, round, &least, bounds) || !still_differs(between, bounds))
            return false;
    return rk_repeats(trial->executor, trial->arena, between->item, between->outputs) &&
           rk_repeats(trial->executor, trial->arena, &trial->shown.item, &trial->outcome->outputs);
}
