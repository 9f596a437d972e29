/* issue.md: a finding in the shape of its project's bug template. */
#ifndef RK_TRIAGE_REPRODUCE_ISSUE_H
#define RK_TRIAGE_REPRODUCE_ISSUE_H

#include "triage/reproduce/reproduction.h"

/* From the issue.md.in beside the plug-in, or else the general one. `op` is the operator as the library knows
 * it, and `files` are the finding's others. */
char *rk_issue_write(const rk_finding *finding, const char *op, const rk_runner *runner,
                     const rk_reproduction *reproduction, GHashTable *files, GError **error);

#endif
