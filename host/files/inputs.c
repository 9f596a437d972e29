#include "host/files/inputs.h"

#include "case/onnx/external.h"
#include "case/onnx/read.h"
#include "host/files/read.h"
#include "host/text/messages.h"
#include "host/text/pattern.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool rk_check_campaign(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return rk_refuse(error, "%s: there is no such folder", path);
    return has(path, "id") || has(path, "findings") || has(path, "corpus") || has(path, "stats.json") ||
           rk_refuse(error, "%s is not a campaign: it has no findings, corpus or stats.json", path);
}

bool rk_is_in_finding(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return has(folder, "finding.json");
}

static bool is_wanted(const char *folder, const char *name, bool has_model) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    if (has(folder, "id") && (has(folder, "findings") || has(folder, "stats.json") || has(folder, "corpus")))
        return strcmp(name, "findings") == 0;
    if (has(folder, "crashes") && has(folder, "queue"))
        return rk_pattern_matches("^(crashes|hangs)", valid);
    if (has_model && rk_pattern_matches("(?i)^test_data_set_", valid))
        return false;
    return !rk_pattern_matches("(?i)\\.(log|txt|md|html|sarif|dict|options|summary)$", valid);
}

static void add_input(GArray *inputs, const char *path, const char *fault) {
    g_array_append_vals(inputs, &(rk_input_path){g_strdup(path), fault}, 1);
}

static void gather(const char *folder, GArray *inputs);

static void gather_entry(const char *folder, const char *name, GArray *inputs) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat about;
    if (stat(path, &about) != 0)
        add_input(inputs, path, g_strerror(errno));
    else if (!S_ISDIR(about.st_mode))
        add_input(inputs, path, S_ISREG(about.st_mode) ? NULL : "not a regular file");
    else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        add_input(inputs, path, "a link to a folder, which is followed only on the command line");
    else
        gather(path, inputs);
}

static void gather(const char *folder, GArray *inputs) {
    if (access(folder, R_OK | X_OK) != 0) {
        add_input(inputs, folder, g_strerror(errno));
        return;
    }
    if (has(folder, "finding.json")) {
        gather_entry(folder, "case.json", inputs);
        return;
    }
    g_auto(GStrv) names = rk_list_folder(folder);
    bool has_model = false;
    for (char **name = names; *name; name++)
        has_model |= rk_is_model_path(*name);
    for (char **name = names; *name; name++)
        if (is_wanted(folder, *name, has_model))
            gather_entry(folder, *name, inputs);
}

typedef struct external_files {
    const char *folder; /* the model's */
    GHashTable *paths;
} external_files;

static void note_external(void *context, const char *location) {
    const external_files *files = context;
    g_hash_table_add(files->paths, g_canonicalize_filename(location, files->folder));
}

static void drop_external_data(GArray *inputs) {
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rk_input_path *all = &g_array_index(inputs, rk_input_path, 0);
    bool has_other = false;
    for (guint i = 0; i < inputs->len; i++)
        has_other |= !rk_is_model_path(all[i].path);
    for (guint i = 0; has_other && i < inputs->len; i++) {
        RK_SCOPED_ARENA(arena);
        rk_onnx_model model;
        g_autofree char *parent = g_path_get_dirname(all[i].path),
                        *folder = g_canonicalize_filename(parent, NULL);
        if (rk_is_model_path(all[i].path) &&
            rk_onnx_read_with(&arena, all[i].path, NULL, &model, NULL) == RK_OK)
            rk_onnx_each_location(&model, note_external, &(external_files){folder, paths});
    }
    for (guint i = inputs->len; g_hash_table_size(paths) && i-- > 0;) {
        const char *path = g_array_index(inputs, rk_input_path, i).path;
        g_autofree char *absolute = g_canonicalize_filename(path, NULL);
        if (g_hash_table_contains(paths, absolute) && !rk_is_model_path(path))
            g_array_remove_index(inputs, i);
    }
}

static void clear_input(void *input) {
    g_free(((rk_input_path *)input)->path);
}

GArray *rk_inputs_gather(const char *path) {
    GArray *inputs = g_array_sized_new(FALSE, FALSE, sizeof(rk_input_path), 1);
    g_array_set_clear_func(inputs, clear_input);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        gather(path, inputs);
        drop_external_data(inputs);
    } else {
        add_input(inputs, path, NULL);
    }
    return inputs;
}

static char *first_group(const char *pattern, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) groups = rk_pattern_groups(pattern, valid);
    return groups ? g_strdup(groups[1]) : NULL;
}

/* AFL++ keeps the harness's command line beside its crashes/, a word on each line. */
static char *harness_of_afl(const char *path) {
    g_autofree char *notes = g_canonicalize_filename("../../cmdline", path), *text = NULL;
    return g_file_get_contents(notes, &text, NULL, NULL) ? first_group("^(?:.*/)?(.+)", text) : NULL;
}

char *rk_input_operator(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    char *harness = first_group("/clusterfuzz-testcase-(?:minimized-)?([^/]+?)-\\d+[^/]*$", absolute);
    harness = harness ? harness : harness_of_afl(absolute);
    /* ClusterFuzzLite's artifacts/HARNESS/SANITIZER/. */
    harness =
        harness ? harness : first_group("/artifacts/(\\w+)/(?:address|undefined|memory)/[^/]+$", absolute);
    return harness ? harness : first_group("/(\\w+)-(?:crash|leak|oom|timeout)-\\w+$", absolute);
}

static bool is_text(rk_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (g_ascii_iscntrl(bytes.data[i]) && !g_ascii_isspace(bytes.data[i]))
            return false;
    return g_utf8_validate_len((const char *)bytes.data, bytes.size, NULL);
}

static bool starts_as_other_format(rk_bytes bytes) {
    static const char *const starts[] = {"#!/",     "\177ELF", "PK\3\4", "\223NUMPY",
                                         "\211HDF", "\211PNG", "%PDF",   "\37\213\10"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (bytes.size >= strlen(starts[i]) && memcmp(bytes.data, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

const char *rk_input_other_kind(const char *path, rk_bytes bytes) {
    g_autofree char *base = g_path_get_basename(path), *name = g_utf8_make_valid(base, -1);
    if (rk_pattern_matches(
            "(?i)\\.(py|pyc|ipynb|sh|c|cc|cpp|h|jsonl|ya?ml|ini|txt|log|md|np[yz]|pth?|pkl|pickle|"
            "safetensors|h5|keras|tflite|ort|data|so|zip|tar|t?gz|xz|zst)$",
            name))
        return "named as a file of another kind";
    /* An engine's input may be anything by chance, and a short one is often text. */
    if (rk_pattern_matches("(^|-)(crash|leak|oom|timeout|slow-unit)-\\w+$|^id[:_]\\d|^clusterfuzz-testcase-|"
                           "^minimized-from-|^[0-9a-f]{40}$",
                           name))
        return NULL;
    RK_SCOPED_ARENA(arena);
    rk_onnx_model model;
    return !bytes.size                                                    ? "empty"
           : is_text(bytes)                                               ? "text"
           : starts_as_other_format(bytes)                                ? "in another format"
           : rk_onnx_read_with(&arena, path, NULL, &model, NULL) == RK_OK ? "a model whose name lacks .onnx"
                                                                          : NULL;
}
