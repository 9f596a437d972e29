/* rankle-seeds FOLDER: replaces FOLDER/corpus and FOLDER/dictionaries. It reads no file and no clock, so the
 * same sources give the same bytes. */
#include "campaign/corpus.h"
#include "campaign/seeds/cover.h"
#include "campaign/seeds/dictionary.h"
#include "harnesses/executor.h"
#include "harnesses/mutate/mutator.h"
#include "host/files/tree.h"
#include "host/text/messages.h"

#include <stdio.h>
#include <string.h>

enum { CASES_AN_OPERATOR = 20000, LONGEST_SEED = 2048, BUDGET = 1 << 18 };

/* The counters that llvm-cov reports from: those of kernels/, and no others. */
extern uint64_t __start___llvm_prf_cnts[], __stop___llvm_prf_cnts[];

static guint counter_count(void) {
    return (guint)(__stop___llvm_prf_cnts - __start___llvm_prf_cnts);
}

static void add_trait(GArray *features, const rk_case *item, const char *name, const char *word) {
    g_autofree char *trait = g_strjoin(" ", item->op, name, word, NULL);
    guint feature = counter_count() + g_quark_from_string(trait);
    g_array_append_val(features, feature);
}

/* Code that operators share is covered once. So that each has seeds to start from all the same, its
 * attributes, words and inputs are features too, where a call with them computes something. */
static void add_traits(GArray *features, const rk_case *item) {
    char inputs[32];
    snprintf(inputs, sizeof inputs, "%zu inputs", MIN(item->input_count, 5));
    add_trait(features, item, inputs, NULL);
    const rk_attr *composed = rk_free_text_of(item);
    for (size_t i = 0; i < item->attr_count; i++)
        if (&item->attrs[i] != composed)
            add_trait(features, item, item->attrs[i].name, rk_case_string(item, item->attrs[i].name, NULL));
}

static GArray *features_of(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                           bool *accepted) {
    memset(__start___llvm_prf_cnts, 0, counter_count() * sizeof(uint64_t));
    rk_outcome outcome;
    rk_execute(executor, arena, item, &outcome);
    GArray *features = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0, count = counter_count(); i < count; i++)
        if (__start___llvm_prf_cnts[i])
            g_array_append_val(features, i);
    *accepted = outcome.status == RK_OK;
    if (outcome.outputs.count && rk_array_count(outcome.outputs.items) > 1)
        add_traits(features, item);
    return features;
}

static void explore(const rk_executor *executor, const rk_operator *described, rk_cover *cover) {
    RK_SCOPED_ARENA(arena);
    rk_subject subject = rk_subject_of(described);
    rk_choices choices = rk_choices_of_seed(rk_hash(0, described->name, strlen(described->name)));
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    g_autofree rk_bytes *parents = g_new0(rk_bytes, CASES_AN_OPERATOR + 1);
    for (size_t turn = 0, count = 1; turn < CASES_AN_OPERATOR; turn++, rk_arena_reset(&arena)) {
        rk_bytes parent = parents[rk_choose(&choices, count)];
        rk_case item = rk_mutant(&arena, &subject, pool, parent, rk_choose(&choices, UINT64_MAX));
        rk_bytes packed = rk_case_pack(&arena, &item);
        if (packed.size > LONGEST_SEED)
            continue;
        bool accepted;
        g_autoptr(GArray) features = features_of(executor, &arena, &item, &accepted);
        if (accepted)
            rk_pool_offer(pool, packed, 0);
        parents[count] = rk_cover_offer(cover, packed, features);
        count += parents[count].size > 0;
    }
}

static char *emptied_folder(const char *root, const char *name) {
    char *folder = g_build_filename(root, name, NULL);
    rk_remove_tree(folder);
    return folder;
}

static bool write_corpus(const char *root, rk_cover *cover, GError **error) {
    g_autofree char *corpus = emptied_folder(root, "corpus");
    RK_SCOPED_ARENA(arena);
    size_t files = 0, bytes = 0;
    for (rk_bytes packed; (packed = rk_cover_take(cover)).size; files++, bytes += packed.size) {
        rk_case item;
        rk_message why;
        if (rk_case_unpack(&arena, packed, &item, &why) != RK_OK)
            return rk_refuse(error, "%s", why.text);
        g_autofree char *folder = g_build_filename(corpus, rk_operator_find(item.op)->name, NULL);
        if (!rk_corpus_add(folder, &item, error))
            return false;
    }
    printf("%s: %zu Cases, %zu bytes\n", corpus, files, bytes);
    return true;
}

static bool write_dictionaries(const char *root, const rk_operator *const *all, size_t count,
                               GError **error) {
    g_autofree char *folder = emptied_folder(root, "dictionaries");
    g_autoptr(GHashTable) files = rk_tree_new_files();
    for (size_t i = 0; i < count; i++) {
        char *text = rk_dictionary_of(all[i]);
        g_hash_table_insert(files, g_strconcat(all[i]->name, ".dict", NULL),
                            g_bytes_new_take(text, strlen(text)));
    }
    return rk_make_folder(folder, error) && rk_tree_write(folder, files, error);
}

int main(int argc, char **argv) {
    if (argc != 2 || argv[1][0] == '-')
        return rk_complain(
            "usage: rankle-seeds FOLDER, which replaces FOLDER/corpus and FOLDER/dictionaries");
    RK_SCOPED_ARENA(arena);
    rk_executor executor = {.catalog = rk_catalog_open(&arena, rk_plugin_entry()), .budget = BUDGET};
    g_autoptr(rk_cover) cover = rk_cover_new();
    g_autoptr(GError) error = NULL;
    size_t count;
    const rk_operator *const *all = rk_operator_list(&count);
    for (size_t i = 0; i < count; i++)
        explore(&executor, all[i], cover);
    bool written = write_corpus(argv[1], cover, &error) && write_dictionaries(argv[1], all, count, &error);
    return written ? 0 : rk_complain_of(error);
}
