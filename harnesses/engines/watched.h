/* Which shared objects hold the code of a plug-in's library. */
#ifndef RK_HARNESSES_ENGINES_WATCHED_H
#define RK_HARNESSES_ENGINES_WATCHED_H

#include "case/arena.h"

#include <rankle/plugin.h>

/* Starts of file names, ending in NULL, for the plug-in that was loaded from `path`: see its `libraries`. */
const char *const *rk_watched_libraries(rk_arena *arena, const rk_plugin *plugin, const char *path);

#endif
