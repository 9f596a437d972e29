#include "host/files/write.h"

#include "case/formats/json.h"
#include "case/onnx/whole.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool write_new(const char *path, rk_bytes bytes, GError **error) {
    if (bytes.size > RK_MAX_BYTES)
        return rk_refuse(error, "%s: the file would be above the limit of 256 MiB", path);
    FILE *file = fopen(path, "wbxe");
    if (!file)
        return rk_refuse(error, "%s: %s", path,
                         errno == EEXIST ? "it exists, and is not overwritten" : g_strerror(errno));
    int cause = fwrite(bytes.data, 1, bytes.size, file) == bytes.size ? 0 : errno;
    if (fclose(file) != 0 && !cause)
        cause = errno;
    if (cause)
        g_remove(path);
    return !cause || rk_refuse(error, "%s: %s", path, g_strerror(cause));
}

bool rk_write_case(const char *path, const rk_case *item, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".pb"))
        return write_new(path, rk_case_pack(&arena, item), error);
    if (g_str_has_suffix(lower, ".json")) {
        g_autofree char *text = rk_case_write_json(item);
        return write_new(path, (rk_bytes){(const uint8_t *)text, strlen(text)}, error);
    }
    if (!rk_is_model_path(path))
        return rk_refuse(error, "%s: the name must end in .json, .pb or .onnx", path);
    rk_bytes bytes;
    rk_message message;
    if (rk_onnx_from_case(&arena, item, &bytes, &message) != RK_OK)
        return rk_refuse(error, "%s: %s", path, message.text);
    return write_new(path, bytes, error);
}
