/* Whether a reproducer fails as its finding did. */
#ifndef RK_TRIAGE_REPRODUCE_REPRODUCTION_H
#define RK_TRIAGE_REPRODUCE_REPRODUCTION_H

#include "triage/reproduce/runner.h"

typedef struct rk_evidence {
    const rk_case *minimal;
    const rk_case *original; /* the first case that failed */
    const rk_case *passing;  /* the nearest that passes, or NULL */
    const char *log;         /* of the minimal case, from its verdict; NULL for a wrong result */
    const rk_wrong *wrong;   /* of the minimal case, or NULL if the process died */
    unsigned milliseconds;   /* the time limit and the cap that it failed under, as in rk_run_options */
    size_t cap;
    const rk_target *against; /* the second target, or NULL */
} rk_evidence;

typedef struct rk_reproduction {
    bool reproduced;
    bool needs_checker;
    char *note;          /* what was seen, in a sentence or two */
    rk_commands command; /* NULLs if nothing could be run */
    char *output;        /* of the run that failed, or NULL */
} rk_reproduction;
void rk_reproduction_clear(rk_reproduction *reproduction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_reproduction, rk_reproduction_clear)

/* Of `evidence` it reads the limits alone. `reproduction` starts zeroed. In `files`, the plainest script that
 * fails becomes repro.py, the other forms go, and guard.py comes if the command needs it. */
void rk_reproduction_check(rk_runner *runner, const rk_finding *finding, const rk_evidence *evidence,
                           GHashTable *files, rk_reproduction *reproduction);

/* The same, for the files of a variant. It counts only if it fails each time with no checker. */
void rk_reproduction_check_unaided(rk_runner *runner, const rk_finding *finding, const rk_evidence *evidence,
                                   GHashTable *files, rk_reproduction *reproduction);

#endif
