/* Learns, from labelled cases, a condition that tells those that fail from the others. */
#ifndef RK_TRIAGE_LEARN_LEARNER_H
#define RK_TRIAGE_LEARN_LEARNER_H

#include "case/case.h"

#include <glib.h>

typedef enum rk_label {
    RK_MUST_SKIP,   /* it failed in fuzzing */
    RK_SHOULD_SKIP, /* a variant that failed: these resemble each other, so each counts for less */
    RK_SHOULD_RUN,  /* little is lost if it is skipped: it is refused, or has a fault that is known too */
    RK_MUST_RUN,
} rk_label;

typedef struct rk_sample {
    rk_case item;
    rk_label label;
} rk_sample;

/* At most `most` conjunctions, as text, in a new vector. Failures that none can tell apart are left out. */
char **rk_learn(const rk_sample *samples, size_t count, unsigned most);

#endif
