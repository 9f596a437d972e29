/* What is known of one operator: samples of its cases, and the conditions learned from them for skipping
 * each of its faults. The conditions are kept in a file. Threads may share a skip list. */
#ifndef RK_TRIAGE_LEARN_SKIP_LIST_H
#define RK_TRIAGE_LEARN_SKIP_LIST_H

#include "triage/minimise/attempts.h"

/* The signature of cases that are no finding, but slow or kill a fuzzing process. */
#define RK_NUISANCE "nuisance"

typedef struct rk_skip_list rk_skip_list;

/* A file that cannot be read is named on standard error, and learned anew. So are the conditions of a
 * signature that is not among the open `findings`, without a word, and those of another `build` for a
 * nuisance or for a finding that has come back. */
rk_skip_list *rk_skip_list_open(const char *path, const char *build, GHashTable *findings);
void rk_skip_list_free(rk_skip_list *skip_list);

/* `result` is RK_ACCEPTED, RK_REFUSED, or RK_UNTRIED where it is not known which. */
void rk_skip_list_pass(rk_skip_list *skip_list, const rk_case *item, rk_attempt result);
/* `in_fuzzing` is false for a variant that triage made. */
void rk_skip_list_failure(rk_skip_list *skip_list, const rk_case *item, const char *signature,
                          bool in_fuzzing);
/* Takes out a pass that was noted as RK_UNTRIED, to be run and noted again. False if there is none. */
bool rk_skip_list_take_untried(rk_skip_list *skip_list, rk_arena *arena, rk_case *item);

/* One of the cases that have passed, whether accepted or not known to be, from the oldest. False past the
 * last.
 */
bool rk_skip_list_recall(rk_skip_list *skip_list, rk_arena *arena, unsigned number, rk_case *item);

/* Whether too few accepted cases have been noted for a condition to be narrow. */
bool rk_skip_list_is_thin(rk_skip_list *skip_list);

/* Learns anew each condition that the samples have contradicted, and saves what changed. */
bool rk_skip_list_learn(rk_skip_list *skip_list, GError **error);
void rk_skip_list_skips(rk_skip_list *skip_list, GStrvBuilder *skips);
/* Where one of those, or a condition of the user's, comes from. A fault of cost is a nuisance, a hang or an
 * excessive allocation. */
typedef enum rk_skip_origin { RK_NOT_LEARNED, RK_FROM_CRASH, RK_FROM_COST } rk_skip_origin;
rk_skip_origin rk_skip_list_origin(rk_skip_list *skip_list, const char *condition);
/* A new string, or NULL if there is no condition for the signature. */
char *rk_skip_list_condition(rk_skip_list *skip_list, const char *signature);

#endif
