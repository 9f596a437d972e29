#include "findings/store.h"

#include "findings/issue_parts.h"
#include "host/files/tree.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char RECORD[] = "finding.json", KEPT[] = "kept";

static char *hash_of(GBytes *bytes) {
    enum { DIGITS = 16 };
    char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    hash[DIGITS] = '\0';
    return hash;
}

/* The type in st_mode, of a link itself; 0 if nothing is there. */
static mode_t type_of(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static GBytes *read_file(const char *path, GError **error) {
    char *data;
    size_t size;
    return g_file_get_contents(path, &data, &size, error) ? g_bytes_new_take(data, size) : NULL;
}

static bool write_file(const char *path, GBytes *bytes, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autoptr(GHashTable) one = rk_tree_new_files();
    g_hash_table_insert(one, g_steal_pointer(&name), g_bytes_ref(bytes));
    return rk_make_folder(folder, error) && rk_tree_write(folder, one, error);
}

static bool has_hash(const char *path, const char *hash) {
    g_autoptr(GBytes) bytes = hash && type_of(path) == S_IFREG ? read_file(path, NULL) : NULL;
    g_autofree char *actual = bytes ? hash_of(bytes) : NULL;
    return actual && strcmp(actual, hash) == 0;
}

/* `finding` may be NULL. Without a record of its files, the name must tell. */
static bool is_rankles(const rk_finding *finding, const char *name) {
    static const char *const usual[] = {
        "case.json", "passing.json", "original.pb",   "log.txt",    "issue.md",
        "repro.py",  "repro.c",      "repro_test.cc", "model.onnx", NULL};
    return finding && g_tree_nnodes(finding->files) ? g_tree_lookup(finding->files, name) != NULL
                                                    : g_strv_contains(usual, name);
}

static bool is_untouched(const rk_finding *finding, const char *name) {
    g_autofree char *path = finding ? rk_finding_path(finding, NULL, name) : NULL;
    return path && has_hash(path, g_tree_lookup(finding->files, name));
}

bool rk_finding_is_edited(const rk_finding *finding) {
    RK_EACH_NODE (node, finding->files) {
        g_autofree char *path = rk_finding_path(finding, NULL, g_tree_node_key(node));
        if (!strchr(g_tree_node_key(node), '/') && type_of(path) && !has_hash(path, g_tree_node_value(node)))
            return true;
    }
    return false;
}

/* Named after its contents, so that keeping a file twice changes nothing. */
static char *kept_path(const char *folder, const char *name, GBytes *bytes) {
    g_autofree char *hash = bytes ? hash_of(bytes) : g_uuid_string_random(),
                    *last = g_path_get_basename(name);
    return g_strdup_printf("%s/%s/%.8s-%s", folder, KEPT, hash, last);
}

static bool keep(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL),
                    *kept = g_build_filename(folder, KEPT, NULL);
    g_autoptr(GBytes) bytes = type_of(path) == S_IFREG ? read_file(path, NULL) : NULL;
    g_autofree char *aside = kept_path(folder, name, bytes);
    return rk_make_folder(kept, error) && (rename(path, aside) == 0 || rk_tree_fail(path, error));
}

static bool clear_the_way(const char *folder, GHashTable *files, GError **error) {
    g_autoptr(rk_finding) old = rk_finding_load(folder, NULL);
    g_auto(GStrv) names = rk_list_folder(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        bool is_coming = g_hash_table_contains(files, *name);
        if (!is_coming && !is_rankles(old, *name))
            continue;
        if (strcmp(*name, RECORD) == 0 ? !old : !is_untouched(old, *name)) {
            if (!keep(folder, *name, error))
                return false;
        } else if (!is_coming) {
            remove(path);
        }
    }
    return true;
}

static bool move_file(const char *from, const char *into, const char *name, GError **error) {
    g_autofree char *source = g_build_filename(from, name, NULL), *path = g_build_filename(into, name, NULL);
    return rename(source, path) == 0 || rk_tree_fail(path, error);
}

/* The record goes last: until then the finding is what it was, and will be written again. */
static bool move_in(const char *draft, const char *folder, GHashTable *files, GError **error) {
    if (!type_of(folder))
        return rename(draft, folder) == 0 || rk_tree_fail(folder, error);
    g_auto(GStrv) names = rk_list_folder(draft);
    bool fine = clear_the_way(folder, files, error);
    for (char **name = names; fine && *name; name++)
        fine = strcmp(*name, RECORD) == 0 || move_file(draft, folder, *name, error);
    return fine && move_file(draft, folder, RECORD, error);
}

/* The files are written in a hidden folder first, so that a full disk leaves the old ones. */
static bool put_in_place(const rk_finding *finding, const char *campaign, GHashTable *files, GError **error) {
    g_autofree char *folder = rk_finding_path(finding, campaign, NULL), *parent = g_path_get_dirname(folder);
    g_autofree char *draft = g_strdup_printf("%s/.%s.XXXXXX", parent, finding->id);
    if (!rk_make_folder(parent, error))
        return false;
    if (!g_mkdtemp_full(draft, 0777))
        return rk_tree_fail(parent, error);
    bool written = rk_tree_write(draft, files, error) && move_in(draft, folder, files, error);
    rk_remove_tree(draft);
    return written;
}

static GBytes *record_of(const rk_finding *finding) {
    json_object *document = rk_finding_to_json(finding);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    char *text = g_strconcat(json_object_to_json_string_ext(document, style), "\n", NULL);
    json_object_put(document);
    return g_bytes_new_take(text, strlen(text));
}

bool rk_finding_write(rk_finding *finding, const char *campaign, GHashTable *files, GError **error) {
    g_autoptr(GHashTable) all = rk_tree_new_files();
    g_tree_remove_all(finding->files);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *bytes; g_hash_table_iter_next(&each, &name, &bytes);) {
        g_tree_insert(finding->files, g_strdup(name), hash_of(bytes));
        g_hash_table_insert(all, g_strdup(name), g_bytes_ref(bytes));
    }
    g_hash_table_insert(all, g_strdup(RECORD), record_of(finding));
    return put_in_place(finding, campaign, all, error);
}

static bool update_issue(rk_finding *finding, const rk_finding *stored, GError **error) {
    static const char name[] = "issue.md";
    g_autofree char *path = rk_finding_path(stored, NULL, name), *old = NULL;
    if (!g_file_get_contents(path, &old, NULL, NULL))
        return true;
    g_autofree char *text = rk_issue_rewritten(old, stored, finding);
    if (strcmp(old, text) == 0)
        return true;
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    if (is_untouched(stored, name))
        g_tree_insert(finding->files, g_strdup(name), hash_of(bytes));
    return write_file(path, bytes, error);
}

bool rk_finding_update(rk_finding *finding, const char *campaign, GError **error) {
    g_autofree char *folder = rk_finding_path(finding, campaign, NULL);
    g_autofree char *path = g_build_filename(folder, RECORD, NULL);
    /* It may have been edited, or even deleted, while a campaign ran. */
    if (!type_of(folder))
        return true;
    g_autoptr(rk_finding) stored = rk_finding_load(folder, NULL);
    if (stored ? !update_issue(finding, stored, error) : type_of(path) && !keep(folder, RECORD, error))
        return false;
    for (GTreeNode *node = stored ? g_tree_node_first(stored->added) : NULL; node;
         node = g_tree_node_next(node))
        g_tree_insert(finding->added, g_strdup(g_tree_node_key(node)), g_strdup(g_tree_node_value(node)));
    g_autoptr(GBytes) record = record_of(finding);
    return write_file(path, record, error);
}

bool rk_finding_copy(const rk_finding *finding, const char *campaign, GError **error) {
    g_autoptr(GHashTable) files = rk_tree_new_files();
    g_auto(GStrv) names = rk_list_folder(finding->folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = rk_finding_path(finding, NULL, *name);
        if (strcmp(*name, RECORD) != 0 && (type_of(path) != S_IFREG || !is_rankles(finding, *name)))
            continue;
        GBytes *bytes = read_file(path, error);
        if (!bytes)
            return false;
        g_hash_table_insert(files, g_strdup(*name), bytes);
    }
    return put_in_place(finding, campaign, files, error);
}

/* `name` is relative to both folders, and may be a folder itself. */
static bool copy_addition(const char *from, const char *into, const char *name, bool aside, GError **error) {
    g_autofree char *source = g_build_filename(from, name, NULL), *path = g_build_filename(into, name, NULL);
    g_auto(GStrv) inside = type_of(source) == S_IFDIR ? rk_list_folder(source) : NULL;
    for (char **entry = inside; entry && *entry; entry++) {
        g_autofree char *relative = g_build_filename(name, *entry, NULL);
        if (!copy_addition(from, into, relative, aside, error))
            return false;
    }
    if (type_of(source) != S_IFREG)
        return true;
    g_autoptr(GBytes) bytes = read_file(source, error);
    if (!bytes)
        return false;
    g_autofree char *hash = hash_of(bytes), *kept = kept_path(into, name, bytes);
    const char *place = aside || (type_of(path) && !has_hash(path, hash)) ? kept : path;
    return type_of(place) || write_file(place, bytes, error);
}

bool rk_finding_copy_additions(const rk_finding *finding, const char *campaign, GError **error) {
    g_autofree char *folder = rk_finding_path(finding, campaign, NULL);
    g_auto(GStrv) names = rk_list_folder(finding->folder);
    for (char **name = names; *name; name++) {
        bool is_edited = g_tree_lookup(finding->files, *name) && !is_untouched(finding, *name);
        if (strcmp(*name, RECORD) != 0 && (is_edited || !is_rankles(finding, *name)) &&
            !copy_addition(finding->folder, folder, *name, is_edited, error))
            return false;
    }
    return true;
}
