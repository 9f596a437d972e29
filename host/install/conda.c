#include "host/install/conda.h"

#include "host/install/cache.h"
#include "host/text/messages.h"

#include <json-c/json.h>
#include <string.h>

typedef struct release {
    const rk_recipe *recipe;
    const char *version;
} release;

static char *find_installer(const rk_recipe *recipe, const char *version, GError **error) {
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    if (!*recipe->conda)
        return rk_refuse(error, "%s has no conda-forge packages; use %s@system or %s@PATH", recipe->title,
                         recipe->name, recipe->name),
               NULL;
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(names); i++)
        path = g_find_program_in_path(names[i]);
    if (!path)
        rk_refuse(error,
                  "%s@%s needs micromamba, mamba or conda in PATH; get micromamba from "
                  "https://mamba.readthedocs.io, or name a copy that you have as %s@PATH",
                  recipe->name, version, recipe->name);
    return path;
}

/* `more` holds options or packages. */
static char **creation(const char *installer, const char *folder, const release *wanted, char **more) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, installer, "create", "--yes", "--prefix", folder, "--override-channels",
                            "--channel", "conda-forge", NULL);
    char **lists[] = {more, wanted->recipe->conda};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **pattern = lists[i]; *pattern; pattern++) {
            g_autoptr(GString) spec = g_string_new(*pattern);
            g_string_replace(spec, "{version}", wanted->version, 0);
            g_strv_builder_add(command, spec->str);
        }
    return g_strv_builder_end(command);
}

/* What the installer would do, in JSON; NULL if it sees no way. */
static json_object *plan_of(const char *installer, const release *wanted, char **more) {
    g_autofree char *nowhere = g_build_filename(g_get_user_cache_dir(), "rankle-dry-run", NULL),
                    *printed = NULL;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add_many(options, "--dry-run", "--json", NULL);
    g_strv_builder_addv(options, (const char **)more);
    g_auto(GStrv) words = g_strv_builder_end(options), argv = creation(installer, nowhere, wanted, words);
    int status;
    return g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &printed, NULL, &status,
                        NULL) &&
                   status == 0
               ? json_tokener_parse(printed)
               : NULL;
}

static bool install(const char *folder, const void *context, GError **error) {
    const release *wanted = context;
    const rk_recipe *recipe = wanted->recipe;
    g_autofree char *installer = find_installer(recipe, wanted->version, error);
    if (!installer)
        return false;
    rk_say(stderr, "Installing %s %s from conda-forge into %s", recipe->title, wanted->version, folder);
    json_object *plan = *recipe->conda_optional ? plan_of(installer, wanted, recipe->conda_optional) : NULL;
    g_auto(GStrv) argv =
        creation(installer, folder, wanted, plan ? recipe->conda_optional : (char *[]){NULL});
    json_object_put(plan);
    g_autofree char *failure = g_strdup_printf("cannot install %s %s", recipe->title, wanted->version);
    return rk_cache_run(folder, argv, failure, error);
}

char *rk_conda_latest(const rk_recipe *recipe, GError **error) {
    g_autofree char *installer = find_installer(recipe, "latest", error), *version = NULL;
    if (!installer)
        return NULL;
    g_autofree char *package = g_strndup(recipe->conda[0], strcspn(recipe->conda[0], "="));
    json_object *plan = plan_of(installer, &(release){recipe, "*"}, (char *[]){NULL}), *name, *number;
    for (size_t i = 0; !version && json_pointer_getf(plan, &name, "/actions/LINK/%zu/name", i) == 0; i++)
        if (g_strcmp0(json_object_get_string(name), package) == 0 &&
            json_pointer_getf(plan, &number, "/actions/LINK/%zu/version", i) == 0)
            version = g_strdup(json_object_get_string(number));
    json_object_put(plan);
    if (!version)
        rk_refuse(error, "cannot ask conda-forge for the latest %s; name a version as %s@VERSION",
                  recipe->title, recipe->name);
    return g_steal_pointer(&version);
}

char *rk_conda_prefix(const rk_recipe *recipe, const char *version, GError **error) {
    if (!rk_recipe_supports(recipe, version, error))
        return NULL;
    g_autofree char *name = g_strconcat(recipe->name, "-", version, NULL);
    static const char binaries[] = "{bin/python3*,lib/*.so*,lib/python3*/site-packages/*/{,*/}*.so*}";
    return rk_cache_folder("libraries", name, binaries, install, &(release){recipe, version}, error);
}
