#include "host/files/read.h"

#include "case/formats/json.h"
#include "case/onnx/whole.h"
#include "host/text/messages.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

bool rk_read_bytes(rk_arena *arena, const char *path, rk_bytes *bytes, GError **error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return rk_refuse(error, "%s: %s", path, g_strerror(errno));
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > RK_MAX_BYTES;
    g_autoptr(GByteArray) all = g_byte_array_new();
    uint8_t chunk[1 << 14];
    for (size_t size; !too_large && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        too_large = g_byte_array_append(all, chunk, (guint)size)->len > RK_MAX_BYTES;
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (too_large || cause)
        return rk_refuse(error, "%s: %s", path,
                         too_large ? "the file is above the limit of 256 MiB" : g_strerror(cause));
    *bytes = (rk_bytes){rk_arena_copy(arena, all->data, all->len), all->len};
    return true;
}

bool rk_is_model_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ".onnx") == 0;
}

static bool check(const char *path, rk_status status, const rk_message *message, GError **error) {
    if (status != RK_OK)
        g_set_error(error, RK_CASE_ERROR, (int)status, "%s: %s", path, message->text);
    return status == RK_OK;
}

bool rk_count_cases(const char *path, size_t *count, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_message message;
    const char **sets = (const char *[]){NULL};
    if (rk_is_model_path(path) &&
        !check(path, rk_onnx_test_sets(&arena, path, &sets, &message), &message, error))
        return false;
    *count = MAX(1, g_strv_length((char **)sets));
    return true;
}

static rk_status read_model(rk_arena *arena, const char *path, size_t index, rk_case *item,
                            rk_message *message) {
    const char **sets;
    rk_onnx_model model;
    RK_TRY(rk_onnx_test_sets(arena, path, &sets, message));
    RK_TRY(rk_onnx_read_with(arena, path, sets[MIN(index, g_strv_length((char **)sets))], &model, message));
    return rk_onnx_to_case(&model, item, message);
}

bool rk_read_nth_case(rk_arena *arena, const char *path, size_t index, rk_case *item, GError **error) {
    rk_message message;
    rk_bytes bytes = {0};
    rk_status status;
    if (rk_is_model_path(path))
        status = read_model(arena, path, index, item, &message);
    else if (!rk_read_bytes(arena, path, &bytes, error))
        return false;
    else if (bytes.size == 0)
        status = RK_FAIL(&message, RK_INVALID, "the file is empty");
    else if (rk_looks_like_case(bytes) || g_str_has_suffix(path, ".pb"))
        status = rk_case_unpack(arena, bytes, item, &message);
    else
        status = rk_case_read_json(arena, bytes, item, &message);
    return check(path, status, &message, error);
}

bool rk_read_case(rk_arena *arena, const char *path, rk_case *item, GError **error) {
    return rk_read_nth_case(arena, path, 0, item, error);
}
