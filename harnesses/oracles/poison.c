/* The oracle `poison`: a result against that of a run with other bytes in fresh memory. */
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/oracle.h"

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

/* Whether `outputs`, which repeat, change with nothing but the bytes that lie next to the blocks. */
static bool follows_slack(rk_trial *trial, rk_executor executor, const rk_arrays *outputs) {
    executor.settings.other_slack = true;
    rk_outcome outcome;
    rk_execute(&executor, trial->arena, &trial->shown.item, &outcome);
    return outcome.status == RK_OK && !rk_same_outputs(&outcome.outputs, outputs);
}

static bool objects(rk_trial *trial) {
    if (!trial->executor->probes || !rk_comparable(trial, RK_ORACLE_POISON))
        return false;
    rk_executor other = *trial->executor;
    other.settings.thorough = true;
    other.settings.poison ^= 1;
    rk_outcome second;
    rk_execute(&other, trial->arena, &trial->shown.item, &second);
    rk_claim claim = {.oracle = RK_ORACLE_POISON,
                      .source = "with other bytes in fresh memory it is",
                      .expected = second.outputs,
                      .bound = bound_poisoned,
                      .context = &other,
                      .shows_stray_bytes = true};
    if (!rk_objects(trial, &claim))
        return false;
    if (follows_slack(trial, other, &second.outputs)) {
        rk_wrong *wrong = &trial->judgement->wrong;
        claim.source = "with other bytes just outside a block it is";
        wrong->kind = RK_OUT_OF_BOUNDS;
        wrong->summary = rk_difference_text(trial->arena, &claim, &trial->outcome->outputs, wrong);
    }
    return true;
}

const rk_oracle rk_oracle_poison = {
    .objects = objects, .turns = 1, .overrules = true, .takes_any_kind = true};
