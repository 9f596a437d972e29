#include "harnesses/oracles/judge.h"

#include "case/meaning.h"
#include "harnesses/derivative.h"

#include <limits.h>

/* A bit for each row of the table. A library owes nothing to an input that breaks its invariants. */
static unsigned oracles_able(const rk_case *item) {
    if (rk_case_is_dense(item))
        return UINT_MAX;
    bool is_sound = rk_case_check_invariants(item, &(size_t){0}, NULL) == RK_OK;
    unsigned able = 0;
    for (unsigned row = 0; row < RK_ORACLE_COUNT; row++)
        if (rk_oracles[row]->takes_any_kind && (is_sound || rk_oracles[row]->is_bound_to_case))
            able |= 1U << row;
    return able;
}

void rk_judge_case(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                   rk_judgement *judgement) {
    *judgement = (rk_judgement){0};
    /* A derivative in place of the results is run only to see whether it crashes. */
    if (!judge->oracles || rk_derivative_of(&outcome->lowered.native).mode)
        return;
    rk_trial trial = {.executor = judge->executor,
                      .arena = arena,
                      .item = item,
                      .shown = rk_solve(judge->executor, arena, rk_transformed(judge->executor, arena, item)),
                      .outcome = outcome,
                      .judgement = judgement,
                      .judge = judge};
    judgement->lenient = trial.shown.status == RK_INVALID;
    unsigned asked = 0, able = oracles_able(item);
    bool wrong = false;
    for (unsigned row = 0; row < RK_ORACLE_COUNT && !wrong; row++)
        if ((judge->oracles & able) >> row & 1) {
            asked |= 1U << row;
            wrong = rk_oracles[row]->objects(&trial);
        }
    for (unsigned row = 0; row < RK_ORACLE_COUNT && wrong; row++)
        if (rk_oracles[row]->overrules && (able & ~asked) >> row & 1)
            rk_oracles[row]->objects(&trial);
}
