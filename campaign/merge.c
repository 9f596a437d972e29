#include "campaign/merge.h"

#include "campaign/corpus.h"
#include "campaign/stats.h"
#include "host/files/read.h"
#include "host/text/messages.h"

typedef bool file_merger(rk_merge *merge, const char *from, const char *into, GError **error);

/* Calls `join` on each file that is `depth` folders down, and its namesake in `into`. */
static bool merge_tree(rk_merge *merge, const char *from, const char *into, int depth, file_merger *join,
                       GError **error) {
    g_autoptr(GError) closed = NULL;
    g_auto(GStrv) names = rk_read_folder(from, &closed);
    if (closed && closed->code != G_FILE_ERROR_NOTDIR) {
        merge->unreadable++;
        rk_complain("left out: %s", closed->message);
    }
    for (char **name = names; *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL),
                        *destination = g_build_filename(into, *name, NULL);
        if (depth ? !merge_tree(merge, source, destination, depth - 1, join, error)
                  : g_file_test(source, G_FILE_TEST_IS_REGULAR) && !join(merge, source, destination, error))
            return false;
    }
    return true;
}

/* A user's own Case keeps its name, by which campaigns know to replay it and never to prune it. */
static bool copy_own_file(const char *from, const char *into, GError **error) {
    g_autofree char *bytes = NULL, *there = NULL, *folder = g_path_get_dirname(into),
                    *name = g_path_get_basename(into);
    size_t size, size_there;
    if (!g_file_get_contents(from, &bytes, &size, error))
        return false;
    bool is_taken = g_file_test(into, G_FILE_TEST_EXISTS);
    if (g_file_get_contents(into, &there, &size_there, NULL) && size == size_there &&
        memcmp(bytes, there, size) == 0)
        return true;
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
    g_autofree char *path = is_taken ? g_strdup_printf("%s/%.8s-%s", folder, hash, name) : g_strdup(into);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (rk_make_folder(folder, error) && g_file_set_contents(path, bytes, (gssize)size, error));
}

static bool merge_case(rk_merge *merge, const char *from, const char *into, GError **error) {
    if (rk_corpus_is_hashed(into) && g_file_test(into, G_FILE_TEST_EXISTS))
        return true;
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    g_autofree char *folder = g_path_get_dirname(into);
    rk_case item;
    if (rk_read_case(&arena, from, &item, &unreadable))
        return rk_corpus_is_hashed(from) ? rk_corpus_add(folder, &item, error)
                                         : copy_own_file(from, into, error);
    if (!rk_corpus_is_case_name(from))
        return true;
    /* A campaign that is still running may have pruned it. */
    if (g_file_test(from, G_FILE_TEST_EXISTS)) {
        merge->unreadable++;
        rk_complain("left out: %s", unreadable->message);
    }
    return true;
}

static bool merge_part(rk_merge *merge, const char *part, int depth, file_merger *join, GError **error) {
    g_autofree char *into = g_build_filename(merge->out, part, NULL);
    for (char **source = merge->sources; *source; source++) {
        g_autofree char *from = g_build_filename(*source, part, NULL);
        if (!merge_tree(merge, from, into, depth, join, error))
            return false;
    }
    return true;
}

static bool merge_stats(rk_merge *merge, GError **error) {
    g_autoptr(rk_stats) all = rk_stats_load(merge->out, error);
    for (char **source = merge->sources; all && *source; source++) {
        g_autoptr(GError) unreadable = NULL;
        g_autoptr(rk_stats) more = rk_stats_load(*source, &unreadable);
        if (more) {
            rk_stats_join(all, more);
        } else {
            merge->unreadable++;
            rk_complain("left out: %s", unreadable->message);
        }
    }
    return all && rk_stats_save(all, merge->out, error);
}

bool rk_merge_campaigns(rk_merge *merge, GError **error) {
    return merge_stats(merge, error) && rk_merge_findings(merge, error) &&
           merge_part(merge, "conditions", 1, rk_merge_conditions, error) &&
           merge_part(merge, "corpus", 2, merge_case, error);
}
