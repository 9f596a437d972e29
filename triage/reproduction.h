/* Whether a reproducer fails as its finding did. */
#ifndef RK_TRIAGE_REPRODUCTION_H
#define RK_TRIAGE_REPRODUCTION_H

#include "triage/runner.h"

typedef struct rk_reproduction {
    bool reproduced;
    bool needs_checker;
    char *note;          /* what was seen, in a sentence or two */
    rk_commands command; /* NULLs if nothing could be run */
    char *output;        /* of the run that failed, or NULL */
} rk_reproduction;
void rk_reproduction_clear(rk_reproduction *reproduction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_reproduction, rk_reproduction_clear)

/* Of `evidence` it reads the limits alone. `reproduction` starts zeroed. */
void rk_reproduction_check(rk_runner *runner, const rk_finding *finding, const rk_evidence *evidence,
                           GHashTable *files, rk_reproduction *reproduction);

#endif
