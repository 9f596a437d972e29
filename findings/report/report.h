/* The report of a campaign: a page for people, and SARIF for code-scanning tools. */
#ifndef RK_FINDINGS_REPORT_REPORT_H
#define RK_FINDINGS_REPORT_REPORT_H

#include <glib.h>
#include <stdbool.h>

/* Writes report.html and report.sarif into the campaign's folder, each atomically. A finding or a stats.json
 * that cannot be read is named on standard error and in both files, and is no error. */
bool rk_report_write(const char *campaign_folder, size_t *left_out, GError **error);

#endif
