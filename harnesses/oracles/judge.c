#include "harnesses/oracles/judge.h"

#include "harnesses/oracles/bounds.h"
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/compare.h"
#include "harnesses/oracles/transformations.h"
#include "harnesses/reference.h"

#include <math.h>

/* How many times the measured sensitivity a difference must be. */
enum { SENSITIVITY_MARGIN = 16 };

static rk_solved solve(const rk_executor *executor, rk_arena *arena, rk_case item) {
    rk_solved solved = {.item = item, .status = RK_UNSUPPORTED};
    const rk_operator *described = rk_operator_find(item.op);
    if (described)
        solved.status = rk_reference_run(arena, &item, executor->budget, &solved.reference, NULL);
    solved.described = solved.status == RK_OK ? described : NULL;
    return solved;
}

static const rk_translation *way_of(const rk_trial *trial) {
    return trial->outcome->lowered.translation;
}

/* The operator's tolerance, and the accuracy that the library admits to. */
static rk_arrays allowed_errors(const rk_trial *trial) {
    const rk_plugin *plugin = trial->executor->catalog.plugin;
    rk_arrays bounds = rk_described_bounds(trial->arena, &trial->shown, way_of(trial));
    double accuracy = plugin->accuracy ? plugin->accuracy(trial->outcome->lowered.native.op) : 0;
    if (accuracy > 0) {
        rk_arrays expected = rk_arranged_reference(trial->arena, &trial->shown, way_of(trial));
        rk_add_accuracy(&expected, accuracy, &bounds);
    }
    return bounds;
}

static bool bound_by_description(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    (void)claim;
    *bounds = allowed_errors(trial);
    return true;
}

static bool reference_objects(rk_trial *trial) {
    return trial->shown.described &&
           rk_objects(trial, &(rk_claim){RK_ORACLE_REFERENCE, "the reference gives",
                                         rk_arranged_reference(trial->arena, &trial->shown, way_of(trial)),
                                         bound_by_description, NULL});
}

/* Whether the reference knows the result, and finds nothing wrong with it. */
static bool reference_agrees(const rk_trial *trial) {
    rk_judgement aside = {0};
    rk_trial copy = *trial;
    copy.judgement = &aside;
    return !reference_objects(&copy) && aside.compared;
}

/* Results that are not the reference's are rounded too, so the error may be on both sides. False if the
 * claim's outputs do not have the reference's shapes. */
static bool bound_both_sides(const rk_trial *trial, const rk_claim *claim, double ulps, rk_arrays *bounds) {
    if (!trial->shown.described)
        return false;
    *bounds = allowed_errors(trial);
    for (size_t i = 0; i < claim->expected.count && i < trial->outcome->outputs.count; i++)
        if (i >= bounds->count || bounds->items[i].dtype == RK_NO_DTYPE ||
            !rk_shape_equal(&bounds->items[i].shape, &claim->expected.items[i].shape))
            return false;
    rk_loosen(bounds, &claim->expected, 2, ulps);
    return true;
}

static bool bound_two_runs(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const rk_case *item = &trial->shown.item;
    const rk_arrays *actual = &trial->outcome->outputs;
    if (!rk_repeats(trial->executor, trial->arena, item, actual))
        return false;
    if (bound_both_sides(trial, claim, 0, bounds))
        return true;
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    if (!rk_add_sensitivity(trial->executor, item, actual, bounds))
        return false;
    rk_loosen(bounds, &claim->expected, SENSITIVITY_MARGIN, 0);
    rk_add_unknown_rounding(item, &claim->expected, bounds);
    return true;
}

typedef struct baseline {
    rk_case plain;
    rk_outcome outcome;
} baseline;

/* The plain call's own errors, which are the greater ones when it has the narrower dtype. */
static bool bound_plain(const rk_trial *trial, const baseline *base, rk_arrays *bounds) {
    rk_trial plain = {.executor = trial->executor,
                      .arena = trial->arena,
                      .item = &base->plain,
                      .shown = solve(trial->executor, trial->arena, base->plain),
                      .outcome = &base->outcome};
    const rk_arrays *outputs = &base->outcome.outputs;
    if (!rk_comparable(&plain, RK_ORACLE_TRANSFORM) ||
        !rk_repeats(trial->executor, trial->arena, &base->plain, outputs))
        return false;
    if (!bound_both_sides(&plain, &(rk_claim){.expected = *outputs}, 0, bounds)) {
        *bounds = rk_exact_bounds(trial->arena, outputs);
        if (!rk_add_sensitivity(trial->executor, &base->plain, outputs, bounds))
            return false;
        rk_loosen(bounds, outputs, SENSITIVITY_MARGIN, 0);
    }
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

static bool bound_transformed(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    rk_arrays plain;
    if (reference_agrees(trial) || !bound_plain(trial, claim->context, &plain) ||
        !bound_two_runs(trial, claim, bounds))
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

static bool transform_objects(rk_trial *trial) {
    const rk_case *item = trial->item;
    if (!item->transformation_count || !rk_comparable(trial, RK_ORACLE_TRANSFORM))
        return false;
    baseline base = {.plain = *item};
    base.plain.transformation_count = 0;
    rk_execute(trial->executor, trial->arena, &base.plain, &base.outcome);
    rk_claim claim = {RK_ORACLE_TRANSFORM, "the same call without its transformations gives",
                      base.outcome.outputs, bound_transformed, &base};
    return base.outcome.status == RK_OK && base.outcome.lowered.translation == way_of(trial) &&
           rk_follow_transformations(trial->executor, trial->arena, item, &claim.expected) &&
           rk_objects(trial, &claim);
}

/* A thorough checker also moves blocks, which may change rounding: so both poisons run under it. */
static bool bound_poisoned(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const rk_executor *other = claim->context;
    rk_executor same = *other;
    same.settings.poison = trial->executor->settings.poison;
    const rk_case *item = &trial->shown.item;
    rk_outcome first;
    rk_execute(&same, trial->arena, item, &first);
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    return first.status == RK_OK && !rk_same_outputs(&first.outputs, &claim->expected) &&
           rk_repeats(other, trial->arena, item, &claim->expected) &&
           rk_repeats(&same, trial->arena, item, &first.outputs);
}

static bool poison_objects(rk_trial *trial) {
    if (!trial->executor->probes || !rk_comparable(trial, RK_ORACLE_POISON))
        return false;
    rk_executor other = *trial->executor;
    other.settings.thorough = true;
    other.settings.poison ^= 1;
    rk_outcome second;
    rk_execute(&other, trial->arena, &trial->shown.item, &second);
    return rk_objects(trial, &(rk_claim){RK_ORACLE_POISON, "with other bytes in fresh memory it is",
                                         second.outputs, bound_poisoned, &other});
}

static bool bound_against(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    if (reference_agrees(trial))
        claim->source = "the other target, unlike this one and the reference, gives";
    return bound_two_runs(trial, claim, bounds);
}

static bool against_objects(rk_trial *trial, const rk_judge *judge) {
    rk_claim claim = {RK_ORACLE_AGAINST, "the other target gives", .bound = bound_against};
    /* The other target must not choose a translation of its own. */
    const rk_case *item = way_of(trial) ? &trial->outcome->lowered.native : &trial->shown.item;
    return judge->against && rk_comparable(trial, RK_ORACLE_AGAINST) &&
           judge->against(judge->context, trial->arena, item, &claim.expected) && rk_objects(trial, &claim);
}

static bool bound_expected(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    enum { STORED_ULPS = 4, UNKNOWN_ULPS = 8 };
    if (bound_both_sides(trial, claim, STORED_ULPS, bounds))
        return true;
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    rk_add_sensitivity(trial->executor, &trial->shown.item, &trial->outcome->outputs, bounds);
    rk_loosen(bounds, &claim->expected, SENSITIVITY_MARGIN, UNKNOWN_ULPS);
    rk_add_scaled_ulps(&claim->expected, UNKNOWN_ULPS, bounds);
    return true;
}

void rk_judge_case(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                   rk_judgement *judgement) {
    *judgement = (rk_judgement){0};
    unsigned chosen = judge->oracles & ~(item->expected.count ? 0U : RK_ORACLE_EXPECTED);
    if (!chosen)
        return;
    rk_trial trial = {.executor = judge->executor,
                      .arena = arena,
                      .item = item,
                      .shown = solve(judge->executor, arena, rk_transformed(judge->executor, arena, item)),
                      .outcome = outcome,
                      .judgement = judgement};
    judgement->lenient = trial.shown.status == RK_INVALID;
    bool wrong = (chosen & RK_ORACLE_REFERENCE) && reference_objects(&trial);
    /* Once the reference has spoken of the transformed result, a plain run adds nothing. */
    if ((chosen & RK_ORACLE_TRANSFORM) && !judgement->compared)
        wrong = transform_objects(&trial);
    if ((chosen & RK_ORACLE_AGAINST) && !wrong)
        wrong = against_objects(&trial, judge);
    if ((chosen & RK_ORACLE_POISON) || wrong)
        wrong |= poison_objects(&trial);
    if ((chosen & RK_ORACLE_EXPECTED) && !wrong)
        rk_objects(&trial,
                   &(rk_claim){RK_ORACLE_EXPECTED, "the Case expects", item->expected, bound_expected, NULL});
}
