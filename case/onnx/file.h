/* ONNX's protobuf files, which may be hostile. */
#ifndef RK_CASE_ONNX_FILE_H
#define RK_CASE_ONNX_FILE_H

#include "case/formats/wire.h"

/* Reads and closes an open file that holds one message of `type`, and takes its size off `*bytes_left`. */
rk_status rk_onnx_unpack_file(rk_arena *arena, int file, const ProtobufCMessageDescriptor *type,
                              size_t *bytes_left, void **result, rk_message *message);

#endif
