/* The table of references: what can answer a case besides the call that is judged. A new one is a file that
 * defines its rk_reference, and a row in references.def. */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_H
#define RK_HARNESSES_ORACLES_REFERENCES_H

#include "harnesses/oracles/comparison/compare.h"

/* Decides how many cases it sees in fuzzing. A replay asks every reference. */
typedef enum rk_cost {
    RK_CHEAP,  /* computes in this process */
    RK_RERUNS, /* calls the library again */
    RK_SLOW,   /* asks another process: for the corpus, and a sample of the rest */
} rk_cost;

typedef enum rk_trust {
    /* It may be the wrong one, so a finding says only who disagreed. If the answer came from a call of the
     * library, `answer` sets the claim's `second`, and the reproducer asserts that the two agree. */
    RK_FALLIBLE,
    RK_TRUSTED, /* its answer is right, within its bound, and a finding expects it */
} rk_trust;

typedef struct rk_reference {
    const char *source; /* ends a summary: "the reference gives" */
    rk_cost cost;
    rk_trust trust;
    unsigned gate; /* the oracle whose exclusions apply; 0 for RK_ORACLE_REFERENCE */
    /* Why it can answer no case of this operator, or NULL. */
    const char *(*why_not)(const rk_catalog *catalog, const rk_subject *subject);
    /* Sets the claim's `expected`, in the form that the library returns, and may set its `context`, `source`
     * and `second`. False if it has no answer to this case. Called only for cases that pass the gate. */
    bool (*answer)(rk_trial *trial, rk_claim *claim);
    bool (*bound)(rk_trial *trial, rk_claim *claim, rk_arrays *bounds); /* as in rk_claim */
    bool takes_any_kind; /* of value; otherwise it is asked only about dense cases */
} rk_reference;

/* A table has at most 32 rows, and then one with no name. A set of references has the bit 1 << row for each.
 */
typedef struct rk_reference_row {
    const char *name;
    const rk_reference *reference; /* NULL for a worker's reference, in any other program */
} rk_reference_row;

#define RK_REFERENCE(name) extern const rk_reference rk_reference_##name;
#define RK_WORKER_REFERENCE(name) extern const rk_reference rk_reference_##name __attribute__((weak));
#include "harnesses/oracles/references/references.def"
#undef RK_REFERENCE
#undef RK_WORKER_REFERENCE

extern const rk_reference_row rk_references[];

const rk_reference_row *rk_references_of(const rk_judge *judge);
/* The set of those of that cost which can answer cases of the subject. */
unsigned rk_references_serving(const rk_judge *judge, const rk_subject *subject, rk_cost cost);
/* False if that row has another trust, is spared, is stopped by the gate or has no answer. Otherwise the
 * judgement counts it as having compared. */
bool rk_ask_reference(rk_trial *trial, unsigned row, rk_trust trust, rk_claim *claim);

#endif
