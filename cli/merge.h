/* The parts of `rankle merge`. Each gives the same for any order of the sources, and when it is repeated. */
#ifndef RK_CLI_MERGE_H
#define RK_CLI_MERGE_H

#include <glib.h>
#include <stdbool.h>

typedef struct rk_merge {
    const char *out;
    char **sources;
    size_t findings;   /* in `out` afterwards */
    size_t unreadable; /* files that were named on standard error, and left out */
} rk_merge;

/* An error means that `out` could not be written. */
bool rk_merge_findings(rk_merge *merge, GError **error);
/* Joins one file of learned conditions into another, which may be missing. */
bool rk_merge_conditions(rk_merge *merge, const char *from, const char *into, GError **error);

#endif
