#include "campaign/corpus.h"

#include "campaign/folder.h"
#include "harnesses/engines/channel.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <errno.h>
#include <glib/gstdio.h>

enum { PRUNED_ABOVE = 1024, ALWAYS_KEPT = 384, PRUNING_MILLISECONDS = 1000 };

char *rk_corpus_folder(const char *campaign, const char *target_label, const char *name) {
    g_autofree char *target = rk_folder_escape(target_label), *operator= name ? rk_folder_escape(name) : NULL;
    return g_build_filename(campaign, "corpus", target, operator, NULL);
}

static char *path_of(const char *folder, rk_bytes packed) {
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA1, packed.data, packed.size);
    return g_strdup_printf("%s/%s.pb", folder, hash);
}

bool rk_corpus_is_hashed(const char *path) {
    enum { DIGITS = 40 };
    g_autofree char *name = g_path_get_basename(path);
    return strspn(name, "0123456789abcdef") == DIGITS && strcmp(name + DIGITS, ".pb") == 0;
}

bool rk_corpus_is_untouched(const char *path, const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *name = path_of("", rk_case_pack(&arena, item));
    return g_str_has_suffix(path, name);
}

bool rk_corpus_is_case_name(const char *path) {
    return g_regex_match_simple("\\.(json|pb|onnx)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool rk_corpus_move(const char *folder, const char *from, const rk_case *item, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *path = path_of(folder, rk_case_pack(&arena, item));
    return g_rename(from, path) == 0 || rk_refuse(error, "%s: %s", path, g_strerror(errno));
}

bool rk_corpus_add(const char *folder, const rk_case *item, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_bytes packed = rk_case_pack(&arena, item);
    g_autofree char *path = path_of(folder, packed);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    /* Engines read every file in the folder, so a partial one waits beside it, under a hidden name. */
    g_autofree char *partial = g_strdup_printf("%s/../.partial-%p", folder, (void *)g_thread_self());
    if (!rk_make_folder(folder, error))
        return false;
    if (!g_file_set_contents_full(partial, (const char *)packed.data, (gssize)packed.size,
                                  G_FILE_SET_CONTENTS_NONE, 0666, error)) {
        g_remove(partial);
        return false;
    }
    return g_rename(partial, path) == 0 || rk_refuse(error, "%s: %s", path, g_strerror(errno));
}

static void set_aside(const char *campaign, const char *path, const char *why) {
    g_autofree char *folder = g_build_filename(campaign, "unreadable", NULL),
                    *name = g_path_get_basename(path);
    g_autofree char *aside = g_build_filename(folder, name, NULL);
    for (int copy = 2; g_file_test(aside, G_FILE_TEST_EXISTS); copy++) {
        g_free(aside);
        aside = g_strdup_printf("%s/%d-%s", folder, copy, name);
    }
    bool moved = rk_make_folder(folder, NULL) && g_rename(path, aside) == 0;
    rk_complain("%s; %s%s", why, moved ? "it is set aside as " : "it stays where it is", moved ? aside : "");
}

void rk_corpus_each(const char *folder, const rk_corpus_faults *faults, rk_corpus_visitor *visit,
                    void *context) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) closed = NULL;
    g_auto(GStrv) names = rk_read_folder(folder, &closed);
    if (faults && closed)
        g_ptr_array_add(faults->unread, g_strdup(closed->message));
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autoptr(GError) error = NULL;
        rk_case item;
        rk_arena_reset(&arena);
        if (rk_read_case(&arena, path, &item, &error)) {
            if (!visit(context, path, &item))
                return;
        } else if (faults && rk_corpus_is_hashed(path) && error->domain == RK_CASE_ERROR) {
            set_aside(faults->campaign, path, error->message);
        } else if (faults && (rk_corpus_is_case_name(path) || g_file_test(path, G_FILE_TEST_IS_DIR))) {
            g_ptr_array_add(faults->unread, g_strdup(error->message));
        }
    }
}

typedef struct entry {
    const char *path;
    rk_bytes packed;
} entry;

typedef struct listing {
    rk_arena *arena;
    GArray *entries;
} listing;

static bool list_entry(void *context, const char *path, const rk_case *item) {
    listing *into = context;
    if (rk_corpus_is_untouched(path, item))
        g_array_append_vals(into->entries,
                            &(entry){rk_arena_string(into->arena, path), rk_case_pack(into->arena, item)}, 1);
    return true;
}

static int by_size(const void *left, const void *right) {
    size_t first = ((const entry *)left)->packed.size, second = ((const entry *)right)->packed.size;
    return (first > second) - (first < second);
}

bool rk_corpus_prune(const char *folder, const rk_target *target, GError **error) {
    g_auto(GStrv) names = rk_list_folder(folder);
    if (g_strv_length(names) <= PRUNED_ABOVE)
        return true;
    /* A worker of its own, since a breakpoint that has fired is gone. */
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){.coverage = true}, error);
    if (!worker)
        return false;
    RK_SCOPED_ARENA(arena);
    RK_SCOPED_ARENA(scratch);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    rk_corpus_each(folder, NULL, list_entry, &(listing){&arena, entries});
    g_array_sort(entries, by_size);
    uint64_t reached = 0;
    for (guint i = 0; i < entries->len; i++) {
        const entry *one = &g_array_index(entries, entry, i);
        Rk__Pb__Command command = RK__PB__COMMAND__INIT;
        command.item = rk_binary_of(one->packed);
        command.milliseconds = PRUNING_MILLISECONDS;
        rk_arena_reset(&scratch);
        const Rk__Pb__Reply *reply = rk_worker_ask(worker, &scratch, &command, error);
        if (!reply)
            return false;
        if (i >= ALWAYS_KEPT && !reply->ended && reply->blocks == reached)
            g_remove(one->path);
        reached = MAX(reached, reply->blocks);
    }
    return true;
}
