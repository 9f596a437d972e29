/* The cache: folders that are made once, by programs whose output is kept in a log. */
#ifndef RK_HOST_INSTALL_CACHE_H
#define RK_HOST_INSTALL_CACHE_H

#include <glib.h>
#include <stdbool.h>

/* Fills `folder`, which does not exist yet. */
typedef bool rk_cache_maker(const char *folder, const void *context, GError **error);

/* The absolute path of the folder `kind`/`name` in the cache, which `make` is called to fill unless an
 * earlier call did so to the end and the folder is undamaged. `sample` is as in rk_seal_write. Processes that
 * want one folder take turns. */
char *rk_cache_folder(const char *kind, const char *name, const char *sample, rk_cache_maker *make,
                      const void *context, GError **error);

/* Runs a program for the maker of `folder`. An error starts with `failure`, and goes on with the program's
 * own complaint and the path of its log. */
bool rk_cache_run(const char *folder, char **argv, const char *failure, GError **error);
/* The same in the sandbox, for a program that loads the library under test. `settings` are NAME=VALUE. */
bool rk_cache_run_confined(const char *folder, char **argv, char **settings, const char *failure,
                           GError **error);

#endif
