/* The oracle `against`: a result against that of a second target. */
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/comparison/two_calls.h"
#include "harnesses/oracles/oracle.h"

static bool serves(const rk_judge *judge, const rk_subject *subject) {
    (void)subject;
    return judge->against;
}

static bool objects(rk_trial *trial) {
    const rk_judge *judge = trial->judge;
    if (!judge->against || !rk_comparable(trial, RK_ORACLE_AGAINST))
        return false;
    /* The other target must not choose a translation of its own. */
    const rk_lowered *lowered = &trial->outcome->lowered;
    const rk_case *item = lowered->translation ? &lowered->native : &trial->shown.item;
    rk_claim claim = {.oracle = RK_ORACLE_AGAINST,
                      .source = "the other target gives",
                      .bound = rk_bound_two_runs,
                      .second = {.item = trial->item, .on_other_target = true}};
    bool answered = judge->against(judge->context, trial->arena, item, &claim.expected);
    trial->judgement->second_answered = answered;
    trial->judgement->second_silent = !answered;
    return answered && rk_disputes(trial, &claim);
}

const rk_oracle rk_oracle_against = {.objects = objects, .serves = serves, .takes_any_kind = true};
