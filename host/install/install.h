/* From a target's name to a target that is ready to run. */
#ifndef RK_HOST_INSTALL_INSTALL_H
#define RK_HOST_INSTALL_INSTALL_H

#include "host/target.h"

/* `spec` is "kernels" or NULL, NAME@VERSION, NAME@latest, NAME@system, NAME@PATH or the path of a plug-in.
 * The first use installs the library and builds its adapter in the cache, with progress on standard error;
 * later ones take milliseconds. Any number of processes may call it at once. NULL, with a one-line error, on
 * failure. */
rk_target *rk_target_resolve(const char *spec, GError **error);
/* The same with the files of --load, which may be NULL. */
rk_target *rk_target_resolve_with(const char *spec, char **files, GError **error);

#endif
