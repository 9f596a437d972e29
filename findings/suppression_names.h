/* The names in a suppression, checked against a target so that a misspelt one cannot go unnoticed. */
#ifndef RK_FINDINGS_SUPPRESSION_NAMES_H
#define RK_FINDINGS_SUPPRESSION_NAMES_H

#include "host/operators.h"

/* An entry's values as they are written. Each may be NULL. */
typedef struct rk_suppression_keys {
    const char *target, *versions, *op, *condition, *signature;
} rk_suppression_keys;

typedef struct rk_suppression_target {
    const rk_target *target;
    rk_worker *worker;
    rk_operators operators;
} rk_suppression_target;

/* Says whether the entry is for this target and version. A name that stands for nothing is an error. `place`
 * starts what is said on standard error of a name that can be neither found nor refused. */
bool rk_suppression_applies(const rk_suppression_keys *keys, const rk_suppression_target *to,
                            const char *place, bool *applies, GError **error);

/* For a short or native name. A NULL pattern matches all. */
bool rk_suppression_names_operator(const char *pattern, const char *name);

#endif
