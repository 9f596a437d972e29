/* What is known of one operator: samples of its cases, and the conditions learned from them for skipping
 * each of its faults. The conditions are kept in a file. Threads may share a notebook. */
#ifndef RK_TRIAGE_NOTEBOOK_H
#define RK_TRIAGE_NOTEBOOK_H

#include "triage/trials.h"

/* The signature of cases that are no finding, but slow or kill a fuzzing process. */
#define RK_NUISANCE "nuisance"

typedef struct rk_notebook rk_notebook;

/* A file that cannot be read is named on standard error, and learned anew. So are the conditions of a
 * signature that is not a key of `findings`, without a word. */
rk_notebook *rk_notebook_open(const char *path, GHashTable *findings);
void rk_notebook_free(rk_notebook *notebook);

/* `trial` is RK_ACCEPTED, RK_REFUSED, or RK_UNTRIED where it is not known which. */
void rk_notebook_pass(rk_notebook *notebook, const rk_case *item, rk_trial trial);
/* `in_fuzzing` is false for a variant that triage made. */
void rk_notebook_failure(rk_notebook *notebook, const rk_case *item, const char *signature, bool in_fuzzing);
/* Takes out a pass that was noted as RK_UNTRIED, to be run and noted again. False if there is none. */
bool rk_notebook_take_untried(rk_notebook *notebook, rk_arena *arena, rk_case *item);

/* Whether too few accepted cases have been noted for a condition to be narrow. */
bool rk_notebook_is_thin(rk_notebook *notebook);

/* Learns anew each condition that the samples have contradicted, and saves what changed. */
bool rk_notebook_learn(rk_notebook *notebook, GError **error);
void rk_notebook_skips(rk_notebook *notebook, GStrvBuilder *skips);
/* A new string, or NULL if there is no condition for the signature. */
char *rk_notebook_condition(rk_notebook *notebook, const char *signature);

#endif
