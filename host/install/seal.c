#include "host/install/seal.h"

#include "host/files/tree.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

static const char seal_name[] = ".complete";

static char *stamp_of(const char *path, bool by_size) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return g_strdup("absent");
    if (!S_ISREG(status.st_mode))
        return g_strdup("present");
    if (by_size)
        return g_strdup_printf("%jd", (intmax_t)status.st_size);
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return g_strdup("unreadable");
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes, size);
}

/* A line is "STAMP NAME". */
bool rk_seal_write(const char *folder, const char *sample, GError **error) {
    g_auto(GStrv) paths = rk_paths_matching(folder, sample ? sample : "{.,*,*/*}");
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **path = paths; *path; path++) {
        g_autofree char *stamp = stamp_of(*path, sample),
                        *name = g_strescape(*path + strlen(folder) + 1, NULL);
        g_string_append_printf(text, "%s %s\n", stamp, name);
    }
    g_autofree char *seal = g_build_filename(folder, seal_name, NULL);
    return g_file_set_contents_full(seal, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                    error);
}

static bool holds(const char *folder, const char *line, bool by_size) {
    g_auto(GStrv) parts = g_strsplit(line, " ", 2);
    if (!parts[1])
        return false;
    g_autofree char *name = g_strcompress(parts[1]), *path = g_build_filename(folder, name, NULL);
    g_autofree char *stamp = stamp_of(path, by_size);
    return g_str_equal(stamp, parts[0]);
}

rk_seal_state rk_seal_check(const char *folder, const char *sample) {
    g_autofree char *seal = g_build_filename(folder, seal_name, NULL), *text = NULL;
    if (!g_file_get_contents(seal, &text, NULL, NULL))
        return RK_SEAL_ABSENT;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line && !holds(folder, *line, sample))
            return RK_SEAL_BROKEN;
    /* A sample may match nothing, but any other seal lists the folder itself. */
    return *text || sample ? RK_SEAL_WHOLE : RK_SEAL_BROKEN;
}
