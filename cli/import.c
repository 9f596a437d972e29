/* rankle import */
#include "campaign/corpus.h"
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/inputs.h"
#include "host/files/read.h"
#include "host/install/install.h"
#include "triage/model.h"

#include <stdio.h>

typedef struct importer {
    const char *campaign;
    const rk_target *target;
    rk_worker *worker; /* started for the first model of several nodes */
    const char *path;
    size_t models, cases, skipped, unreadable;
} importer;

static bool skip(importer *self, const rk_visited_node *node, const char *why) {
    self->skipped++;
    rk_complain("%s: skipped node \"%s\": %s", self->path, node->name, why);
    return true;
}

static bool store_node(void *context, const rk_visited_node *node, GError **error) {
    importer *self = context;
    if (!node->item)
        return skip(self, node, node->why_skipped);
    /* A test's results hold only within its own tolerances, so they would make false findings. */
    rk_case item = *node->item;
    item.expected = (rk_arrays){0};
    RK_SCOPED_ARENA(arena);
    if (rk_case_pack(&arena, &item).size > RK_LONGEST_INPUT)
        return skip(self, node, "its Case is above the engines' limit of 64 KiB");
    g_autofree char *name = rk_folder_escape(item.op);
    if (strlen(name) > NAME_MAX)
        return skip(self, node, "its operator's name is too long");
    g_autofree char *folder = rk_corpus_folder(self->campaign, RK_IMPORTED, item.op);
    self->cases++;
    return rk_corpus_add(folder, &item, error);
}

static bool import_model(importer *self, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    rk_onnx_model model;
    if (!rk_model_read(&arena, self->path, &model, &unreadable)) {
        self->unreadable++;
        rk_complain_of(unreadable);
        return true;
    }
    bool runs = model.node_count > 1;
    if (runs && !self->worker &&
        !(self->worker = rk_worker_start(self->target, &(rk_worker_options){0}, error)))
        return false;
    self->models++;
    rk_run_options options = {.milliseconds = RK_DEFAULT_TIMEOUT * 1000};
    return rk_model_walk(&model, runs ? self->worker : NULL, &options, store_node, self, error);
}

static bool import_path(importer *self, const char *path, GError **error) {
    g_auto(GStrv) files = rk_inputs_gather(path);
    bool any = false;
    for (char **file = files; *file; file++) {
        if (!rk_is_model_path(*file) && strcmp(*file, path) != 0)
            continue;
        any = true;
        self->path = *file;
        if (!import_model(self, error))
            return false;
    }
    if (!any) {
        self->unreadable++;
        rk_complain("%s: the folder has no .onnx file", path);
    }
    return true;
}

int rk_command_import(int argc, char **argv) {
    g_autofree char *spec = NULL, *out = NULL;
    const GOptionEntry entries[] = {RK_OPTION_OUT(&out), RK_OPTION_TARGET(&spec), {0}};
    if (!rk_parse_options(&argc, &argv, "PATH...",
                          "Adds ONNX models and test folders to a campaign's corpus, a Case for each node.\n"
                          "The target runs the nodes in order, so that later ones get real inputs.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc < 2)
        return rk_complain("import takes one or more models or folders");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    if (!target)
        return rk_complain_of(error);
    out = out ? out : rk_folder_default(target->label);
    g_autoptr(rk_folder) folder = rk_folder_open(out, &error);
    if (!folder)
        return rk_complain_of(error);
    importer self = {folder->path, .target = target};
    for (int i = 1; !error && i < argc; i++)
        import_path(&self, argv[i], &error);
    rk_worker_stop(self.worker);
    if (error)
        return rk_complain_of(error);
    printf("Models read: %zu. Nodes imported into %s: %zu. Nodes skipped: %zu.\n", self.models, out,
           self.cases, self.skipped);
    return self.unreadable ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}
