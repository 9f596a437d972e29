/* rankle triage */
#include "triage/triage.h"
#include "campaign/folder.h"
#include "case/formats/json.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/inputs.h"
#include "host/files/read.h"
#include "host/install/install.h"
#include "host/operators.h"
#include "triage/model.h"
#include "triage/whole_graph.h"

#include <stdio.h>

typedef struct job {
    const char *op; /* from --op, or NULL */
    rk_run_options limits;
    rk_worker *worker;
    rk_operators operators;
    rk_triager *triager;
    rk_runner *runner;
    json_object *results; /* NULL without --json */
    bool found, faulty;

    const char *path; /* the file in hand */
    size_t failed_nodes, tried_nodes;
} job;

typedef struct result {
    const char *node, *status, *id, *message;
} result;

static void tell(job *self, result told) {
    if (!self->results) {
        g_autofree char *node = told.node ? g_strdup_printf(", node \"%s\"", told.node) : g_strdup("");
        g_autofree char *text = g_strdup_printf("%s%s: %s%s%s: %s", self->path, node, told.status,
                                                told.id ? " " : "", told.id ? told.id : "", told.message);
        g_autofree char *line = rk_printable(text);
        puts(line);
        fflush(stdout);
        return;
    }
    const char *members[][2] = {{"file", self->path},
                                {"node", told.node},
                                {"status", told.status},
                                {"id", told.id},
                                {"message", told.message}};
    json_object *entry = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (members[i][1])
            json_object_object_add(entry, members[i][0], rk_json_text(members[i][1]));
    json_object_array_add(self->results, entry);
}

/* The file is at fault, and the others go on. */
static void refuse_file(job *self, const GError *error) {
    self->faulty = true;
    if (g_str_has_prefix(error->message, self->path))
        rk_complain_of(error);
    else
        rk_complain("%s: %s", self->path, error->message);
    if (self->results)
        tell(self, (result){.status = "unreadable", .message = error->message});
}

static bool triage_case(job *self, const char *node, const rk_case *item, GError **error) {
    const Rk__Pb__Operator *entry = rk_operators_find(&self->operators, item->op, NULL);
    rk_triaged triaged;
    if (!rk_triage_case(self->triager, entry ? entry->name : item->op, item, RK_EVENT_GIVEN, &triaged, error))
        return false;
    bool fails = triaged.result != RK_DOES_NOT_FAIL;
    const char *status = !fails                             ? "does-not-fail"
                         : triaged.suppressed               ? "suppressed"
                         : triaged.result == RK_NEW_FINDING ? "new"
                                                            : "known";
    self->found |= fails && !triaged.suppressed;
    self->failed_nodes += fails;
    tell(self, (result){node, status, fails ? triaged.id : NULL, triaged.line.text});
    return true;
}

static bool visit_node(void *context, const rk_visited_node *node, GError **error) {
    job *self = context;
    const rk_replayed *replayed = node->replayed;
    if (!node->item || (replayed && !replayed->kind && replayed->run.status == RK_UNSUPPORTED)) {
        tell(self,
             (result){node->name, "skipped", .message = replayed ? replayed->summary : node->why_skipped});
        return true;
    }
    self->tried_nodes++;
    return (replayed && !replayed->kind) || triage_case(self, node->name, node->item, error);
}

static void try_whole_graph(job *self, rk_onnx_model *model) {
    g_autoptr(GError) error = NULL;
    g_autofree char *failure = NULL;
    rk_run_whole_graph(self->runner, self->path, model, &self->limits, &failure, &error);
    const char *whole = failure ? "the whole model fails: "
                        : error ? "the whole model could not be run: "
                                : "nor does the whole model";
    g_autofree char *message = g_strdup_printf("%zu of %zu nodes were run, and none fails alone; %s%s",
                                               self->tried_nodes, model->node_count, whole,
                                               failure ? failure
                                               : error ? error->message
                                                       : "");
    self->found |= failure != NULL;
    tell(self, (result){.status = failure ? "graph-only" : "does-not-fail", .message = message});
}

static bool triage_model(job *self, rk_onnx_model *model, GError **error) {
    bool many = model->node_count != 1;
    self->failed_nodes = self->tried_nodes = 0;
    if (!rk_model_walk(model, many ? self->worker : NULL, &self->limits, visit_node, self, error))
        return false;
    if (many && !self->failed_nodes)
        try_whole_graph(self, model);
    return true;
}

/* A file that is not named as a Case may be an engine's, whose bytes mean something only for one operator. */
static bool read_case(job *self, rk_arena *arena, rk_case *item, GError **error) {
    g_autofree char *lower = g_ascii_strdown(self->path, -1);
    if (g_str_has_suffix(lower, ".json") || g_str_has_suffix(lower, ".pb"))
        return rk_read_case(arena, self->path, item, error);
    rk_bytes bytes;
    if (!rk_read_bytes(arena, self->path, &bytes, error))
        return false;
    if (rk_case_read_json(arena, bytes, item, NULL) == RK_OK)
        return true;
    g_autofree char *op = self->op ? g_strdup(self->op) : rk_input_operator(self->path);
    const Rk__Pb__Operator *entry = op ? rk_operators_find(&self->operators, op, NULL) : NULL;
    if (entry)
        return rk_worker_decode(self->worker, arena, entry->name, bytes, item, error);
    return (rk_looks_like_case(bytes) && rk_case_unpack(arena, bytes, item, NULL) == RK_OK) ||
           rk_refuse(error, "it is no Case; if an engine wrote it, name its operator with --op");
}

static bool triage_file(job *self, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    rk_onnx_model model;
    rk_case item;
    if (rk_is_model_path(self->path)) {
        if (rk_model_read(&arena, self->path, &model, &unreadable))
            return triage_model(self, &model, error);
    } else if (read_case(self, &arena, &item, &unreadable) &&
               rk_operators_spell(&self->operators, &item, &unreadable)) {
        return triage_case(self, NULL, &item, error);
    }
    refuse_file(self, unreadable);
    return true;
}

static bool triage_paths(job *self, char **paths, GError **error) {
    for (; *paths; paths++) {
        g_auto(GStrv) files = rk_inputs_gather(*paths);
        self->path = *paths;
        if (!*files)
            tell(self,
                 (result){.status = "skipped", .message = "the folder has no Case, model or crash file"});
        for (char **file = files; *file; file++) {
            self->path = *file;
            if (!triage_file(self, error))
                return false;
        }
    }
    return true;
}

static bool triage_in_folder(job *self, const rk_triage_options *options, char **paths, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(rk_worker) worker =
        rk_worker_start(options->target, &(rk_worker_options){.against = options->against}, error);
    if (!worker || !rk_operators_list(worker, options->target, &arena, &self->operators, error) ||
        (self->op && !rk_operators_find(&self->operators, self->op, error)))
        return false;
    g_autoptr(rk_folder) folder = rk_folder_open(options->folder, error);
    rk_triage *triage = folder ? rk_triage_open(options, error) : NULL;
    if (!triage)
        return false;
    g_autofree char *scratch = g_build_filename(folder->path, ".triage", NULL);
    g_autofree char *triager_scratch = g_build_filename(scratch, "cases", NULL),
                    *graph_scratch = g_build_filename(scratch, "graphs", NULL);
    self->worker = worker;
    self->runner = rk_runner_new(options->target, graph_scratch);
    self->triager = rk_triager_new(triage, triager_scratch);
    bool done = triage_paths(self, paths, error);
    rk_tally tally = rk_triage_tally(triage);
    if (done && !self->results && tally.findings)
        printf("Findings in %s/findings: %zu, of which %zu new.\n", options->folder, tally.findings,
               tally.fresh);
    rk_triager_free(self->triager);
    rk_runner_free(self->runner);
    rk_triage_close(triage);
    rk_remove_tree(scratch);
    return done;
}

int rk_command_triage(int argc, char **argv) {
    g_autofree char *op = NULL, *spec = NULL, *second_spec = NULL, *out = NULL, *oracles = NULL;
    g_auto(GStrv) suppressions = NULL;
    gboolean json = FALSE;
    double timeout = RK_DEFAULT_TIMEOUT;
    int cap = RK_DEFAULT_CAP;
    const GOptionEntry entries[] = {
        {"op", 0, 0, G_OPTION_ARG_STRING, &op, "The operator whose harness wrote the crash files", "OP"},
        RK_OPTION_TARGET(&spec),
        RK_OPTION_AGAINST(&second_spec),
        RK_OPTION_OUT(&out),
        RK_OPTION_ORACLES(&oracles),
        RK_OPTION_SUPPRESSIONS(&suppressions),
        RK_OPTION_TIMEOUT(&timeout),
        RK_OPTION_CAP(&cap),
        RK_OPTION_JSON(&json),
        {0}};
    if (!rk_parse_options(
            &argc, &argv, "FILE_OR_DIR...",
            "Turns Cases, ONNX models and the crash files of libFuzzer, AFL++ and ClusterFuzz into findings.",
            entries))
        return RK_EXIT_FAULT;
    if (argc < 2)
        return rk_complain("triage takes one or more files or folders");
    job self = {.op = op};
    g_autoptr(GError) error = NULL;
    if (!rk_parse_oracles(oracles, &self.limits.oracles, &error) ||
        !rk_parse_limits(timeout, cap, &self.limits.milliseconds, &self.limits.cap, &error))
        return rk_complain_of(error);
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    g_autoptr(rk_target) against = target && second_spec ? rk_target_resolve(second_spec, &error) : NULL;
    if (!target || error)
        return rk_complain_of(error);
    out = out ? out : rk_folder_default(target->label);
    rk_triage_options options = {target,
                                 against,
                                 out,
                                 self.limits.oracles,
                                 self.limits.milliseconds,
                                 self.limits.cap,
                                 .suppression_files = (const char *const *)suppressions};
    self.results = json ? json_object_new_array() : NULL;
    if (!triage_in_folder(&self, &options, argv + 1, &error)) {
        json_object_put(self.results);
        return rk_complain_of(error);
    }
    if (json)
        rk_print_json(self.results);
    return self.found ? RK_EXIT_FINDINGS : self.faulty ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}
