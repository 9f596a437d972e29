/* Reads what a report shows from a campaign's folder. */
#ifndef RK_FINDINGS_REPORT_CAMPAIGN_H
#define RK_FINDINGS_REPORT_CAMPAIGN_H

#include <glib.h>
#include <json-c/json.h>

/* A new document, or NULL. Whatever the files hold, each member has the type below and each string is UTF-8.
 *
 *   name       the folder's
 *   findings   in order of id: the members of finding.json, with `operators`, `dtypes` and `count` always
 *              there; `id`, the name of its folder; `uri`, the folder's relative URI; and `files`:
 *              [{name, uri, text, trimmed}], where a binary file has no text
 *   operators  [{name, native, cases, accepted, compared, skipped, blocks, seconds}], where `native`
 *              lists the libraries' names for a described operator; and `flag` if it is unhealthy
 *   timeline   [{seconds, blocks, cases, findings}]
 *   problems   a sentence for each file that could not be read */
json_object *rk_report_read_campaign(const char *folder, GError **error);

#endif
