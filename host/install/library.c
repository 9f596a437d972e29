#include "host/install/library.h"

#include "host/files/tree.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

void rk_library_free(rk_library *library) {
    g_free(library->folder);
    g_strfreev(library->files);
    g_free(library->include);
    g_free(library->version);
    g_free(library->python);
    g_free(library->python_path);
    g_free(library);
}

static char *first_matching(const char *folder, const char *pattern) {
    g_auto(GStrv) paths = rk_paths_matching(folder, pattern);
    return paths[0] ? g_canonicalize_filename(paths[0], NULL) : NULL;
}

/* `names` are alternatives, with | between them. Each may have a version suffix on disk. */
static char *find_file(const char *folder, const char *subfolder, const char *names) {
    g_autofree char *choices = g_strdelimit(g_strdup(names), "|", ',');
    g_autofree char *pattern = g_strdup_printf("%s/{%s}{,.[0-9]*}", subfolder, choices);
    return first_matching(folder, pattern);
}

static char *find_main_file(const rk_recipe *recipe, const char *place) {
    if (!g_file_test(place, G_FILE_TEST_IS_DIR))
        return g_strdup(place);
    g_autofree char *subfolders =
        g_strdup_printf("{lib,lib64,lib/*-linux-gnu,.,{.,lib*/python3*/*-packages}/%s{,/*},*}",
                        recipe->module ? recipe->module : recipe->name);
    return find_file(place, subfolders, recipe->files[0]);
}

static bool find_files(const rk_recipe *recipe, const char *place, rk_library *library, GError **error) {
    library->files = g_new0(char *, g_strv_length(recipe->files) + 1);
    for (size_t i = 0; recipe->files[i]; i++) {
        char *path = i ? find_file(library->folder, ".", recipe->files[i]) : find_main_file(recipe, place);
        if (!path) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s is missing: there is no %s in %s%s%s",
                        recipe->title, recipe->files[i], i ? library->folder : place,
                        recipe->if_missing ? "; " : "", recipe->if_missing ? recipe->if_missing : "");
            return false;
        }
        library->files[i] = path;
        if (i)
            continue;
        library->folder = g_path_get_dirname(path);
        if (!rk_elf_inspect(path, &library->facts, error))
            return false;
    }
    return true;
}

static char *find_header(const rk_recipe *recipe, const char *include) {
    for (size_t i = 0, count = g_strv_length(recipe->header_folders); i <= count; i++) {
        g_autofree char *folder = g_build_filename(include, i ? recipe->header_folders[i - 1] : NULL, NULL);
        g_autofree char *header = g_build_filename(folder, recipe->header, NULL);
        if (g_file_test(header, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(folder, NULL);
    }
    return NULL;
}

/* The library's folder and those above it, as far as the one that holds "lib": any further, and the headers
 * would be another installation's. */
static char **enclosing_folders(const char *folder) {
    enum { MOST = 4 }; /* a source tree's build/Linux/Debug */
    char **folders = g_new0(char *, MOST + 1);
    folders[0] = g_strdup(folder);
    for (size_t i = 1; i < MOST; i++) {
        folders[i] = g_path_get_dirname(folders[i - 1]);
        if (g_str_has_suffix(folders[i - 1], "/lib") || g_str_has_suffix(folders[i - 1], "/lib64"))
            break;
    }
    return folders;
}

static bool find_include(const rk_recipe *recipe, char **folders, rk_library *library, GError **error) {
    for (; *folders && !library->include; folders++) {
        g_autofree char *include = g_build_filename(*folders, "include", NULL);
        library->include = find_header(recipe, include);
    }
    g_auto(GStrv) given = g_strsplit(g_getenv("CPATH") ? g_getenv("CPATH") : "", ":", -1);
    for (char **include = given; *include && !library->include; include++)
        library->include = find_header(recipe, *include);
    if (!library->include)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "%s's headers are missing: there is no %s near %s, nor in CPATH", recipe->title,
                    recipe->header, library->files[0]);
    return library->include != NULL;
}

static void find_python(const rk_recipe *recipe, char **folders, rk_library *library) {
    g_autofree char *in_prefix = g_strdup_printf("lib*/python3*/*-packages/%s/__init__.py", recipe->module);
    for (; *folders && !library->python; folders++) {
        g_autofree char *name = g_path_get_basename(*folders);
        g_autofree char *own =
            g_str_equal(name, recipe->module) ? first_matching(*folders, "__init__.py") : NULL;
        g_autofree char *installed = first_matching(*folders, in_prefix);
        if (installed)
            library->python = first_matching(*folders, "bin/python3");
        if (!own)
            continue;
        /* The library is inside its Python package, as in a wheel. */
        library->python_path = g_path_get_dirname(*folders);
        if (g_str_has_suffix(library->python_path, "-packages"))
            library->python = first_matching(library->python_path, "../../../bin/python3");
        if (!library->python)
            library->python = g_find_program_in_path("python3");
        return;
    }
}

static char *version_in_header(const char *include, const char *name) {
    g_autofree char *path = g_build_filename(include, name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autoptr(GRegex) regex =
        g_regex_new("_VERSION_MAJOR (\\d+).*?_VERSION_MINOR (\\d+).*?_VERSION_PATCH (\\d+)",
                    G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_expand_references(match, "\\1.\\2.\\3", NULL)
                                                 : NULL;
}

/* NULL if nothing tells. A lone number in a file name is an ABI's, and no release's. */
static char *find_version(const rk_recipe *recipe, const rk_library *library) {
    for (char **name = recipe->version_headers; library->include && *name; name++) {
        char *version = version_in_header(library->include, *name);
        if (version)
            return version;
    }
    g_autofree char *real = realpath(library->files[0], NULL);
    const char *suffix = real ? strstr(strrchr(real, '/'), ".so.") : NULL;
    return suffix && strchr(suffix + 4, '.') ? g_strdup(suffix + 4) : NULL;
}

rk_library *rk_library_find(const rk_recipe *recipe, const char *place, GError **error) {
    g_autoptr(rk_library) library = g_new0(rk_library, 1);
    if (!find_files(recipe, place, library, error))
        return NULL;
    g_auto(GStrv) folders = enclosing_folders(library->folder);
    if (recipe->header && !find_include(recipe, folders, library, error))
        return NULL;
    library->version = find_version(recipe, library);
    if (library->version && !rk_recipe_supports(recipe, library->version, error))
        return NULL;
    if (recipe->module)
        find_python(recipe, folders, library);
    return g_steal_pointer(&library);
}
