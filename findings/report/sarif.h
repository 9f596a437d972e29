/* A campaign as a SARIF 2.1.0 log. */
#ifndef RK_FINDINGS_REPORT_SARIF_H
#define RK_FINDINGS_REPORT_SARIF_H

#include <json-c/json.h>

/* A new document, from one of rk_report_read_campaign. */
json_object *rk_report_sarif(json_object *campaign);

#endif
