/* The gate of the oracles: whether a result is defined well enough to compare. */
#ifndef RK_HARNESSES_COMPARABLE_H
#define RK_HARNESSES_COMPARABLE_H

#include "harnesses/oracles/trial.h"

enum { RK_COUNTED_EXCLUSIONS = 64 };

/* Whether `oracle` may judge the trial's result. It is worked out once for each trial and oracle, and a row
 * that refuses is noted in the judgement. */
bool rk_comparable(rk_trial *trial, unsigned oracle);
/* A row that excuses rounding alone lets a comparison through, to be made only grossly. This widens the
 * bounds of such a one, to where zero, an infinity and half the expected value are still outside. */
void rk_allow_excused(const rk_trial *trial, unsigned oracle, const rk_arrays *expected, rk_arrays *bounds);
/* What stats.json calls the row of that bit of a judgement's `excluded`; NULL if there is no such row. */
const char *rk_exclusion_name(const rk_plugin *plugin, size_t index);

#endif
