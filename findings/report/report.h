/* The report of a campaign: a page for people, and SARIF for code-scanning tools. */
#ifndef RK_FINDINGS_REPORT_REPORT_H
#define RK_FINDINGS_REPORT_REPORT_H

#include <glib.h>
#include <stdbool.h>

typedef struct rk_report_counts {
    size_t left_out; /* files that could not be read */
    size_t classes;  /* that have an issue text in issues/ */
} rk_report_counts;

/* Writes report.html, report.sarif and issues/ into the campaign's folder, each atomically. A finding or a
 * stats.json that cannot be read is named on standard error and in both files, and is no error. */
bool rk_report_write(const char *campaign_folder, rk_report_counts *written, GError **error);

#endif
