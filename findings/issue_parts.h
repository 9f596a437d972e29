/* The parts of a finding's issue.md that are written again as more becomes known. */
#ifndef RK_FINDINGS_ISSUE_PARTS_H
#define RK_FINDINGS_ISSUE_PARTS_H

#include "findings/finding.h"

#include <stdio.h>

/* Any text, as Markdown and without private paths. NULL is "unknown". */
void rk_issue_text(FILE *out, const char *text);
void rk_issue_sightings(FILE *out, const rk_finding *finding);
void rk_issue_releases(FILE *out, const rk_finding *finding);
/* The issue that was written for `before`, with those two parts as `finding` has them, and all else kept. A
 * new string. */
char *rk_issue_rewritten(const char *text, const rk_finding *before, const rk_finding *finding);

/* What starts the note on security, and what comes before the account of the failure. */
#define RK_ISSUE_SECURITY "> **This may be a security matter.**"
#define RK_ISSUE_ACCOUNT "<!-- What Rankle found: -->"

/* The command that an issue gives for its reproducer, as a new string; or NULL. `text` is UTF-8, or NULL. */
char *rk_issue_command(const char *text);

#endif
