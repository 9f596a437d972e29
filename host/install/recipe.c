#include "host/install/recipe.h"

#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/messages.h"
#include "host/text/nearest.h"

#include <string.h>

static const struct key {
    const char *group, *name;
    size_t member;
    enum { OPTIONAL, REQUIRED, LIST, REQUIRED_LIST } form;
} keys[] = {
    {"library", "title", offsetof(rk_recipe, title), REQUIRED},
    {"library", "aliases", offsetof(rk_recipe, aliases), LIST},
    {"library", "oldest", offsetof(rk_recipe, oldest), OPTIONAL},
    {"library", "files", offsetof(rk_recipe, files), REQUIRED_LIST},
    {"library", "if-missing", offsetof(rk_recipe, if_missing), OPTIONAL},
    {"library", "header", offsetof(rk_recipe, header), OPTIONAL},
    {"library", "header-folders", offsetof(rk_recipe, header_folders), LIST},
    {"library", "version-header", offsetof(rk_recipe, version_headers), LIST},
    {"library", "module", offsetof(rk_recipe, module), OPTIONAL},
    {"library", "security-policy", offsetof(rk_recipe, security_policy), OPTIONAL},
    {"packages", "conda", offsetof(rk_recipe, conda), LIST},
    {"packages", "conda-optional", offsetof(rk_recipe, conda_optional), LIST},
    {"packages", "debian", offsetof(rk_recipe, debian), LIST},
    {"adapter", "include-folders", offsetof(rk_recipe, include_folders), LIST},
    {"adapter", "c-flags", offsetof(rk_recipe, c_flags), LIST},
    {"adapter", "c++-flags", offsetof(rk_recipe, cxx_flags), LIST},
    {"adapter", "archives", offsetof(rk_recipe, archives), LIST},
    {"adapter", "link-flags", offsetof(rk_recipe, link_flags), LIST},
    {"adapter", "script", offsetof(rk_recipe, script), OPTIONAL},
};

void rk_recipe_free(rk_recipe *recipe) {
    for (const struct key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (key->form >= LIST)
            g_strfreev(G_STRUCT_MEMBER(char **, recipe, key->member));
        else
            g_free(G_STRUCT_MEMBER(char *, recipe, key->member));
    g_key_file_unref(recipe->file);
    g_free(recipe->name);
    g_free(recipe->folder);
    g_free(recipe);
}

/* False if a required key is absent or empty. */
static bool read_key(GKeyFile *file, const struct key *key, rk_recipe *recipe) {
    if (key->form < LIST) {
        char *text = g_key_file_get_string(file, key->group, key->name, NULL);
        G_STRUCT_MEMBER(char *, recipe, key->member) = text;
        return key->form == OPTIONAL || (text && *text);
    }
    char **list = g_key_file_get_string_list(file, key->group, key->name, NULL, NULL);
    G_STRUCT_MEMBER(char **, recipe, key->member) = list ? list : g_new0(char *, 1);
    return key->form == LIST || (list && *list);
}

char **rk_recipe_variables(const rk_recipe *recipe, const char *group, const char *version) {
    char **environment = g_new0(char *, 1);
    g_auto(GStrv) lines = g_key_file_get_keys(recipe->file, group, NULL, NULL);
    for (char **key = lines; key && *key; key++) {
        g_autofree char *value = g_key_file_get_value(recipe->file, group, *key, NULL);
        g_auto(GStrv) name = g_strsplit(*key, " since ", 2);
        if (!name[1] || !version || strverscmp(version, name[1]) >= 0)
            environment = g_environ_setenv(environment, name[0], value, TRUE);
    }
    return environment;
}

char **rk_recipe_environment(const rk_recipe *recipe, const char *version) {
    return rk_recipe_variables(recipe, "environment", version);
}

static rk_recipe *read_recipe(const char *path, GError **error) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autoptr(rk_recipe) recipe = g_new0(rk_recipe, 1);
    recipe->folder = g_path_get_dirname(path);
    recipe->name = g_path_get_basename(recipe->folder);
    recipe->file = g_key_file_ref(file);
    for (const struct key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (!read_key(file, key, recipe)) {
            rk_refuse(error, "%s: [%s] needs the key %s", path, key->group, key->name);
            return NULL;
        }
    return g_steal_pointer(&recipe);
}

GPtrArray *rk_recipes_read(GError **error) {
    g_autofree char *folder = rk_home_path("share/rankle/targets");
    g_auto(GStrv) paths = rk_paths_matching(folder, "*/target.ini");
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)rk_recipe_free);
    for (char **path = paths; *path; path++) {
        rk_recipe *recipe = read_recipe(*path, error);
        if (!recipe)
            return NULL;
        g_ptr_array_add(recipes, recipe);
    }
    return g_steal_pointer(&recipes);
}

rk_recipe *rk_recipe_find(const char *name, GError **error) {
    g_autofree char *wanted = g_ascii_strdown(name, -1);
    g_autoptr(GPtrArray) recipes = rk_recipes_read(error);
    if (!recipes)
        return NULL;
    g_autoptr(GString) known = g_string_new("kernels");
    g_autoptr(GStrvBuilder) spellings = g_strv_builder_new();
    g_strv_builder_add(spellings, "kernels");
    for (guint i = 0; i < recipes->len; i++) {
        const rk_recipe *recipe = recipes->pdata[i];
        if (g_str_equal(wanted, recipe->name) ||
            g_strv_contains((const char *const *)recipe->aliases, wanted))
            return g_ptr_array_steal_index(recipes, i);
        g_string_append_printf(known, ", %s", recipe->name);
        g_strv_builder_add(spellings, recipe->name);
        g_strv_builder_addv(spellings, (const char **)recipe->aliases);
    }
    g_auto(GStrv) names = g_strv_builder_end(spellings);
    const char *nearest = rk_nearest(name, (const char *const *)names);
    if (nearest)
        rk_refuse(error, "unknown target '%s'; did you mean '%s'?", name, nearest);
    else
        rk_refuse(error, "unknown target '%s'; the targets are %s", name, known->str);
    return NULL;
}

bool rk_recipe_supports(const rk_recipe *recipe, const char *version, GError **error) {
    if (!recipe->oldest || strverscmp(version, recipe->oldest) >= 0)
        return true;
    return rk_refuse(error, "%s %s is an unsupported version: the oldest supported is %s", recipe->title,
                     version, recipe->oldest);
}
