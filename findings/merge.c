#include "findings/merge.h"

#include "findings/issue_parts.h"
#include "host/files/read.h"
#include "host/text/messages.h"

typedef struct copy {
    rk_finding *finding;
    bool is_output;
    bool was_read_there; /* the output's own copy was read, whether or not it is the best */
    char *rank;          /* the least is best */
} copy;

static void copy_free(void *pointer) {
    copy *self = pointer;
    rk_finding_free(self->finding);
    g_free(self->rank);
    g_free(self);
}

/* From files that merging never changes, so that a merged copy ranks as the one that it came from. */
static char *rank_of(const rk_finding *finding, GError **error) {
    static const char *const names[] = {"log.txt", "original.pb", "case.json"};
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = rk_finding_path(finding, NULL, names[i]);
        if (rk_read_bytes(&arena, path, &bytes, NULL))
            g_checksum_update(hash, bytes.data, (gssize)bytes.size);
    }
    rk_case item;
    if (!rk_finding_case(finding, NULL, "case.json", &arena, &item, error))
        return NULL;
    return g_strdup_printf("%d %020zu %s", !finding->reproduced, bytes.size, g_checksum_get_string(hash));
}

static void add_copy(GHashTable *best, copy *offered) {
    char *id = rk_finding_id(offered->finding->target, offered->finding->signature);
    copy *held = g_hash_table_lookup(best, id);
    if (!held) {
        g_hash_table_insert(best, id, offered);
        return;
    }
    if (strcmp(offered->rank, held->rank) < 0) {
        copy better = *offered;
        /* The folder in the output keeps its name, even if someone has changed it. */
        *offered = *held;
        *held = better;
        g_free(held->finding->id);
        held->finding->id = g_strdup(offered->finding->id);
    }
    rk_finding_join(held->finding, offered->finding);
    held->was_read_there |= offered->was_read_there;
    copy_free(offered);
    g_free(id);
}

static void add_campaign(rk_merge *merge, GHashTable *best, const char *campaign) {
    g_autoptr(GPtrArray) findings = rk_findings_load_counting(campaign, &merge->unreadable);
    for (guint i = 0; i < findings->len; i++) {
        g_autoptr(GError) error = NULL;
        bool is_output = campaign == merge->out;
        copy offered = {findings->pdata[i], is_output, is_output, rank_of(findings->pdata[i], &error)};
        if (!offered.rank) {
            merge->unreadable++;
            rk_complain("left out: %s", error->message);
            continue;
        }
        findings->pdata[i] = NULL;
        if (!offered.is_output) {
            g_free(offered.finding->id);
            offered.finding->id = rk_finding_id(offered.finding->target, offered.finding->signature);
        }
        add_copy(best, g_memdup2(&offered, sizeof offered));
    }
}

/* Links are not followed: a folder from elsewhere must not draw this machine's files into the result. */
static bool copy_folder(const rk_finding *finding, const char *out, GError **error) {
    g_autoptr(GHashTable) files = rk_tree_new_files();
    g_auto(GStrv) names = rk_list_folder(finding->folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = rk_finding_path(finding, NULL, *name);
        char *data;
        size_t size;
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
            strcmp(*name, "finding.json") == 0)
            continue;
        if (!g_file_get_contents(path, &data, &size, error))
            return false;
        g_hash_table_insert(files, g_strdup(*name), g_bytes_new_take(data, size));
    }
    return rk_finding_write(finding, out, files, error);
}

bool rk_merge_findings(rk_merge *merge, GError **error) {
    g_autoptr(GHashTable) best = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, copy_free);
    add_campaign(merge, best, merge->out);
    for (char **source = merge->sources; *source; source++)
        add_campaign(merge, best, *source);
    merge->findings = g_hash_table_size(best);
    GHashTableIter each;
    g_hash_table_iter_init(&each, best);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const copy *chosen = value;
        /* A folder that could not be read may be of a later format, or hold its user's edits. */
        g_autofree char *folder = rk_finding_path(chosen->finding, merge->out, NULL);
        if (!chosen->was_read_there && g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        if (!(chosen->is_output ? rk_finding_update : copy_folder)(chosen->finding, merge->out, error) ||
            !rk_issue_update(chosen->finding, merge->out, error))
            return false;
    }
    return true;
}
