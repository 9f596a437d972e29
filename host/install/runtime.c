#include "host/install/runtime.h"

#include "host/files/tree.h"
#include "host/install/cache.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The real path of one of the compiler's own libraries, or NULL. */
static char *compilers_library(const char *name) {
    g_autofree char *option = g_strconcat("-print-file-name=", name, NULL), *printed = NULL;
    bool ran = g_spawn_sync(NULL, (char *[]){"cc", option, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                            &printed, NULL, NULL, NULL);
    return ran ? realpath(g_strchomp(printed), NULL) : NULL;
}

/* The sanitizer looks for the function that throws exceptions as soon as it starts. */
char *rk_sanitizer_preload(void) {
    g_autofree char *path = compilers_library("libasan.so");
    rk_elf_facts facts;
    return path && rk_elf_inspect(path, &facts, NULL) ? g_strconcat(facts.soname, ":libstdc++.so.6", NULL)
                                                      : NULL;
}

static bool has_newer_cxx_runtime(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "libstdc++.so.6", NULL);
    g_autofree char *theirs = realpath(path, NULL);
    if (!theirs)
        return false;
    g_autofree char *ours = compilers_library("libstdc++.so.6");
    return !ours || strverscmp(strrchr(theirs, '/'), strrchr(ours, '/')) > 0;
}

/* The library's own folder, then those that it tells the loader to search. */
static char *folder_of_cxx_runtime(const rk_library *library) {
    g_autofree char *list = g_strconcat("$ORIGIN:", library->facts.search_path, NULL);
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        g_autoptr(GString) folder = g_string_new(*entry);
        if (!g_string_replace(folder, "${ORIGIN}", library->folder, 1))
            g_string_replace(folder, "$ORIGIN", library->folder, 1);
        if (g_path_is_absolute(folder->str) && has_newer_cxx_runtime(folder->str))
            return g_strdup(folder->str);
    }
    return NULL;
}

/* A worker has loaded the system's C++ runtime before the plug-in, too early for an rpath to choose the newer
 * one that the library came with. */
static bool link_cxx_runtime(const rk_library *library, const char *runtime, GError **error) {
    g_autofree char *folder = folder_of_cxx_runtime(library);
    g_auto(GStrv) paths = folder ? rk_paths_matching(folder, "{libstdc++.so.6,libgcc_s.so.1}") : NULL;
    for (char **path = paths; path && *path; path++) {
        g_autofree char *link = g_build_filename(runtime, strrchr(*path, '/'), NULL);
        if (symlink(*path, link) != 0)
            return rk_tree_fail(link, error);
    }
    return true;
}

/* In a Python package no file has the library's soname. A link of that name would move $ORIGIN, from which
 * the library finds what it needs. So the plug-in also needs an empty object whose soname is the library's
 * path. */
bool rk_runtime_add(const rk_library *library, const char *folder, char **pointer, GError **error) {
    g_autofree char *runtime = g_build_filename(folder, RK_ADAPTER_RUNTIME, NULL);
    g_autofree char *by_soname = g_build_filename(library->folder, library->facts.soname, NULL);
    if (!rk_make_folder(runtime, error) || !link_cxx_runtime(library, runtime, error))
        return false;
    if (g_file_test(by_soname, G_FILE_TEST_EXISTS))
        return true;
    *pointer = g_build_filename(folder, "pointer.so", NULL);
    char *argv[] = {"cc",       "-shared",         "-xc", "/dev/null", "-Xlinker", "-soname",
                    "-Xlinker", library->files[0], "-o",  *pointer,    NULL};
    return rk_cache_run(folder, argv, "Linking the adapter failed", error);
}
