/* Writing the files that users name. Every error starts with the path. */
#ifndef RK_HOST_FILES_WRITE_H
#define RK_HOST_FILES_WRITE_H

#include "case/case.h"

#include <glib.h>

/* Makes a new file, whole or not at all, in the form that its name ends in: .json, .pb or .onnx. Whatever is
 * at `path` already stays, and is an error. */
bool rk_write_case(const char *path, const rk_case *item, GError **error);

#endif
