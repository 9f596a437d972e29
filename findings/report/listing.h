/* The findings of a report, by cause. */
#ifndef RK_FINDINGS_REPORT_LISTING_H
#define RK_FINDINGS_REPORT_LISTING_H

#include "findings/report/document.h"

/* Adds these members to `report`. It fails only if findings/ is there and cannot be listed.
 *
 *   findings   the worst cause first, and each cause's findings together: the members of finding.json that a
 *              reader needs, with `title`, `priority`, `operators`, `dtypes` and `count` always there; `id`,
 * the name of its folder; `uri`, that folder's relative URI; `group`, a number for its cause; `class`, the
 * title of its cause's class; `run`, the command of its issue.md; and `files`, which gives for each name an
 * index into `texts`, or -1 for a file that the report only links to texts      [{text, trimmed}]: what the
 * files of the first findings hold, within a budget */
bool rk_report_add_findings(json_object *report, const char *folder, GError **error);

#endif
