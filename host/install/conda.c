#include "host/install/conda.h"

#include "host/install/cache.h"
#include "host/text/messages.h"

typedef struct release {
    const rk_recipe *recipe;
    const char *version;
} release;

static char *find_installer(void) {
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(names); i++)
        path = g_find_program_in_path(names[i]);
    return path;
}

static bool install(const char *folder, const void *context, GError **error) {
    const release *wanted = context;
    const rk_recipe *recipe = wanted->recipe;
    if (!*recipe->conda)
        return rk_refuse(error, "%s has no conda-forge packages; use %s@system or %s@PATH", recipe->title,
                         recipe->name, recipe->name);
    g_autofree char *installer = find_installer();
    if (!installer)
        return rk_refuse(error,
                         "%s@%s needs micromamba, mamba or conda in PATH; get micromamba from "
                         "https://mamba.readthedocs.io, or name a copy that you have as %s@PATH",
                         recipe->name, wanted->version, recipe->name);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, installer, "create", "--yes", "--prefix", folder, "--override-channels",
                            "--channel", "conda-forge", NULL);
    for (char **pattern = recipe->conda; *pattern; pattern++) {
        g_autoptr(GString) spec = g_string_new(*pattern);
        g_string_replace(spec, "{version}", wanted->version, 0);
        g_strv_builder_add(command, spec->str);
    }
    rk_say(stderr, "Installing %s %s from conda-forge into %s", recipe->title, wanted->version, folder);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *failure = g_strdup_printf("cannot install %s %s", recipe->title, wanted->version);
    return rk_cache_run(folder, argv, failure, error);
}

char *rk_conda_prefix(const rk_recipe *recipe, const char *version, GError **error) {
    if (!rk_recipe_supports(recipe, version, error))
        return NULL;
    g_autofree char *name = g_strconcat(recipe->name, "-", version, NULL);
    static const char binaries[] = "{bin/python3*,lib/*.so*,lib/python3*/site-packages/*/{,*/}*.so*}";
    return rk_cache_folder("libraries", name, binaries, install, &(release){recipe, version}, error);
}
