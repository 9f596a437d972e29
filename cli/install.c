/* rankle install */
#include "host/install/install.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/worker.h"

int rk_command_install(int argc, char **argv) {
    gboolean json = FALSE;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {RK_OPTION_LOAD(&files), RK_OPTION_JSON(&json), {0}};
    if (!rk_parse_options(&argc, &argv, "TARGET",
                          "Installs a library and builds its adapter, in the cache folder.", entries))
        return RK_EXIT_FAULT;
    if (argc != 2)
        return rk_complain("install takes one target, as NAME@VERSION, NAME@system or NAME@PATH");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve_with(argv[1], files, &error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, &error) : NULL;
    if (!worker)
        return rk_complain_of(error);
    if (!json) {
        rk_say(stdout, "%s is ready (library version %s).", target->label,
               *rk_worker_version(worker) ? rk_worker_version(worker) : "unknown");
        return RK_EXIT_CLEAN;
    }
    json_object *object = json_object_new_object();
    json_object_object_add(object, "target", rk_json_text(target->label));
    json_object_object_add(object, "version", rk_json_text(rk_worker_version(worker)));
    json_object_object_add(object, "plugin", rk_json_text(target->plugin));
    json_object_object_add(object, "python", target->python ? rk_json_text(target->python) : NULL);
    rk_print_json(object);
    return RK_EXIT_CLEAN;
}
