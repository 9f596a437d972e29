/* The union of two files of learned conditions, as triage/learn/skip_list.c writes them. */
#include "campaign/merge.h"
#include "case/formats/json.h"
#include "host/files/read.h"
#include "host/text/messages.h"

enum { FORMAT = 1 };

static void add_entries(rk_merge *merge, const char *path, GTree *entries) {
    RK_SCOPED_ARENA(arena);
    rk_bytes text;
    rk_message ignored;
    json_object *document = NULL;
    if (rk_read_bytes(&arena, path, &text, NULL))
        rk_json_parse(text, &document, &ignored);
    json_object *list = json_object_object_get(document, "conditions");
    if (json_object_get_int(json_object_object_get(document, "version")) != FORMAT ||
        !json_object_is_type(list, json_type_array)) {
        merge->unreadable++;
        rk_complain("left out: %s: not conditions of format %d", path, FORMAT);
        list = NULL;
    }
    for (size_t i = 0; list && i < json_object_array_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        g_tree_insert(entries, g_strdup(json_object_to_json_string(entry)), json_object_get(entry));
    }
    json_object_put(document);
}

static int compare_texts(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    return strcmp(left, right);
}

static void put(void *entry) {
    json_object_put(entry);
}

static gboolean append(G_GNUC_UNUSED void *text, void *entry, void *list) {
    json_object_array_add(list, json_object_get(entry));
    return FALSE;
}

bool rk_merge_conditions(rk_merge *merge, const char *from, const char *into, GError **error) {
    g_autoptr(GTree) entries = g_tree_new_full(compare_texts, NULL, g_free, put);
    add_entries(merge, from, entries);
    if (!g_tree_nnodes(entries))
        return true;
    size_t unreadable = merge->unreadable;
    if (g_file_test(into, G_FILE_TEST_EXISTS))
        add_entries(merge, into, entries);
    if (merge->unreadable > unreadable)
        return true;
    json_object *document = json_object_new_object(), *list = json_object_new_array();
    g_tree_foreach(entries, append, list);
    json_object_object_add(document, "version", json_object_new_int(FORMAT));
    json_object_object_add(document, "conditions", list);
    g_autofree char *folder = g_path_get_dirname(into);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    bool saved = rk_make_folder(folder, error) &&
                 g_file_set_contents(into, json_object_to_json_string_ext(document, style), -1, error);
    json_object_put(document);
    return saved;
}
