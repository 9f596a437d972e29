/* The table behind the gate of the oracles: the rows that hold for any library, then the library's own. */
#ifndef RK_HARNESSES_EXCLUSIONS_H
#define RK_HARNESSES_EXCLUSIONS_H

#include "harnesses/conventions.h"
#include "harnesses/oracles/trial.h"

#define RK_CLASS(name) (1U << RK_CLASS_##name)

typedef struct rk_exclusion {
    rk_library_exclusion stated;            /* a general row has no `applies` here */
    unsigned classes;                       /* of its operators; 0 for those stated, or else all */
    bool (*applies)(const rk_trial *trial); /* NULL: always */
    unsigned oracles;                       /* those that it can stop; 0 for all */
} rk_exclusion;

/* False past the last row. */
bool rk_exclusion_at(const rk_conventions *conventions, size_t index, rk_exclusion *row);
/* Whether the row is for `op`, the operator that the library runs. */
bool rk_exclusion_names(const rk_conventions *conventions, const rk_exclusion *row, const char *op);
/* For a row that names the trial's operator: whether it holds for this call and this oracle. */
bool rk_exclusion_holds(const rk_exclusion *row, const rk_trial *trial, unsigned oracle);
/* The reason of the first of the library's rows that calls a native call invalid, or NULL. */
const char *rk_broken_rule(const rk_conventions *conventions, rk_arena *arena, const rk_case *native);
/* Whether the library lists `op` among those that trust their arguments to come from a forward call. */
bool rk_trusts_forward(const rk_conventions *conventions, const char *op);

#endif
