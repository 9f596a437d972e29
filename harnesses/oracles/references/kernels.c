/* Rankle's own kernels, with the tolerance from the operator's description. */
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/references/references.h"

static const char *why_not(const rk_catalog *catalog, const rk_subject *subject) {
    (void)catalog;
    return subject->described || subject->served_by_count ? NULL : "the operator is not described";
}

static bool answer(rk_trial *trial, rk_claim *claim) {
    if (trial->shown.described)
        claim->expected =
            rk_arranged_reference(trial->arena, &trial->shown, trial->outcome->lowered.translation);
    return trial->shown.described;
}

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    (void)claim;
    *bounds = rk_allowed_errors(trial);
    return true;
}

const rk_reference rk_reference_kernels = {.source = "the reference gives",
                                           .cost = RK_CHEAP,
                                           .trust = RK_TRUSTED,
                                           .why_not = why_not,
                                           .answer = answer,
                                           .bound = bound};
