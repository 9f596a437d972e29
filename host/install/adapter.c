#include "host/install/adapter.h"

#include "host/files/tree.h"
#include "host/home.h"
#include "host/install/cache.h"
#include "host/install/key.h"
#include "host/install/runtime.h"
#include "host/text/messages.h"

#include <gio/gio.h>
#include <string.h>

typedef struct build {
    const rk_recipe *recipe;
    const rk_library *library;
    char **environment;
    GPtrArray *inputs; /* objects, then archives */
    GPtrArray *extras; /* files to copy beside the plug-in */
    bool has_cxx;
} build;

/* One program that makes one folder. */
typedef struct step {
    char **argv;        /* all but the last argument, which says where the product goes */
    const char *output; /* the product's name in the folder; NULL for the folder itself */
    char **environment; /* of a program that loads the library, and so is sandboxed; otherwise NULL */
    const char *progress;
} step;

static bool run_step(const char *folder, const void *context, GError **error) {
    const step *job = context;
    g_autofree char *output = g_build_filename(folder, job->output, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)job->argv);
    g_strv_builder_add(command, output);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *failure = g_strconcat(job->progress, " failed", NULL);
    rk_say(stderr, "%s", job->progress);
    if (job->environment)
        return rk_cache_run_confined(folder, argv, job->environment, failure, error);
    return rk_make_folder(folder, error) && rk_cache_run(folder, argv, failure, error);
}

static const char *compiler(bool cxx) {
    return cxx ? "c++" : "cc";
}

static char **compiler_flags(const build *plan, bool cxx) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_add_many(flags, compiler(cxx), "-c", "-O2", "-g1", "-fPIC", "-fvisibility=hidden",
                            "-D_GNU_SOURCE", NULL);
    if (cxx && plan->library->facts.old_strings)
        g_strv_builder_add(flags, "-D_GLIBCXX_USE_CXX11_ABI=0");
    /* Naming the compiler's own folder again would break #include_next in the C++ headers. */
    if (plan->library->include && !g_str_equal(plan->library->include, "/usr/include"))
        g_strv_builder_add_many(flags, "-isystem", plan->library->include, NULL);
    for (char **name = plan->recipe->include_folders; plan->library->include && *name; name++) {
        g_autofree char *folder = g_build_filename(plan->library->include, *name, NULL);
        g_strv_builder_add_many(flags, "-isystem", folder, NULL);
    }
    g_strv_builder_addv(flags, (const char **)(cxx ? plan->recipe->cxx_flags : plan->recipe->c_flags));
    return g_strv_builder_end(flags);
}

static bool add_object(build *plan, const char *source, GError **error) {
    bool cxx = g_str_has_suffix(source, ".cc");
    plan->has_cxx |= cxx;
    g_auto(GStrv) flags = compiler_flags(plan, cxx);
    g_autofree char *include = rk_home_path("include");
    g_autoptr(GChecksum) key = rk_key_new(plan->library);
    rk_key_add_list(key, flags);
    if (!rk_key_add_source(key, source, (const char *[]){plan->recipe->folder, include, NULL}, error))
        return false;

    /* Stacks in reports then name the adapter's files as the sources do, with no user's folder. */
    g_autofree char *map =
        g_strdup_printf("-ffile-prefix-map=%s=targets/%s", plan->recipe->folder, plan->recipe->name);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)flags);
    g_strv_builder_add_many(command, map, "-I", include, source, "-o", NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *progress = g_strdup_printf("Compiling %s%s", plan->recipe->name, strrchr(source, '/'));
    g_autofree char *name = rk_key_name(key, plan->recipe->name);
    g_autofree char *folder =
        rk_cache_folder("objects", name, NULL, run_step, &(step){argv, "object.o", NULL, progress}, error);
    if (folder)
        g_ptr_array_add(plan->inputs, g_build_filename(folder, "object.o", NULL));
    return folder != NULL;
}

static void add_extras(build *plan, const char *folder, const char *pattern) {
    g_autofree char **paths = rk_paths_matching(folder, pattern);
    for (char **path = paths; *path; path++)
        g_ptr_array_add(plan->extras, *path);
}

static bool add_exports(build *plan, GError **error) {
    if (!plan->recipe->script || !plan->library->python)
        return true;
    g_autofree char *relative = g_build_filename("share", "rankle", plan->recipe->script, NULL);
    g_autofree char *script = rk_home_path(relative);
    g_autoptr(GChecksum) key = rk_key_new(plan->library);
    rk_key_add_text(key, plan->library->python);
    if (!rk_key_add_file(key, script, error))
        return false;
    g_autofree char *progress = g_strconcat("Running ", plan->recipe->script, NULL);
    g_autofree char *name = rk_key_name(key, plan->recipe->name);
    step job = {(char *[]){plan->library->python, script, NULL}, NULL, plan->environment, progress};
    g_autofree char *folder = rk_cache_folder("exports", name, NULL, run_step, &job, error);
    if (folder)
        add_extras(plan, folder, "*");
    return folder != NULL;
}

static void add_archive(build *plan, const char *name) {
    g_autofree char *relative = g_strdup_printf("lib/lib%s.a", name);
    g_ptr_array_add(plan->inputs, rk_home_path(relative));
}

static bool copy_into(const char *folder, const char *path, GError **error) {
    g_autoptr(GFile) from = g_file_new_for_path(path);
    g_autoptr(GFile) to = g_file_new_build_filename(folder, strrchr(path, '/'), NULL);
    return g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, error);
}

static bool link_adapter(const char *folder, const void *context, GError **error) {
    const build *plan = context;
    g_autofree char *pointer = NULL;
    if (!rk_runtime_add(plan->library, folder, &pointer, error))
        return false;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, compiler(plan->has_cxx), "-shared",
                            "-Wl,--no-undefined,--exclude-libs=ALL", "-Xlinker", "-rpath", "-Xlinker",
                            plan->library->folder, NULL);
    for (guint i = 0; i < plan->inputs->len; i++)
        g_strv_builder_add(command, plan->inputs->pdata[i]);
    if (pointer)
        g_strv_builder_add_many(command, "-Wl,--push-state,--no-as-needed", pointer, "-Wl,--pop-state", NULL);
    g_strv_builder_addv(command, (const char **)plan->library->files);
    g_strv_builder_addv(command, (const char **)plan->recipe->link_flags);
    g_strv_builder_add_many(command, "-lm", "-o", NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *progress = g_strdup_printf("Linking the adapter for %s", plan->recipe->title);
    if (!run_step(folder, &(step){argv, "plugin.so", NULL, progress}, error))
        return false;
    for (guint i = 0; i < plan->extras->len; i++)
        if (!copy_into(folder, plan->extras->pdata[i], error))
            return false;
    return true;
}

static bool add_files(GChecksum *key, const GPtrArray *paths, GError **error) {
    for (guint i = 0; i < paths->len; i++)
        if (!rk_key_add_file(key, paths->pdata[i], error))
            return false;
    return true;
}

char *rk_adapter_folder(const rk_recipe *recipe, const rk_library *library, char **environment,
                        GError **error) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) extras = g_ptr_array_new_with_free_func(g_free);
    build plan = {recipe, library, environment, inputs, extras, false};
    g_auto(GStrv) sources = rk_paths_matching(recipe->folder, "*.{c,cc}");
    for (char **source = sources; *source; source++)
        if (!add_object(&plan, *source, error))
            return NULL;
    for (char **archive = recipe->archives; *archive; archive++)
        add_archive(&plan, *archive);
    add_archive(&plan, "rankle-plugin");
    add_archive(&plan, "rankle-kernels");
    add_extras(&plan, recipe->folder, "*.in");
    add_extras(&plan, recipe->folder, "*.txt");

    g_autoptr(GChecksum) key = rk_key_new(library);
    rk_key_add_list(key, recipe->link_flags);
    if (!add_exports(&plan, error) || !add_files(key, inputs, error) || !add_files(key, extras, error))
        return NULL;
    g_autofree char *name = rk_key_name(key, recipe->name);
    return rk_cache_folder("adapters", name, NULL, link_adapter, &plan, error);
}
