/* The parts of a finding's issue.md that are written again as more becomes known. */
#ifndef RK_FINDINGS_ISSUE_PARTS_H
#define RK_FINDINGS_ISSUE_PARTS_H

#include "findings/finding.h"

#include <stdio.h>

/* Any text, as Markdown and without private paths. NULL is "unknown". */
void rk_issue_text(FILE *out, const char *text);
void rk_issue_sightings(FILE *out, const rk_finding *finding);
void rk_issue_releases(FILE *out, const rk_finding *finding);
/* Brings the releases, operators and dtypes that a finding's issue.md lists up to date, and keeps all else
 * that is in it. */
bool rk_issue_update(const rk_finding *finding, const char *campaign, GError **error);

#endif
