#include "harnesses/engines/watched.h"

#include <rankle/loaded.h>
#include <rankle/names.h>

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static const char runtimes[] =
    "ld-* libc.* libm.* libmvec.* libdl.* librt.* libpthread.* libgcc_s.* libatomic.* "
    "libstdc++.* libc++* libgomp.* libomp* libiomp* lib*san.* libclang_rt*";

static const char *const *itself_and_needed(rk_arena *arena, const struct link_map *plugin) {
    size_t entries = 0, count = 0;
    const char *strings = NULL;
    for (; plugin->l_ld[entries].d_tag != DT_NULL; entries++)
        if (plugin->l_ld[entries].d_tag == DT_STRTAB)
            strings = (const char *)plugin->l_ld[entries].d_un.d_ptr; // NOLINT(performance-no-int-to-ptr)
    const char **names = RK_NEW(arena, const char *, entries + 2);
    names[count++] = basename(plugin->l_name);
    for (const ElfW(Dyn) *entry = plugin->l_ld; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && !rk_name_in(runtimes, basename(strings + entry->d_un.d_val)))
            names[count++] = basename(strings + entry->d_un.d_val);
    return names;
}

static const char *const *libraries_of(rk_arena *arena, const rk_plugin *plugin, const char *path) {
    if (plugin->libraries)
        return plugin->libraries;
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    /* rankle_add_target defines it. */
    const char *const *linked = dlsym(library, "rk_linked_libraries");
    if (linked && *linked)
        return linked;
    struct link_map *map = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    return itself_and_needed(arena, map);
}

const char *const *rk_watched_libraries(rk_arena *arena, const rk_plugin *plugin, const char *path) {
    const char *const *libraries = libraries_of(arena, plugin, path), *const *files = rk_loaded_files();
    size_t own = 0, loaded = 0;
    while (libraries[own])
        own++;
    while (files[loaded])
        loaded++;
    const char **names = RK_NEW(arena, const char *, own + loaded + 1);
    for (size_t i = 0; i < own + loaded; i++)
        names[i] = i < own ? libraries[i] : basename(files[i - own]);
    return names;
}
