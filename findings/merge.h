/* Joining findings by target and signature, the same for any order of the sources. */
#ifndef RK_FINDINGS_MERGE_H
#define RK_FINDINGS_MERGE_H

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

#endif
