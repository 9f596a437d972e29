/* How the oracle `gradient` words what it finds. */
#ifndef RK_HARNESSES_ORACLES_GRADIENTS_FINDINGS_H
#define RK_HARNESSES_ORACLES_GRADIENTS_FINDINGS_H

#include "harnesses/oracles/gradients/differences.h"
#include "harnesses/oracles/trial.h"

/* A derivative that was asked for, and what came of it. */
typedef struct rk_derivation {
    const rk_case *call;
    rk_derivative derivative;
    rk_outcome outcome;
    bool is_narrowed; /* the same call in float64 has passed */
} rk_derivation;

/* Each fills in the judgement's `wrong`, whose second call is the derivative. */

/* The mismatch is in the vector of `form`, which lies among the outputs from `first` on. */
void rk_report_mismatch(const rk_trial *trial, const rk_derivation *derivation, const rk_arrays *form,
                        size_t first, const rk_mismatch *mismatch);
void rk_report_refusal(const rk_trial *trial, const rk_derivation *derivation);

/* Whether a library's error is that of the refusal with this signature. */
bool rk_repeats_refusal(const char *signature, const char *error);

#endif
