/* The oracle `expected`: a result against what its Case expects. Nothing overrules that. */
#include "harnesses/oracles/comparison/closeness.h"
#include "harnesses/oracles/oracle.h"

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    *bounds = rk_bounds_of_closeness(trial->arena, &claim->expected, trial->item->tolerance);
    return true;
}

static bool objects(rk_trial *trial) {
    const rk_case *item = trial->item;
    if (!rk_objects(trial, &(rk_claim){.oracle = RK_ORACLE_EXPECTED,
                                       .source = "the Case expects",
                                       .expected = item->expected,
                                       .bound = bound,
                                       .is_demand = true}))
        return false;
    rk_wrong *wrong = &trial->judgement->wrong;
    wrong->expected = wrong->promised = item->expected;
    wrong->closeness = item->tolerance;
    return true;
}

const rk_oracle rk_oracle_expected = {.objects = objects, .is_bound_to_case = true, .takes_any_kind = true};
