/* The oracle `reference`: a result against each row of the table of references. */
#include "harnesses/oracles/comparison/closeness.h"
#include "harnesses/oracles/comparison/two_calls.h"
#include "harnesses/oracles/oracle.h"
#include "harnesses/oracles/references/references.h"

static bool serves(const rk_judge *judge, const rk_subject *subject) {
    return rk_references_serving(judge, subject, RK_CHEAP) ||
           rk_references_serving(judge, subject, RK_RERUNS) || rk_references_serving(judge, subject, RK_SLOW);
}

static bool objects(rk_trial *trial) {
    const rk_reference_row *rows = rk_references_of(trial->judge);
    for (unsigned row = 0; rows[row].name; row++) {
        rk_claim claim;
        if (rk_ask_reference(trial, row, RK_TRUSTED, &claim) && rk_objects(trial, &claim)) {
            rk_expect_answer(trial, &claim);
            return true;
        }
        if (rk_ask_reference(trial, row, RK_FALLIBLE, &claim) && rk_disputes(trial, &claim))
            return true;
    }
    return false;
}

const rk_oracle rk_oracle_reference = {.objects = objects, .serves = serves, .takes_any_kind = true};
