#include "harnesses/oracles/references/references.h"

#include "case/parts.h"
#include "harnesses/oracles/comparable.h"

const rk_reference_row rk_references[] = {
#define RK_REFERENCE(name) {#name, &rk_reference_##name},
#define RK_WORKER_REFERENCE RK_REFERENCE
#include "harnesses/oracles/references/references.def"
    {0}};
_Static_assert(RK_COUNT(rk_references) <= RK_MOST_REFERENCES + 1, "a set of references is an unsigned");

const rk_reference_row *rk_references_of(const rk_judge *judge) {
    return judge->references ? judge->references : rk_references;
}

unsigned rk_references_serving(const rk_judge *judge, const rk_subject *subject, rk_cost cost) {
    const rk_reference_row *rows = rk_references_of(judge);
    unsigned serving = 0;
    for (unsigned row = 0; rows[row].name; row++) {
        const rk_reference *reference = rows[row].reference;
        if (reference && reference->cost == cost && !reference->why_not(&judge->executor->catalog, subject))
            serving |= 1U << row;
    }
    return serving;
}

bool rk_ask_reference(rk_trial *trial, unsigned row, rk_trust trust, rk_claim *claim) {
    const rk_reference *reference = rk_references_of(trial->judge)[row].reference;
    if (!reference || reference->trust != trust || trial->judge->spared >> row & 1 ||
        !(reference->takes_any_kind || rk_case_is_dense(trial->item)))
        return false;
    *claim = (rk_claim){.oracle = RK_ORACLE_REFERENCE,
                        .source = reference->source,
                        .bound = reference->bound,
                        .gate = reference->gate ? reference->gate : RK_ORACLE_REFERENCE};
    if (!rk_comparable(trial, claim->gate) || !reference->answer(trial, claim) || !rk_admits(trial, claim))
        return false;
    trial->judgement->references |= 1U << row;
    trial->settled |= trust == RK_TRUSTED;
    return true;
}
