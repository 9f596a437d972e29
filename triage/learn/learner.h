/* Learns, from labelled cases, a condition that tells those that fail from the others. */
#ifndef RK_TRIAGE_LEARN_LEARNER_H
#define RK_TRIAGE_LEARN_LEARNER_H

#include "triage/learn/features.h"

/* At most `most` conjunctions, as text, in a new vector. Failures that none can tell apart are left out. */
char **rk_learn(const rk_sample *samples, size_t count, unsigned most);

#endif
