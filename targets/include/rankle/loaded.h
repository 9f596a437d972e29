/* The files of custom operators that --load names, for a plug-in with RK_TAKES_FILES. Its `load` opens each,
 * and the operators that they add have RK_LOADED in their schemas. */
#ifndef RANKLE_LOADED_H
#define RANKLE_LOADED_H

#include <rankle/plugin.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The variables hold absolute paths, one on each line: the files, and the libraries to open before them. */
#define RK_LOAD_VARIABLE "RANKLE_LOAD"
#define RK_LOAD_FIRST_VARIABLE "RANKLE_LOAD_FIRST"

/* Their absolute paths, ending in NULL. */
const char *const *rk_loaded_files(void);
/* Call it before opening a file in any other way than rk_loaded_open. It opens what the files need, and makes
 * a crash name this one. */
rk_status rk_loaded_prepare(const char *path, rk_message *message);
/* `handle` is dlopen's, and may be NULL. */
rk_status rk_loaded_open(const char *path, void **handle, rk_message *message);
/* The failure for a file that the loader refused with `complaint`. */
rk_status rk_loaded_fail(const char *path, const char *complaint, rk_message *message);
/* The failure for a file that adds no operator; `means` is how it should have, such as a macro's name. */
rk_status rk_loaded_nothing(const char *path, const char *means, rk_message *message);
/* For a reproducer: a line for each file, with its path as a Python string between `before` and `after`. */
void rk_write_loading(FILE *out, const char *before, const char *after);

#ifdef __cplusplus
}
#endif
#endif
