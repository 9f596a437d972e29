#include "host/files/inputs.h"

#include "host/files/tree.h"
#include "host/text/messages.h"
#include "host/text/pattern.h"

#include <string.h>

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

static bool is_wanted(const char *folder, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    if (has(folder, "finding.json"))
        return strcmp(name, "case.json") == 0;
    if (has(folder, "id") && (has(folder, "findings") || has(folder, "stats.json") || has(folder, "corpus")))
        return strcmp(name, "findings") == 0;
    if (has(folder, "crashes") && has(folder, "queue"))
        return rk_pattern_matches("^(crashes|hangs)", valid);
    return !rk_pattern_matches("(?i)^test_data_set_|\\.(log|txt|md|html|sarif|dict|options|summary)$", valid);
}

static void gather(const char *folder, GStrvBuilder *files) {
    g_auto(GStrv) names = rk_list_folder(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!is_wanted(folder, *name))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_strv_builder_add(files, path);
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            gather(path, files);
    }
}

char **rk_inputs_gather(const char *path) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        gather(path, files);
    else
        g_strv_builder_add(files, path);
    return g_strv_builder_end(files);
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
