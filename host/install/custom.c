#include "host/install/custom.h"

#include "host/files/tree.h"
#include "host/install/cache.h"
#include "host/text/messages.h"
#include "host/text/pattern.h"

#include <rankle/loaded.h>

#include <stdlib.h>
#include <string.h>

typedef struct needs {
    GPtrArray *libraries;
    bool python;
} needs;

static void add_once(GPtrArray *paths, const char *path) {
    if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        g_ptr_array_add(paths, g_strdup(path));
}

static bool make_empty_library(const char *folder, const void *soname, GError **error) {
    g_autofree char *path = g_build_filename(folder, soname, NULL);
    char *argv[] = {"cc",       "-shared",      "-xc", "/dev/null", "-Xlinker", "-soname",
                    "-Xlinker", (char *)soname, "-o",  path,        NULL};
    return rk_make_folder(folder, error) &&
           rk_cache_run(folder, argv, "Linking an empty library failed", error);
}

/* The worker has the sanitizers' runtime in it, and refuses a second. So an empty library takes the name of
 * the one that GCC links to. */
static bool add_stand_in(needs *all, const char *soname, GError **error) {
    g_autofree char *folder = rk_cache_folder("stand-ins", soname, NULL, make_empty_library, soname, error);
    if (folder)
        g_ptr_array_add(all->libraries, g_build_filename(folder, soname, NULL));
    return folder != NULL;
}

/* An extension has no path to the library's other files: it counts on the Python module's having opened them.
 */
static bool add_needs(needs *all, const rk_target *target, const rk_library *library,
                      const rk_elf_facts *facts, GError **error) {
    all->python |= facts->calls_python;
    g_auto(GStrv) names = g_strsplit(facts->needed, " ", -1);
    for (char **name = names; library && *name && **name; name++) {
        if (facts->sanitized && rk_pattern_matches("^(lib(a|ub)san|libclang_rt)[-.\\w]+$", *name)) {
            if (!add_stand_in(all, *name, error))
                return false;
            continue;
        }
        g_autofree char *pattern = g_strdup_printf("{.,python3*/*-packages/%s/lib}/%s",
                                                   target->module ? target->module : ".", *name);
        g_auto(GStrv) paths = rk_paths_matching(library->folder, pattern);
        rk_elf_facts own;
        if (!*paths || !rk_elf_inspect(*paths, &own, NULL))
            continue;
        all->python |= own.calls_python;
        add_once(all->libraries, *paths);
    }
    return true;
}

/* The interpreter is never started: its library only has to be there for the file to link. */
static bool add_python(needs *all, const rk_target *target, const char *file, GError **error) {
    static char question[] =
        "import sysconfig as s; print(*s.get_config_vars('LIBDIR', 'LDVERSION'), sep='\\n', end='')";
    char *argv[] = {target->python, "-I", "-c", question, NULL};
    g_autofree char *printed = NULL;
    if (target->python && !g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &printed, NULL, NULL, error))
        return false;
    g_auto(GStrv) answer = g_strsplit(printed ? printed : "", "\n", 2);
    g_autofree char *pattern =
        *answer ? g_strdup_printf("{.,*-linux-gnu}/libpython%s.so.1*", answer[1]) : NULL;
    g_auto(GStrv) paths = pattern ? rk_paths_matching(answer[0], pattern) : NULL;
    if (!paths || !*paths)
        return rk_refuse(
            error,
            "%s uses Python's C API, and %s has no Python with a shared libpython; install that, or "
            "build the operators without their Python module",
            file, target->label);
    g_ptr_array_insert(all->libraries, 0, g_strdup(*paths));
    return true;
}

static void set_lines(rk_target *target, const char *variable, GPtrArray *paths) {
    if (!paths->len)
        return;
    g_autofree char *lines = g_strjoinv("\n", (char **)paths->pdata);
    target->opinions = g_environ_setenv(target->opinions, variable, lines, TRUE);
}

bool rk_target_add_files(rk_target *target, const rk_library *library, char **files, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    needs all = {libraries, false};
    const char *first_for_python = NULL;
    for (char **file = files; file && *file; file++) {
        /* A shell leaves a tilde alone in --load=~/FILE. */
        g_autofree char *given = g_str_has_prefix(*file, "~/")
                                     ? g_build_filename(g_get_home_dir(), *file + 1, NULL)
                                     : g_strdup(*file);
        g_autofree char *path = realpath(given, NULL);
        rk_elf_facts facts;
        if (!rk_elf_inspect(given, &facts, error))
            return false;
        if (!path || strchr(path, '\n') || !g_utf8_validate(path, -1, NULL))
            return rk_refuse(error, "%s: a reproducer needs a path in UTF-8, with no line break", *file);
        if (facts.is_plugin)
            return rk_refuse(error, "%s is a plug-in of Rankle's; give it to --target, not to --load", *file);
        add_once(paths, path);
        if (!add_needs(&all, target, library, &facts, error))
            return false;
        first_for_python = all.python && !first_for_python ? *file : first_for_python;
        target->sanitized |= facts.sanitized;
    }
    if (first_for_python && !add_python(&all, target, first_for_python, error))
        return false;
    /* A released library leaks while it starts, and no script could show a leak. */
    if (library && target->sanitized && !library->facts.sanitized)
        target->opinions = g_environ_setenv(target->opinions, "LSAN_OPTIONS", "detect_leaks=0", TRUE);
    set_lines(target, RK_LOAD_VARIABLE, paths);
    set_lines(target, RK_LOAD_FIRST_VARIABLE, libraries);
    target->loaded = paths->len ? g_strdupv((char **)paths->pdata) : NULL;
    return true;
}
