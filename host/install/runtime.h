/* What the loader needs beside a plug-in to find its library. */
#ifndef RK_HOST_INSTALL_RUNTIME_H
#define RK_HOST_INSTALL_RUNTIME_H

#include "host/install/library.h"

/* Beside plugin.so; it belongs first in LD_LIBRARY_PATH. */
#define RK_ADAPTER_RUNTIME "runtime"

/* Makes that folder in `folder`. `pointer` becomes NULL, or a new string: the path of a shared object to link
 * before the library, so that the loader opens the library by its full path. */
bool rk_runtime_add(const rk_library *library, const char *folder, char **pointer, GError **error);
/* What a program that was built without AddressSanitizer needs in LD_PRELOAD to open a library that was built
 * with it, as a new string; NULL if the compiler has no such runtime. */
char *rk_sanitizer_preload(void);

#endif
