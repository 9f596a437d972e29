/* Reads what a report shows from a campaign's folder. */
#ifndef RK_FINDINGS_REPORT_CAMPAIGN_H
#define RK_FINDINGS_REPORT_CAMPAIGN_H

#include "findings/report/document.h"

/* A new document, or NULL. Whatever the files hold, each member has the type below and each string is UTF-8.
 *
 *   name       the folder's
 *   kinds      {name: {meaning, memory}}
 *   problems   a sentence for each file that could not be read
 *
 * findings/report/listing.h and figures.h have the other members. */
json_object *rk_report_read_campaign(const char *folder, GError **error);

#endif
