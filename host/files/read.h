/* Reading the files that users name. Every error starts with the path. */
#ifndef RK_HOST_FILES_READ_H
#define RK_HOST_FILES_READ_H

#include "case/formats/wire.h"
#include "host/files/tree.h"

#include <glib.h>

/* The domain of errors in a file's content. Their codes are rk_status values. */
#define RK_CASE_ERROR g_quark_from_static_string("rankle-case")

/* All of a file or a pipe, up to RK_MAX_BYTES, in the arena. */
bool rk_read_bytes(rk_arena *arena, const char *path, rk_bytes *bytes, GError **error);
bool rk_is_model_path(const char *path);
/* A Case as JSON or protobuf, or an ONNX model with its first set of test data. */
bool rk_read_case(rk_arena *arena, const char *path, rk_case *item, GError **error);
/* A model stands for one Case for each set of its test data; any other file for one. */
bool rk_count_cases(const char *path, size_t *count, GError **error);
bool rk_read_nth_case(rk_arena *arena, const char *path, size_t index, rk_case *item, GError **error);

#endif
