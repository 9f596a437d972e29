/* Keys: hashes of everything that a product in the cache depends on. They use the contents of Rankle's own
 * files and never their paths, so that copies of Rankle share what they can. */
#ifndef RK_HOST_INSTALL_KEY_H
#define RK_HOST_INSTALL_KEY_H

#include "host/install/library.h"

/* A key that starts from the identity of an installation. */
GChecksum *rk_key_new(const rk_library *library);
void rk_key_add_text(GChecksum *key, const char *text);
void rk_key_add_list(GChecksum *key, char **texts);
/* Adds a file's name and contents. */
bool rk_key_add_file(GChecksum *key, const char *path, GError **error);
/* Adds a source file, and the headers that it reaches in `folders`, which ends in NULL. */
bool rk_key_add_source(GChecksum *key, const char *path, const char *const *folders, GError **error);
/* Ends the key, and gives "STEM-HASH". */
char *rk_key_name(GChecksum *key, const char *stem);

#endif
