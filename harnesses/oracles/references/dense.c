/* A call with sparse or quantised inputs against the same with their dense or dequantised forms. */
#include "case/meaning.h"
#include "harnesses/conventions.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/comparison/sensitivity.h"
#include "harnesses/oracles/references/references.h"

#include <math.h>

typedef struct dense_call {
    rk_case item;
    rk_outcome outcome;
} dense_call;

static const char *why_not(const rk_catalog *catalog, const rk_subject *subject) {
    rk_value_kinds kinds = 0;
    for (size_t i = 0; subject->schema_count && i < subject->schemas->input_count; i++)
        kinds |= subject->schemas->inputs[i].kinds;
    if (!(kinds & (RK_SPARSE_VALUES | RK_VALUES(QUANTISED))))
        return "the operator takes no sparse or quantised tensor";
    return rk_is_in_class(rk_conventions_of(catalog->plugin), RK_CLASS_TIED_TO_STORAGE, subject->op)
               ? "the operator means something else for a dense tensor"
               : NULL;
}

static bool answer(rk_trial *trial, rk_claim *claim) {
    if (rk_case_is_dense(trial->item) || trial->item->graph ||
        rk_is_in_class(rk_conventions_of(trial->executor->catalog.plugin), RK_CLASS_TIED_TO_STORAGE,
                       trial->outcome->lowered.native.op))
        return false;
    dense_call *call = RK_NEW(trial->arena, dense_call, 1);
    call->item = rk_second_call_of(trial);
    for (size_t i = 0; i < call->item.input_count; i++)
        if (!rk_input_densify(trial->arena, &call->item.inputs[i]))
            return false;
    /* A missing entry times an infinity is zero, where a stored zero gives NaN. */
    rk_operands operands = rk_operands_of(trial, &call->item);
    if (operands.has_non_finite || operands.strains_range || rk_case_check(&call->item, NULL) != RK_OK)
        return false;
    rk_execute(trial->executor, trial->arena, &call->item, &call->outcome);
    const rk_arrays *outputs = &call->outcome.outputs;
    if (call->outcome.status != RK_OK || outputs->count != trial->outcome->outputs.count)
        return false;
    claim->expected = (rk_arrays){
        rk_arena_copy(trial->arena, outputs->items, outputs->count * sizeof *outputs->items), outputs->count};
    /* A dequantised result is float32, whatever the dense call gives. */
    for (size_t k = 0; k < outputs->count; k++)
        if (rk_quantum_of(trial->outcome, k) && outputs->items[k].dtype != RK_FLOAT32)
            claim->expected.items[k] = (rk_array){0};
    claim->context = call;
    claim->second.item = &call->item;
    return true;
}

/* A quantised result is rounded, perhaps twice, and clamped to what it can hold. */
static double least_bound(const rk_quantum *quantum, const rk_array *dense, int64_t position) {
    if (!isfinite(rk_magnitude(dense, position)))
        return INFINITY;
    if (!quantum)
        return 0;
    double value = rk_array_real(dense, position);
    return value >= quantum->least && value <= quantum->most ? 1.5 * quantum->step : INFINITY;
}

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const dense_call *call = claim->context;
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    for (size_t k = 0; k < bounds->count; k++)
        for (int64_t i = 0, count = rk_array_count(&claim->expected.items[k]); i < count; i++)
            ((double *)bounds->items[k].values)[i] =
                least_bound(rk_quantum_of(trial->outcome, k), &claim->expected.items[k], i);
    return rk_exceeds_rounding(
        trial,
        &(rk_disagreement){&call->item, &call->outcome.outputs, &claim->expected, &trial->outcome->outputs},
        bounds);
}

const rk_reference rk_reference_dense = {.source = "the same call on dense, unquantised tensors gives",
                                         .cost = RK_RERUNS,
                                         .trust = RK_FALLIBLE,
                                         .gate = RK_ORACLE_TRANSFORM,
                                         .why_not = why_not,
                                         .answer = answer,
                                         .bound = bound,
                                         .takes_any_kind = true};
