/* Turning the files that a user has into a campaign's findings. */
#ifndef RK_CAMPAIGN_INTAKE_TRIAGE_FILES_H
#define RK_CAMPAIGN_INTAKE_TRIAGE_FILES_H

#include "triage/given.h"

typedef struct rk_triaged_files {
    bool fails;        /* something does, and is not suppressed */
    size_t untested;   /* results that are skipped or unreadable */
    rk_tally findings; /* in the folder */
} rk_triaged_files;

/* `listen` gets at least one result for each path. `op` is the operator of engines' files, or NULL. An error
 * is Rankle's or the target's, never a file's. */
bool rk_triage_files(const rk_triage_options *options, const char *op, char **paths,
                     rk_given_listener *listen, void *context, rk_triaged_files *outcome, GError **error);

#endif
