/* One issue text for a class of causes, such as all missing rank checks: DIR/issues/TARGET-CLASS.md. */
#ifndef RK_FINDINGS_REPORT_CLASSES_H
#define RK_FINDINGS_REPORT_CLASSES_H

#include "findings/report/document.h"

/* Writes one for each class that has several open, reproduced causes, and removes the others. A file that has
 * been edited is left as it is. `report` has its findings, and gains `classes`:
 * [{title, class, target, causes, text, uri, edited}]. */
bool rk_report_write_classes(json_object *report, const char *folder, GError **error);

#endif
