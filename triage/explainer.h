/* Varies each field of a minimal case, and says what its failure depends on. */
#ifndef RK_TRIAGE_EXPLAINER_H
#define RK_TRIAGE_EXPLAINER_H

#include "triage/trials.h"

/* All of it lives in the arena. */
typedef struct rk_explanation {
    const char *text; /* "needs float16, and ...; values don't matter", or NULL if no variant told anything */
    const rk_case *passing; /* the nearest case that is accepted, or NULL */
    const char *nearest;    /* how that one differs */
} rk_explanation;

/* Gives a case of the same operator for each number, or false. `context` is that of the trials. */
typedef bool rk_case_source(void *context, unsigned number, rk_case *item);

/* Every part of the text rests on a variant that was run. Where no one change makes the case pass, it is set
 * against a case from `source`, which may be NULL. */
rk_explanation rk_explain(rk_arena *arena, const rk_case *minimal, rk_trials *trials, rk_case_source *source);

#endif
