#include "host/files/tree.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

bool rk_tree_fail(const char *path, GError **error) {
    int number = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(number), "%s: %s", path,
                g_strerror(number));
    return false;
}

bool rk_make_folder(const char *folder, GError **error) {
    return g_mkdir_with_parents(folder, 0777) == 0 || rk_tree_fail(folder, error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

void rk_remove_tree(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

char **rk_read_folder(const char *folder, GError **error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0 && errno != ENOENT)
        rk_tree_fail(folder, error);
    char **names = g_new0(char *, (size_t)MAX(count, 0) + 1);
    for (int i = 0; i < count; i++) {
        names[i] = g_strdup(entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

char **rk_list_folder(const char *folder) {
    return rk_read_folder(folder, NULL);
}

char **rk_paths_matching(const char *folder, const char *pattern) {
    g_autoptr(GString) whole = g_string_new(NULL);
    for (; *folder; folder++)
        g_string_append_printf(whole, strchr("\\*?[{}", *folder) ? "\\%c" : "%c", *folder);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t found;
    char **paths =
        glob(whole->str, GLOB_BRACE, NULL, &found) == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

bool rk_tree_write(const char *folder, GHashTable *files, GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *bytes; g_hash_table_iter_next(&each, &name, &bytes);) {
        if (strchr(name, '/')) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: not a plain file name", (char *)name);
            return false;
        }
        g_autofree char *path = g_build_filename(folder, name, NULL);
        size_t size;
        const char *data = g_bytes_get_data(bytes, &size);
        if (!g_file_set_contents(path, size ? data : "", (gssize)size, error))
            return false;
    }
    return true;
}

GHashTable *rk_tree_new_files(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}
