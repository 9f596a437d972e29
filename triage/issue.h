/* issue.md: a finding in the shape of its project's bug template. */
#ifndef RK_TRIAGE_ISSUE_H
#define RK_TRIAGE_ISSUE_H

#include "triage/reproduction.h"

/* From the issue.md.in beside the plug-in, or else the general one. `files` are the finding's others. */
char *rk_issue_write(const rk_finding *finding, const rk_runner *runner, const rk_reproduction *reproduction,
                     GHashTable *files, GError **error);
/* Brings the releases, operators and dtypes that a finding's issue.md lists up to date, and keeps all else
 * that is in it. */
bool rk_issue_update(const rk_finding *finding, const char *campaign, GError **error);

#endif
