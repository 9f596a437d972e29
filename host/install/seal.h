/* A seal: the last file that a folder of the cache gets. It marks the folder as whole, and lists its files so
 * that later damage shows. */
#ifndef RK_HOST_INSTALL_SEAL_H
#define RK_HOST_INSTALL_SEAL_H

#include <glib.h>
#include <stdbool.h>

/* A folder that is too large to read on every run has `sample`, a glob pattern, and the sizes of those files
 * stand for it. With NULL, the contents of all files do, to a depth of two. */
bool rk_seal_write(const char *folder, const char *sample, GError **error);

typedef enum rk_seal_state { RK_SEAL_ABSENT, RK_SEAL_BROKEN, RK_SEAL_WHOLE } rk_seal_state;
rk_seal_state rk_seal_check(const char *folder, const char *sample);

#endif
