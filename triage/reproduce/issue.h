/* issue.md: a finding in the shape of its project's bug template. */
#ifndef RK_TRIAGE_REPRODUCE_ISSUE_H
#define RK_TRIAGE_REPRODUCE_ISSUE_H

#include "triage/reproduce/reproduction.h"

/* From the issue.md.in beside the plug-in, or else the general one. The finding has been ranked, and `files`
 * are its others. */
char *rk_issue_write(const rk_finding *finding, const rk_runner *runner, const rk_reproduction *reproduction,
                     GHashTable *files, GError **error);

#endif
