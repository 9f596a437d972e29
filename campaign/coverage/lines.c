#include "campaign/coverage/lines.h"

#include "campaign/coverage/blocks.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/messages.h"

#include <stdlib.h>
#include <string.h>

static bool record(char *plugin, char **folders, const char *scratch, GError **error) {
    /* %c maps the counters onto the file. */
    g_autofree char *setting = g_strconcat("LLVM_PROFILE_FILE=", scratch, "/%ckernels.profraw", NULL);
    rk_target target = {
        .label = "kernels", .name = "kernels", .plugin = plugin, .environment = (char *[]){setting, NULL}};
    g_autoptr(rk_worker) worker = rk_worker_start(&target, &(rk_worker_options){.folder = scratch}, error);
    for (; worker && *folders; folders++)
        if (!rk_replay_folder(worker, *folders, NULL, error))
            return false;
    return worker != NULL;
}

/* The tool's standard output, as a new string. */
static char *output_of(const char *folder, char **arguments, GError **error) {
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(folder, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint, &status,
                      error)) {
        g_prefix_error(error, "the line report needs LLVM's tools (Debian's package llvm): ");
        return NULL;
    }
    if (status != 0)
        return rk_refuse(error, "%s failed: %.300s", arguments[0], g_strstrip(complaint)), NULL;
    return g_steal_pointer(&output);
}

static void add_to(json_object *object, const char *key, int64_t amount) {
    json_object_int_inc(json_object_object_get(object, key), amount);
}

static json_object *new_tally(const char *list) {
    json_object *tally = json_object_new_object();
    json_object_object_add(tally, "covered", json_object_new_int64(0));
    json_object_object_add(tally, "total", json_object_new_int64(0));
    json_object_object_add(tally, list, json_object_new_array());
    return tally;
}

/* From lcov's records: SF starts a file, DA is a line and its count, LF and LH are the lines found and hit.
 */
static json_object *read_lcov(const char *text) {
    json_object *report = new_tally("files"), *file = NULL;
    g_auto(GStrv) records = g_strsplit(text, "\n", -1);
    for (char **record = records; *record; record++) {
        const char *path = g_str_has_prefix(*record, "SF:") ? g_strrstr(*record, "kernels/") : NULL;
        if (path) {
            file = new_tally("missed");
            json_object_object_add(file, "file", rk_json_text(path));
        } else if (file && g_str_has_prefix(*record, "DA:") && g_str_has_suffix(*record, ",0")) {
            json_object_array_add(json_object_object_get(file, "missed"),
                                  json_object_new_int64(strtol(*record + 3, NULL, 10)));
        } else if (file && (g_str_has_prefix(*record, "LF:") || g_str_has_prefix(*record, "LH:"))) {
            const char *key = (*record)[1] == 'F' ? "total" : "covered";
            add_to(file, key, strtol(*record + 3, NULL, 10));
            add_to(report, key, strtol(*record + 3, NULL, 10));
        } else if (file && g_str_equal(*record, "end_of_record")) {
            /* A header that holds only macros has no lines of its own. */
            if (json_object_get_int(json_object_object_get(file, "total")))
                json_object_array_add(json_object_object_get(report, "files"), g_steal_pointer(&file));
            g_clear_pointer(&file, json_object_put);
        }
    }
    json_object_put(file);
    return report;
}

static json_object *measure_in(const char *scratch, char **folders, GError **error) {
    g_autofree char *plugin = rk_home_path("lib/rankle/kernels/lines.so");
    char *merge[] = {"llvm-profdata", "merge", "kernels.profraw", "--output=kernels.profdata", NULL};
    char *export[] = {"llvm-cov", "export", "--format=lcov", "--instr-profile=kernels.profdata",
                      plugin,     NULL};
    g_autofree char *merged =
        record(plugin, folders, scratch, error) ? output_of(scratch, merge, error) : NULL;
    g_autofree char *lcov = merged ? output_of(scratch, export, error) : NULL;
    return lcov ? read_lcov(lcov) : NULL;
}

json_object *rk_measure_lines(char **folders, GError **error) {
    g_autofree char *scratch = g_dir_make_tmp("rankle-lines-XXXXXX", error);
    if (!scratch)
        return NULL;
    json_object *report = measure_in(scratch, folders, error);
    rk_remove_tree(scratch);
    return report;
}
