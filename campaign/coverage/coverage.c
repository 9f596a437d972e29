#include "campaign/coverage/coverage.h"

#include "campaign/corpus.h"
#include "campaign/coverage/lines.h"
#include "campaign/folder.h"
#include "host/files/tree.h"
#include "host/text/messages.h"

/* The paths of the folders in a folder, in a new vector. */
static char **folders_in(const char *parent) {
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_auto(GStrv) names = rk_list_folder(parent);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(parent, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_strv_builder_add(folders, path);
    }
    return g_strv_builder_end(folders);
}

/* Of the operator or the target that the folder is for. A new string. */
static char *name_of(const char *folder) {
    g_autofree char *component = g_path_get_basename(folder), *spelled = rk_folder_unescape(component);
    return g_utf8_make_valid(spelled, -1);
}

static bool refuse_no_corpus(const char *campaign, const char *label, GError **error) {
    g_autofree char *corpus = g_build_filename(campaign, "corpus", NULL);
    g_auto(GStrv) others = folders_in(corpus);
    g_autoptr(GString) hint = g_string_new("");
    for (char **other = others; *other; other++) {
        g_autofree char *name = name_of(*other);
        if (!g_str_equal(name, RK_IMPORTED) && !g_str_equal(name, label))
            g_string_append_printf(hint, "%s%s", hint->len ? " or " : "; try --target ", name);
    }
    return rk_refuse(error, "%s: there is no corpus for %s%s", campaign, label, hint->str);
}

static guint hash_function(const void *key) {
    return (guint)((const rk_reached_function *)key)->address;
}

static gboolean is_same_function(const void *left, const void *right) {
    const rk_reached_function *first = left, *second = right;
    return first->address == second->address && first->module == second->module;
}

/* A function that many operators reach is the library's machinery. A few may well share a kernel. */
static void find_own_functions(rk_reach *reaches, size_t count) {
    enum { FEW = 3 };
    g_autoptr(GHashTable) users = g_hash_table_new(hash_function, is_same_function);
    for (const rk_reach *reach = reaches; reach < reaches + count; reach++)
        for (rk_reached_function *each = reach->functions; each < reach->functions + reach->function_count;
             each++)
            g_hash_table_insert(users, each,
                                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(users, each)) + 1));
    for (rk_reach *reach = reaches; reach < reaches + count; reach++) {
        for (rk_reached_function *each = reach->functions; each < reach->functions + reach->function_count;
             each++) {
            each->is_own =
                each->all_blocks && GPOINTER_TO_SIZE(g_hash_table_lookup(users, each)) <= MAX(count / 4, FEW);
            reach->own_blocks += each->is_own ? each->blocks : 0;
            reach->all_own_blocks += each->is_own ? each->all_blocks : 0;
        }
        size_t kept = 0;
        for (size_t i = 0; i < reach->barrier_count; i++)
            if (reach->barriers[i].function->is_own)
                reach->barriers[kept++] = reach->barriers[i];
        reach->barrier_count = kept;
    }
}

bool rk_measure_campaign(const rk_target *target, const char *campaign, rk_reach_listener *listen,
                         void *context, rk_replays *total, json_object **lines, GError **error) {
    g_autofree char *corpus = rk_corpus_folder(campaign, target->label, NULL);
    g_auto(GStrv) folders = folders_in(corpus);
    *total = (rk_replays){0};
    *lines = NULL;
    RK_SCOPED_ARENA(arena);
    size_t count = g_strv_length(folders);
    rk_reach *reaches = RK_NEW(&arena, rk_reach, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!rk_measure_reach(target, folders[i], &arena, &reaches[i], error))
            return false;
    find_own_functions(reaches, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = name_of(folders[i]);
        listen(context, name, &reaches[i]);
        total->cases += reaches[i].replays.cases;
        total->deaths += reaches[i].replays.deaths;
        total->failures += reaches[i].replays.failures;
        total->unmeasured += reaches[i].replays.unmeasured;
    }
    if (!total->cases)
        return refuse_no_corpus(campaign, target->label, error);
    return !g_str_equal(target->label, "kernels") || (*lines = rk_measure_lines(folders, error));
}
