/* A campaign as a SARIF 2.1.0 log, in the subset that GitHub's code scanning reads. */
#ifndef RK_FINDINGS_REPORT_SARIF_H
#define RK_FINDINGS_REPORT_SARIF_H

#include "findings/report/document.h"

/* A new document, from what rk_report_read_campaign gave for `folder`. */
json_object *rk_report_sarif(json_object *campaign, const char *folder);

#endif
