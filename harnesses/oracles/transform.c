/* The oracle `transform`: a case against the same call without its transformations. */
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/sensitivity.h"
#include "harnesses/oracles/comparison/two_calls.h"
#include "harnesses/oracles/oracle.h"
#include "harnesses/oracles/transformations.h"

#include <math.h>

typedef struct baseline {
    rk_case plain;
    rk_outcome outcome;
} baseline;

static rk_trial plain_trial(const rk_trial *trial, const baseline *base) {
    return (rk_trial){.executor = trial->executor,
                      .arena = trial->arena,
                      .item = &base->plain,
                      .shown = rk_solve(trial->executor, trial->arena, base->plain),
                      .outcome = &base->outcome};
}

/* The plain call's own errors, which are the greater ones when it has the narrower dtype. */
static bool bound_plain(const rk_trial *trial, const baseline *base, rk_arrays *bounds) {
    rk_trial plain = plain_trial(trial, base);
    const rk_arrays *outputs = &base->outcome.outputs;
    if (!rk_comparable(&plain, RK_ORACLE_TRANSFORM) ||
        !rk_repeats(trial->executor, trial->arena, &base->plain, outputs))
        return false;
    if (!rk_bound_both_sides(&plain, outputs, bounds) && !rk_bound_by_sensitivity(&plain, outputs, bounds))
        return false;
    for (size_t k = 0; k < outputs->count && k < trial->outcome->outputs.count; k++) {
        const rk_array *output = &outputs->items[k];
        if (output->dtype == trial->outcome->outputs.items[k].dtype || !rk_dtype_in(output->dtype, RK_FLOATS))
            continue;
        /* A narrow result that is not finite says nothing about the wide one: fmin turns NaN into INFINITY.
         */
        for (int64_t i = 0, count = rk_array_count(output); i < count; i++)
            ((double *)bounds->items[k].values)[i] +=
                fmin(rk_magnitude(output, i), INFINITY) * rk_dtype_epsilon(output->dtype) +
                rk_dtype_tiny(output->dtype);
    }
    return rk_follow_transformations(trial->executor, trial->arena, trial->item, bounds);
}

/* With no description, the two calls have the same values, so measuring one of them is enough. */
static bool bound_undescribed(const rk_trial *trial, const rk_claim *claim, rk_arrays *bounds) {
    const baseline *base = claim->context;
    const rk_arrays *actual = &trial->outcome->outputs;
    rk_trial plain = plain_trial(trial, base);
    *bounds = rk_exact_bounds(trial->arena, actual);
    return rk_comparable(&plain, RK_ORACLE_TRANSFORM) &&
           rk_exceeds_rounding(
               trial, &(rk_disagreement){&trial->shown.item, actual, &claim->expected, actual}, bounds) &&
           rk_repeats(trial->executor, trial->arena, &base->plain, &base->outcome.outputs);
}

static bool bound_transformed(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    if (!trial->shown.described)
        return bound_undescribed(trial, claim, bounds);
    rk_arrays plain;
    if (!bound_plain(trial, claim->context, &plain) || !rk_bound_two_runs(trial, claim, bounds))
        return false;
    for (size_t k = 0; k < bounds->count && k < plain.count; k++) {
        double *values = bounds->items[k].values;
        if (rk_shape_equal(&bounds->items[k].shape, &plain.items[k].shape) &&
            plain.items[k].dtype != RK_NO_DTYPE)
            for (int64_t i = 0, count = rk_array_count(&plain.items[k]); i < count; i++)
                values[i] = fmax(values[i], rk_array_real(&plain.items[k], i));
    }
    return true;
}

/* Where the plain call has the element that is wrong: positions follow the transformations as results do. */
static int64_t plain_position(const rk_trial *trial, const baseline *base, const rk_wrong *wrong) {
    const rk_arrays *outputs = &base->outcome.outputs;
    rk_arrays positions = {RK_NEW(trial->arena, rk_array, outputs->count), outputs->count};
    rk_array *own = &positions.items[wrong->output];
    *own = rk_array_new(trial->arena, RK_INT64, outputs->items[wrong->output].shape);
    for (int64_t i = 0, count = rk_array_count(own); i < count; i++)
        ((int64_t *)own->values)[i] = i;
    rk_follow_transformations(trial->executor, trial->arena, trial->item, &positions);
    return rk_array_int(&positions.items[wrong->output], wrong->element);
}

static bool objects(rk_trial *trial) {
    const rk_case *item = trial->item;
    /* Once a reference has spoken of the transformed result, a plain run adds nothing. */
    if (trial->settled || !item->transformation_count || !rk_comparable(trial, RK_ORACLE_TRANSFORM))
        return false;
    baseline *base = RK_NEW(trial->arena, baseline, 1);
    base->plain = *item;
    base->plain.transformation_count = 0;
    base->plain.expected = (rk_arrays){0};
    rk_execute(trial->executor, trial->arena, &base->plain, &base->outcome);
    rk_claim claim = {.oracle = RK_ORACLE_TRANSFORM,
                      .source = "the same call without its transformations gives",
                      .expected = base->outcome.outputs,
                      .bound = bound_transformed,
                      .context = base,
                      .second.item = &base->plain};
    if (base->outcome.status != RK_OK ||
        base->outcome.lowered.translation != trial->outcome->lowered.translation ||
        !rk_follow_transformations(trial->executor, trial->arena, item, &claim.expected) ||
        !rk_disputes(trial, &claim))
        return false;
    rk_wrong *wrong = &trial->judgement->wrong;
    if (wrong->second.item && wrong->element >= 0)
        wrong->second.element = plain_position(trial, base, wrong);
    /* Calls whose results are meant to differ in form cannot be asked to agree in it. */
    else if (wrong->second.item &&
             !rk_same_form(&base->outcome.outputs.items[wrong->output], &claim.expected.items[wrong->output]))
        wrong->second.item = NULL;
    return true;
}

const rk_oracle rk_oracle_transform = {.objects = objects, .turns = 2, .vary = rk_add_transformation};
