/* The files of a campaign, as text that is safe to show. */
#ifndef RK_FINDINGS_REPORT_FILE_H
#define RK_FINDINGS_REPORT_FILE_H

#include <glib.h>
#include <stdbool.h>

/* A new UTF-8 string, or NULL. A file beyond `limit` bytes loses its middle, which is never read. Only a
 * regular file is read: a link in someone else's campaign must not put a private file into the report. */
char *rk_report_read_file(const char *path, size_t limit, bool *trimmed, GError **error);

#endif
