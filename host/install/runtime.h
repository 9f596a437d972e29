/* What the loader needs beside a plug-in to find its library. */
#ifndef RK_HOST_INSTALL_RUNTIME_H
#define RK_HOST_INSTALL_RUNTIME_H

#include "host/install/library.h"

/* Beside plugin.so; it belongs first in LD_LIBRARY_PATH. */
#define RK_ADAPTER_RUNTIME "runtime"

/* Makes that folder in `folder`. `pointer` becomes NULL, or a new string: the path of a shared object to link
 * before the library, so that the loader opens the library by its full path. */
bool rk_runtime_add(const rk_library *library, const char *folder, char **pointer, GError **error);

#endif
