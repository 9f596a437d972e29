/* Reading the folders of findings. */
#include "case/formats/json.h"
#include "findings/finding.h"
#include "host/files/tree.h"
#include "host/text/messages.h"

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

static void leave_out(const GError *error, size_t *unreadable) {
    if (!error || !unreadable)
        return;
    rk_complain("left out: %s", error->message);
    ++*unreadable;
}

GPtrArray *rk_findings_load(const char *campaign, size_t *unreadable) {
    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)rk_finding_free);
    g_autofree char *folder = g_build_filename(campaign, "findings", NULL);
    g_autoptr(GError) closed = NULL;
    g_auto(GStrv) names = rk_read_folder(folder, &closed);
    leave_out(closed, unreadable);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autoptr(GError) error = NULL;
        rk_finding *finding =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? NULL : rk_finding_load(path, &error);
        if (finding)
            g_ptr_array_add(findings, finding);
        leave_out(error, unreadable);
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
