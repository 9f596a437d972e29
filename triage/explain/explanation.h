/* What a failure depends on. */
#ifndef RK_TRIAGE_EXPLAIN_EXPLANATION_H
#define RK_TRIAGE_EXPLAIN_EXPLANATION_H

#include "triage/minimise/attempts.h"

/* All of it lives in the arena. */
typedef struct rk_explanation {
    const char *text; /* "needs float16, and ...; values don't matter", or NULL if no variant told anything */
    const rk_case *passing; /* the nearest case that is accepted, or NULL */
    const char *nearest;    /* how that one differs */
} rk_explanation;

/* Gives a case of the same operator for each number, or false. `context` is that of the attempts. */
typedef bool rk_case_source(void *context, unsigned number, rk_case *item);

#endif
