#include "host/install/key.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

void rk_key_add_text(GChecksum *key, const char *text) {
    g_checksum_update(key, (const guchar *)text, (gssize)strlen(text) + 1);
}

void rk_key_add_list(GChecksum *key, char **texts) {
    for (; *texts; texts++)
        rk_key_add_text(key, *texts);
    rk_key_add_text(key, "");
}

/* A library is too large to read on every run, so its size and time stand for it. */
GChecksum *rk_key_new(const rk_library *library) {
    GChecksum *key = g_checksum_new(G_CHECKSUM_MD5);
    rk_key_add_text(key, RANKLE_VERSION);
    rk_key_add_text(key, library->include ? library->include : "");
    for (char **path = library->files; *path; path++) {
        struct stat status = {0};
        stat(*path, &status);
        g_autofree char *stamp = g_strdup_printf("%s %jd %jd.%ld", *path, (intmax_t)status.st_size,
                                                 (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
        rk_key_add_text(key, stamp);
    }
    return key;
}

/* Returns the contents. */
static char *add_file(GChecksum *key, const char *path, GError **error) {
    char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    rk_key_add_text(key, strrchr(path, '/'));
    g_checksum_update(key, (const guchar *)bytes, (gssize)size + 1);
    return bytes;
}

bool rk_key_add_file(GChecksum *key, const char *path, GError **error) {
    g_autofree char *bytes = add_file(key, path, error);
    return bytes != NULL;
}

static void add_header(GPtrArray *paths, const char *name, const char *const *folders) {
    for (; *folders; folders++) {
        g_autofree char *path = g_canonicalize_filename(name, *folders);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        return;
    }
}

bool rk_key_add_source(GChecksum *key, const char *path, const char *const *folders, GError **error) {
    g_autoptr(GRegex) include =
        g_regex_new("^#include [<\"](.+?)[>\"]", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(path));
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *text = add_file(key, paths->pdata[i], error);
        if (!text)
            return false;
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            add_header(paths, name, folders);
        }
    }
    return true;
}

char *rk_key_name(GChecksum *key, const char *stem) {
    return g_strdup_printf("%s-%.16s", stem, g_checksum_get_string(key));
}
