/* The table behind the gate of the oracles. */
#ifndef RK_HARNESSES_EXCLUSIONS_H
#define RK_HARNESSES_EXCLUSIONS_H

#include "harnesses/oracles/trial.h"

enum { RK_MAX_EXCLUSIONS = 128 };

typedef struct rk_exclusion {
    const char *reason;
    unsigned oracles;
    const char *target; /* a plug-in's name, or NULL for all */
    /* Shell patterns with spaces between them, for the operator that the library runs. Its name is taken
     * without the dialect, the overload, and the underscore of an in-place form. */
    const char *operators;
    bool (*applies)(const rk_trial *trial); /* NULL: always */
    bool undescribed;                       /* only where no kernel has answered */
} rk_exclusion;

const rk_exclusion *rk_exclusions(size_t *count);

#endif
