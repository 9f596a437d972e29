#include "host/install/install.h"

#include "host/files/tree.h"
#include "host/home.h"
#include "host/install/adapter.h"
#include "host/install/conda.h"
#include "host/install/custom.h"
#include "host/install/opinions.h"
#include "host/install/runtime.h"
#include "host/text/messages.h"

#include <gio/gio.h>
#include <string.h>

static char *plugin_label(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    char *label = g_path_get_basename(g_str_has_suffix(path, "/plugin.so") ? folder : path);
    if (g_str_has_suffix(label, ".so"))
        *strrchr(label, '.') = '\0';
    return label;
}

static rk_target *from_plugin(const char *given, char **files, GError **error) {
    g_autofree char *path = g_canonicalize_filename(given, NULL);
    rk_elf_facts facts;
    if (!rk_elf_inspect(path, &facts, error))
        return NULL;
    if (!facts.is_plugin) {
        rk_refuse(error, "%s is not a plug-in: it has no rk_plugin_entry; a library is named as NAME@PATH",
                  path);
        return NULL;
    }
    g_autoptr(rk_target) target = g_new0(rk_target, 1);
    target->label = plugin_label(path);
    target->name = g_strdup(target->label);
    target->plugin = g_steal_pointer(&path);
    target->environment = g_new0(char *, 1);
    target->sanitized = facts.sanitized;
    return rk_target_add_files(target, NULL, files, error) ? g_steal_pointer(&target) : NULL;
}

/* Puts `folder` before the user's own value of a search path. */
static void prepend_path(rk_target *target, const char *name, const char *folder) {
    const char *rest = g_getenv(name);
    g_autofree char *value = g_strjoin(":", folder, rest && *rest ? rest : NULL, NULL);
    target->environment = g_environ_setenv(target->environment, name, value, TRUE);
}

static rk_target *from_library(const rk_recipe *recipe, const rk_library *library, const char *release,
                               char **files, GError **error) {
    g_autoptr(rk_target) target = g_new0(rk_target, 1);
    target->label = g_strconcat(recipe->name, "@", release, NULL);
    target->name = g_strdup(recipe->name);
    target->python = g_strdup(library->python);
    target->environment = rk_recipe_environment(recipe, library->version);
    g_auto(GStrv) recorders = rk_paths_matching(recipe->folder, "record_*.py");
    target->recorder = g_strdup(*recorders);
    target->module = g_strdup(recipe->module);
    target->security_policy = g_strdup(recipe->security_policy);
    target->sanitized = library->facts.sanitized;
    if (library->python_path)
        prepend_path(target, "PYTHONPATH", library->python_path);
    g_autofree char *folder = rk_adapter_folder(recipe, library, target->environment, error);
    if (!folder || !(target->opinions = rk_opinion_settings(recipe, library, folder, error)))
        return NULL;
    target->plugin = g_build_filename(folder, "plugin.so", NULL);
    g_autofree char *runtime = g_build_filename(folder, RK_ADAPTER_RUNTIME, NULL);
    prepend_path(target, "LD_LIBRARY_PATH", runtime);
    if (!rk_target_add_files(target, library, files, error))
        return NULL;
    target->preload = target->sanitized ? rk_sanitizer_preload() : NULL;
    return g_steal_pointer(&target);
}

static rk_library *find_in_system(const rk_recipe *recipe, GError **error) {
    static const char *const prefixes[] = {"/usr/local", "/usr"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autoptr(GError) cause = NULL;
        rk_library *library = rk_library_find(recipe, prefixes[i], &cause);
        if (library)
            return library;
        if (!g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    g_autofree char *packages = g_strjoinv(" ", recipe->debian);
    rk_refuse(error, "%s is missing from /usr and /usr/local; %s%s%suse %s@VERSION", recipe->title,
              *packages ? "install the Debian packages " : "", packages, *packages ? ", or " : "",
              recipe->name);
    return NULL;
}

static rk_library *find_at_path(const rk_recipe *recipe, const char *given, GError **error) {
    /* A shell leaves a tilde alone in the middle of a word. */
    g_autofree char *path = g_str_has_prefix(given, "~/")
                                ? g_canonicalize_filename(given + 2, g_get_home_dir())
                                : g_canonicalize_filename(given, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return rk_library_find(recipe, path, error);
    rk_refuse(error, "%s is missing: '%s' is not a version, 'system' or a path that exists", recipe->title,
              given);
    return NULL;
}

static rk_target *from_recipe(const rk_recipe *recipe, const char *where, char **files, GError **error) {
    g_autoptr(rk_library) library = NULL;
    const char *release = "local";
    g_autofree char *latest = NULL;
    if (g_ascii_strcasecmp(where, "latest") == 0) {
        latest = rk_conda_latest(recipe, error);
        if (!latest)
            return NULL;
        where = latest;
    }
    if (!*where) {
        rk_refuse(error, "say which %s: %s@VERSION, %s@latest, %s@system or %s@PATH", recipe->title,
                  recipe->name, recipe->name, recipe->name, recipe->name);
    } else if (g_ascii_strcasecmp(where, "system") == 0) {
        release = "system";
        library = find_in_system(recipe, error);
    } else if (g_regex_match_simple("^[vV]?[0-9]+(\\.[0-9a-z]+)*\\z", where, G_REGEX_RAW, 0)) {
        release = where + !g_ascii_isdigit(*where);
        g_autofree char *prefix = rk_conda_prefix(recipe, release, error);
        library = prefix ? rk_library_find(recipe, prefix, error) : NULL;
    } else {
        library = find_at_path(recipe, where, error);
    }
    return library ? from_library(recipe, library, release, files, error) : NULL;
}

rk_target *rk_target_resolve_with(const char *spec, char **files, GError **error) {
    spec = spec ? spec : "kernels";
    g_autofree char *name = g_strndup(spec, strcspn(spec, "@"));
    const char *where = spec + strlen(name);
    if (strchr(name, '/') || (!*where && g_str_has_suffix(spec, ".so")))
        return from_plugin(spec, files, error);
    if (g_ascii_strcasecmp(name, "kernels") != 0) {
        g_autoptr(rk_recipe) recipe = rk_recipe_find(name, error);
        return recipe ? from_recipe(recipe, where + (*where == '@'), files, error) : NULL;
    }
    if (*where) {
        rk_refuse(error, "'kernels' is part of Rankle, and takes no version or path");
        return NULL;
    }
    g_autofree char *path = rk_home_path("lib/rankle/kernels/plugin.so");
    return from_plugin(path, files, error);
}

rk_target *rk_target_resolve(const char *spec, GError **error) {
    return rk_target_resolve_with(spec, NULL, error);
}
