/* Adding files of custom operators to a target. */
#ifndef RK_HOST_INSTALL_CUSTOM_H
#define RK_HOST_INSTALL_CUSTOM_H

#include "host/install/library.h"
#include "host/target.h"

/* `library` is NULL for a plug-in that has no recipe. Nothing is opened yet: a worker does that. */
bool rk_target_add_files(rk_target *target, const rk_library *library, char **files, GError **error);

#endif
