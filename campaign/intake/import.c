#include "campaign/intake/import.h"

#include "campaign/corpus.h"
#include "campaign/folder.h"
#include "campaign/models/shrink.h"
#include "host/files/inputs.h"
#include "host/files/read.h"
#include "host/script.h"
#include "host/text/messages.h"
#include "triage/model.h"

typedef struct importer {
    const char *campaign;
    const rk_target *target;
    rk_imported *counts;
    rk_worker *worker; /* started when first needed */
    const char *path;
    bool is_read; /* with some set of its test data */
} importer;

static bool skip(importer *self, const char *label, const char *why) {
    self->counts->skipped++;
    rk_complain("%s: skipped node \"%s\": %s", self->path, label, why);
    return true;
}

static bool refuse(importer *self, const char *why) {
    self->counts->unreadable++;
    rk_complain("%s: %s", self->path, why);
    return true;
}

static const rk_run_options limits = {.milliseconds = RK_DEFAULT_TIMEOUT * 1000};

static bool start_worker(importer *self, GError **error) {
    return self->worker || (self->worker = rk_worker_start(self->target, &(rk_worker_options){0}, error));
}

static bool fits_engines(const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    return rk_case_pack(&arena, item).size <= RK_LONGEST_INPUT;
}

static bool store(importer *self, const char *label, rk_case item, GError **error) {
    /* Fuzzing changes the inputs, so a test's results would make false findings. */
    item.expected = (rk_arrays){0};
    item.tolerance = (rk_closeness){0};
    RK_SCOPED_ARENA(arena);
    for (int64_t largest = 32; !fits_engines(&item); largest /= 2) {
        if (largest < 4)
            return skip(self, label,
                        "its Case is above the engines' limit of 64 KiB, and no smaller one is valid");
        if (!start_worker(self, error))
            return false;
        item = rk_shrunk(self->worker, &limits, &arena, &item, largest, RK_MAYBE_VALID);
    }
    g_autofree char *name = rk_folder_escape(item.op);
    if (strlen(name) > NAME_MAX)
        return skip(self, label, "its operator's name is too long");
    g_autofree char *folder = rk_corpus_folder(self->campaign, RK_IMPORTED, item.op);
    self->counts->cases++;
    return rk_corpus_add(folder, &item, error);
}

static bool store_node(void *context, const rk_onnx_step *node, const rk_replayed *replayed, GError **error) {
    importer *self = context;
    if (!node->item)
        return skip(self, node->name, node->why_skipped);
    if (replayed && replayed->kind) {
        self->counts->failures++;
        rk_complain("%s: node \"%s\" fails, and `rankle triage` would make a finding of it: %s", self->path,
                    node->name, replayed->summary);
    }
    return store(self, node->name, *node->item, error);
}

static bool import_set(void *context, G_GNUC_UNUSED const char *set, rk_onnx_model *model,
                       const char *why_unreadable, GError **error) {
    importer *self = context;
    if (!model)
        return refuse(self, why_unreadable);
    self->is_read = true;
    bool runs = rk_onnx_is_compound(model);
    if (runs && !start_worker(self, error))
        return false;
    size_t before = self->counts->cases + self->counts->skipped;
    return rk_model_walk(model, runs ? self->worker : NULL, &limits, store_node, self, error) &&
           (self->counts->cases + self->counts->skipped > before || refuse(self, "it has no node to import"));
}

/* A call that the target cannot make would stop each later campaign from ending well. */
static bool import_call(importer *self, const char *path, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    g_autofree char *label = g_strdup_printf("line %u", rk_recorded_line(path));
    rk_case item;
    rk_replayed replayed;
    if (!rk_read_case(&arena, path, &item, &unreadable))
        return skip(self, label, unreadable->message + strlen(path) + strlen(": "));
    if (!start_worker(self, error) || !rk_replay(self->worker, &arena, &item, &limits, &replayed, error))
        return false;
    if (g_str_equal(replayed.status, "unsupported"))
        return skip(self, label, replayed.summary);
    return store_node(self, &(rk_onnx_step){.name = label, .item = &item}, &replayed, error);
}

static bool import_script(importer *self, const char *script, GError **error) {
    enum { SECONDS = 1800 };
    g_auto(rk_recording) recording = {0};
    g_autoptr(GError) refusal = NULL;
    self->path = script;
    if (!rk_script_record(self->target, script, SECONDS, &recording, &refusal))
        return refuse(self, refusal->message);
    self->counts->scripts++;
    for (char **path = recording.paths; *path; path++)
        if (!(rk_is_model_path(*path) ? rk_model_each_set(*path, import_set, self, error)
                                      : import_call(self, *path, error)))
            return false;
    for (char **reason = recording.unrecorded; *reason; reason++) {
        self->counts->skipped++;
        rk_complain("%s: not recorded: %s", script, *reason);
    }
    g_autofree char *ending = recording.failure ? g_strconcat("the script ", recording.failure, NULL) : NULL;
    return ending ? refuse(self, ending)
                  : *recording.paths || refuse(self, "it makes no call that could be recorded");
}

static bool import_path(importer *self, const char *path, GError **error) {
    if (rk_is_script_path(path))
        return import_script(self, path, error);
    g_autoptr(GArray) inputs = rk_inputs_gather(path);
    bool any = false;
    for (guint i = 0; i < inputs->len; i++) {
        const rk_input_path *input = &g_array_index(inputs, rk_input_path, i);
        if (!input->fault && !rk_is_model_path(input->path) && strcmp(input->path, path) != 0)
            continue;
        any = true;
        self->path = input->path;
        self->is_read = false;
        if (input->fault)
            refuse(self, input->fault);
        else if (!rk_model_each_set(input->path, import_set, self, error))
            return false;
        self->counts->models += self->is_read;
    }
    self->path = path;
    return any || refuse(self, "the folder has no .onnx file");
}

bool rk_import(const rk_target *target, const char *campaign, char **paths, rk_imported *imported,
               GError **error) {
    *imported = (rk_imported){0};
    g_autoptr(rk_folder) folder = rk_folder_open(campaign, error);
    if (!folder)
        return false;
    importer self = {folder->path, target, .counts = imported};
    bool done = true;
    for (; done && *paths; paths++)
        done = import_path(&self, *paths, error);
    rk_worker_stop(self.worker);
    return done;
}
