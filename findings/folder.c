/* The folders of findings. One that is being written has a name that starts with a dot. */
#include "case/formats/json.h"
#include "findings/finding.h"
#include "host/files/tree.h"
#include "host/text/printable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

char *rk_campaign_id(const char *campaign, GError **error) {
    g_autofree char *path = g_build_filename(campaign, "id", NULL);
    g_autofree char *id = NULL;
    if (g_file_get_contents(path, &id, NULL, NULL) && *g_strstrip(id))
        return g_utf8_make_valid(id, (gssize)strcspn(id, "\n"));
    /* Not GLib's shared generator, which a seed may have made the same in every shard. */
    g_autoptr(GRand) random = g_rand_new();
    g_autofree char *line = g_strdup_printf("%08x%08x\n", g_rand_int(random), g_rand_int(random));
    if (!rk_make_folder(campaign, error) || !g_file_set_contents(path, line, -1, error))
        return NULL;
    return g_strchomp(g_steal_pointer(&line));
}

char *rk_finding_path(const rk_finding *finding, const char *campaign, const char *file) {
    return campaign ? g_build_filename(campaign, "findings", finding->id, file, NULL)
                    : g_build_filename(finding->folder, file, NULL);
}

GPtrArray *rk_findings_load(const char *campaign) {
    size_t unreadable = 0;
    return rk_findings_load_counting(campaign, &unreadable);
}

GPtrArray *rk_findings_load_counting(const char *campaign, size_t *unreadable) {
    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)rk_finding_free);
    g_autofree char *folder = g_build_filename(campaign, "findings", NULL);
    g_auto(GStrv) names = rk_list_folder(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        g_autoptr(GError) error = NULL;
        rk_finding *finding = rk_finding_load(path, &error);
        if (finding) {
            g_ptr_array_add(findings, finding);
            continue;
        }
        g_autofree char *line = rk_printable(error->message);
        fprintf(stderr, "rankle: left out: %s\n", line);
        ++*unreadable;
    }
    return findings;
}

bool rk_finding_case(const rk_finding *finding, const char *campaign, const char *file, rk_arena *arena,
                     rk_case *item, GError **error) {
    g_autofree char *path = rk_finding_path(finding, campaign, file), *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    rk_bytes bytes = {(const uint8_t *)text, size};
    rk_message message;
    if ((g_str_has_suffix(file, ".json") ? rk_case_read_json : rk_case_unpack)(arena, bytes, item,
                                                                               &message) == RK_OK)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: %s", path, message.text);
    return false;
}

static bool write_json(const rk_finding *finding, const char *folder, GError **error) {
    json_object *document = rk_finding_to_json(finding);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_autofree char *text = g_strconcat(json_object_to_json_string_ext(document, style), "\n", NULL);
    json_object_put(document);
    g_autofree char *path = g_build_filename(folder, "finding.json", NULL);
    return g_file_set_contents(path, text, -1, error);
}

bool rk_finding_update(const rk_finding *finding, const char *campaign, GError **error) {
    g_autofree char *folder = rk_finding_path(finding, campaign, NULL);
    return write_json(finding, folder, error);
}

/* Whatever was in place ends up under the draft's name. */
static bool put_in_place(const char *draft, const char *folder, GError **error) {
    if (rename(draft, folder) == 0 || renameat2(AT_FDCWD, draft, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
        return true;
    /* NFS cannot exchange two names. */
    g_autofree char *aside = g_strconcat(draft, ".old", NULL);
    if (errno == EINVAL && rename(folder, aside) == 0 && rename(draft, folder) == 0 &&
        rename(aside, draft) == 0)
        return true;
    return rk_tree_fail(folder, error);
}

bool rk_finding_write(const rk_finding *finding, const char *campaign, GHashTable *files, GError **error) {
    g_autofree char *folder = rk_finding_path(finding, campaign, NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *draft = g_strdup_printf("%s/.%s.XXXXXX", parent, finding->id);
    if (!rk_make_folder(parent, error))
        return false;
    if (!g_mkdtemp_full(draft, 0777))
        return rk_tree_fail(parent, error);
    bool written = rk_tree_write(draft, files, error) && write_json(finding, draft, error) &&
                   put_in_place(draft, folder, error);
    rk_remove_tree(draft);
    return written;
}
