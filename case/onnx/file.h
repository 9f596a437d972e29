/* ONNX's protobuf files, which may be hostile. */
#ifndef RK_CASE_ONNX_FILE_H
#define RK_CASE_ONNX_FILE_H

#include "case/formats/wire.h"

#include <fcntl.h>

/* O_NONBLOCK, so that a pipe is refused and not waited for. */
enum { RK_ONNX_READING = O_RDONLY | O_CLOEXEC | O_NONBLOCK };

rk_status rk_onnx_read_at(int file, uint64_t offset, uint8_t *data, size_t size, rk_message *message);

rk_status rk_onnx_unpack(rk_arena *arena, const ProtobufCMessageDescriptor *type, rk_bytes bytes,
                         void **result, rk_message *message);
/* Reads and closes an open file that holds one message of `type`, and takes its size off `*bytes_left`. */
rk_status rk_onnx_unpack_file(rk_arena *arena, int file, const ProtobufCMessageDescriptor *type,
                              size_t *bytes_left, void **result, rk_message *message);

#endif
