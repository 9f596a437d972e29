#include "host/install/opinions.h"

#include "host/home.h"
#include "host/text/messages.h"
#include "host/text/template.h"

#include <string.h>

#define GROUP "opinion "

static void declare(GStrvBuilder *settings, const char *name, const char *key, const char *value) {
    g_autofree char *setting = value ? g_strdup_printf("RANKLE_OPINION_%s_%s=%s", name, key, value) : NULL;
    if (setting)
        g_strv_builder_add(settings, setting);
}

/* The Python that defines `second_opinion` in a reproducer: a file of the library's, or one that only sets
 * variables. */
static char *source_of(const rk_recipe *recipe, const char *file, char **environment, GError **error) {
    g_autofree char *path = file ? g_build_filename(recipe->folder, file, NULL)
                                 : rk_home_path("share/rankle/templates/environment.py.in");
    char *source = NULL;
    if (file)
        return g_file_get_contents(path, &source, NULL, error) ? source : NULL;
    rk_form form = {0};
    fputs(recipe->module, rk_form_field(&form, "module"));
    for (char **setting = environment; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        FILE *out = rk_form_field(&form, "settings");
        fputs(setting == environment ? "" : ", ", out);
        rk_write_string(out, RK_PYTHON, parts[0]);
        fputs(": ", out);
        rk_write_string(out, RK_PYTHON, parts[1]);
    }
    return rk_template_fill(&form, path, error);
}

/* NULL stands for all of them. */
static char *operators_of(const rk_recipe *recipe, const char *group, const char *adapter) {
    g_autofree char *file = g_key_file_get_string(recipe->file, group, "operators-file", NULL);
    if (!file)
        return g_key_file_get_string(recipe->file, group, "operators", NULL);
    g_autofree char *path = g_build_filename(adapter, file, NULL);
    char *listed = NULL;
    return g_file_get_contents(path, &listed, NULL, NULL) ? listed : g_strdup("");
}

static bool declare_opinion(GStrvBuilder *settings, const rk_recipe *recipe, const rk_library *library,
                            const char *adapter, const char *group, GError **error) {
    const char *name = group + strlen(GROUP);
    g_autofree char *title = g_key_file_get_string(recipe->file, group, "title", NULL);
    g_autofree char *script = g_key_file_get_string(recipe->file, group, "script", NULL);
    g_autofree char *operators = operators_of(recipe, group, adapter);
    g_autofree char *reproducer = g_key_file_get_string(recipe->file, group, "reproducer", NULL);
    if (!title || !script || !recipe->module)
        return rk_refuse(error, "%s/target.ini: [%s] needs the keys title and script, and [library] a module",
                         recipe->folder, group);
    g_autofree char *own_group = g_strconcat("environment ", name, NULL);
    g_auto(GStrv) environment = rk_recipe_variables(recipe, own_group, library->version);
    g_autofree char *source = source_of(recipe, reproducer, environment, error);
    if (!source)
        return false;
    g_autofree char *variables = g_strjoinv("\n", environment);
    g_autofree char *path = g_build_filename(recipe->folder, script, NULL);
    g_autofree char *server = rk_home_path("share/rankle/scripts/serve_opinion.py");
    declare(settings, name, "title", title);
    declare(settings, name, "operators", operators);
    declare(settings, name, "python", library->python);
    declare(settings, name, "server", server);
    declare(settings, name, "script", path);
    declare(settings, name, "environment", variables);
    declare(settings, name, "source", source);
    return true;
}

char **rk_opinion_settings(const rk_recipe *recipe, const rk_library *library, const char *adapter,
                           GError **error) {
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_autoptr(GString) names = g_string_new("RANKLE_OPINIONS=");
    g_auto(GStrv) groups = g_key_file_get_groups(recipe->file, NULL);
    for (char **group = groups; *group; group++) {
        if (!g_str_has_prefix(*group, GROUP))
            continue;
        if (!declare_opinion(settings, recipe, library, adapter, *group, error))
            return NULL;
        g_string_append_printf(names, "%s ", *group + strlen(GROUP));
    }
    g_strv_builder_add(settings, names->str);
    return g_strv_builder_end(settings);
}
