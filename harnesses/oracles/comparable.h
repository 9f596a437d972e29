/* The gate of the oracles: whether a result is defined well enough to compare. */
#ifndef RK_HARNESSES_COMPARABLE_H
#define RK_HARNESSES_COMPARABLE_H

#include "harnesses/oracles/trial.h"

/* Why `oracle` may not judge the trial's result, or NULL. */
const char *rk_why_incomparable(const rk_trial *trial, unsigned oracle);
/* The same question, asked once for each trial and oracle. */
bool rk_comparable(rk_trial *trial, unsigned oracle);

#endif
