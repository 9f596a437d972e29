/* Telling one fault of an optimiser from another while fuzzing. A common fault shows in thousands of unlike
 * graphs, and triage has time for only a few. */
#ifndef RK_HARNESSES_GRAPHS_FINGERPRINT_H
#define RK_HARNESSES_GRAPHS_FINGERPRINT_H

#include "harnesses/graphs/builder.h"
#include "harnesses/oracles/judgement.h"

typedef struct rk_fingerprint {
    rk_case smaller; /* the nodes without which it seems to go away. No oracle has judged it */
    uint64_t
        cause; /* a hash of the symptom, and of the passes without which it goes away; or else `operators` */
    uint64_t operators; /* a hash of the set of those in `smaller`, and of their switches */
} rk_fingerprint;

/* `wrong` is what the oracle said of the builder's whole graph. */
rk_fingerprint rk_take_fingerprint(const rk_builder *builder, const rk_wrong *wrong);

#endif
