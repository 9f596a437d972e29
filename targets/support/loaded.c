#include <rankle/loaded.h>

#include <rankle/source.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Never freed. */
static const char **lines_of(const char *variable) {
    const char *value = getenv(variable);
    size_t length = value ? strlen(value) : 0;
    const char **lines = calloc(1, (length + 1) * sizeof *lines + length + 1);
    if (!lines)
        abort();
    char *rest = memcpy(lines + length + 1, length ? value : "", length + 1);
    for (size_t count = 0; rest && *rest;)
        lines[count++] = strsep(&rest, "\n");
    return lines;
}

const char *const *rk_loaded_files(void) {
    static const char **files;
    return files ? files : (files = lines_of(RK_LOAD_VARIABLE));
}

rk_status rk_loaded_prepare(const char *path, rk_message *message) {
    static const char **needed;
    fprintf(stderr, "opening %s\n", path);
    needed = needed ? needed : lines_of(RK_LOAD_FIRST_VARIABLE);
    for (const char **library = needed; *library; library++)
        if (!dlopen(basename(*library), RTLD_LAZY | RTLD_NOLOAD) &&
            !dlopen(*library, RTLD_LAZY | RTLD_GLOBAL))
            return RK_FAIL(message, RK_INVALID, "%s does not load: %s", basename(path), dlerror());
    return RK_OK;
}

rk_status rk_loaded_open(const char *path, void **handle, rk_message *message) {
    RK_TRY(rk_loaded_prepare(path, message));
    void *opened = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle)
        *handle = opened;
    return opened ? RK_OK : rk_loaded_fail(path, dlerror(), message);
}

rk_status rk_loaded_fail(const char *path, const char *complaint, rk_message *message) {
    size_t length = strlen(path);
    if (strncmp(complaint, path, length) == 0 && complaint[length] == ':')
        complaint += length + strspn(complaint + length, ": ");
    if (strstr(complaint, "undefined symbol") || strstr(complaint, "version `"))
        return RK_FAIL(message, RK_INVALID,
                       "%s was built for another version of the library, or for another library: %s",
                       basename(path), complaint);
    return RK_FAIL(message, RK_INVALID, "%s does not load: %s", basename(path), complaint);
}

rk_status rk_loaded_nothing(const char *path, const char *means, rk_message *message) {
    return RK_FAIL(message, RK_INVALID, "%s registers no operator with %s", basename(path), means);
}

void rk_write_loading(FILE *out, const char *before, const char *after) {
    for (const char *const *path = rk_loaded_files(); *path; path++) {
        fputs(before, out);
        rk_write_string(out, RK_PYTHON, *path);
        fprintf(out, "%s\n", after);
    }
}
