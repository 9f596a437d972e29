#include "findings/report/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool append_part(GString *text, int file, size_t offset, size_t size) {
    g_autofree char *bytes = g_malloc(size + 1);
    ssize_t length = pread(file, bytes, size, (off_t)offset);
    if (length < 0)
        return false;
    g_autofree char *valid = g_utf8_make_valid(bytes, length);
    g_string_append(text, valid);
    return true;
}

static bool append_ends(GString *text, int file, size_t size, size_t each) {
    if (!append_part(text, file, 0, each))
        return false;
    g_string_append_printf(text, "\n[... %zu bytes left out ...]\n", size - 2 * each);
    return append_part(text, file, size - each, each);
}

char *rk_report_read_file(const char *path, size_t limit, bool *trimmed, GError **error) {
    struct stat info;
    if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "not a regular file");
        return NULL;
    }
    GString *text = g_string_new(NULL);
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool done = file >= 0 && fstat(file, &info) == 0;
    if (done) {
        size_t size = (size_t)info.st_size;
        *trimmed = size > limit;
        done = *trimmed ? append_ends(text, file, size, limit / 2) : append_part(text, file, 0, size);
    }
    if (!done)
        g_set_error_literal(error, G_FILE_ERROR, (gint)g_file_error_from_errno(errno), g_strerror(errno));
    if (file >= 0)
        close(file);
    return g_string_free(text, !done);
}
