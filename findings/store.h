/* Writing the folders of findings. Whatever a user has put into one, or changed in it, is never lost: a file
 * that is in the way moves to the folder's kept/. */
#ifndef RK_FINDINGS_STORE_H
#define RK_FINDINGS_STORE_H

#include "findings/finding.h"

/* Writes these files (names -> GBytes) and finding.json, in place of those that Rankle wrote before. A new
 * folder appears whole or not at all. */
bool rk_finding_write(rk_finding *finding, const char *campaign, GHashTable *files, GError **error);
/* Brings finding.json up to date, and the parts of issue.md that follow it. It runs nothing. */
bool rk_finding_update(rk_finding *finding, const char *campaign, GError **error);

/* Whether a file that Rankle wrote has been changed since. Format 1 did not always record what it wrote. */
bool rk_finding_is_edited(const rk_finding *finding);
/* These two copy from the folder that the finding was loaded from, to its place in `campaign`: the files that
 * Rankle wrote, as rk_finding_write does; and those that a user added or edited. Links are not followed,
 * since a folder from elsewhere must not draw this machine's files in. */
bool rk_finding_copy(const rk_finding *finding, const char *campaign, GError **error);
bool rk_finding_copy_additions(const rk_finding *finding, const char *campaign, GError **error);

#endif
