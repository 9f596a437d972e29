/* A Case as protobuf. */
#ifndef RK_CASE_FORMATS_WIRE_H
#define RK_CASE_FORMATS_WIRE_H

#include "case/case.h"

#include <protobuf-c/protobuf-c.h>

typedef struct rk_bytes {
    const uint8_t *data;
    size_t size;
} rk_bytes;

rk_bytes rk_case_pack(rk_arena *arena, const rk_case *item);
/* Whether the bytes start as a stored Case of any version does. */
bool rk_looks_like_case(rk_bytes bytes);
/* A case that this gives has passed the gate, and does not point into `bytes`. */
rk_status rk_case_unpack(rk_arena *arena, rk_bytes bytes, rk_case *item, rk_message *message);

/* Any protobuf message, in an arena. Unpacking gives NULL if the bytes are malformed, or would take far more
 * memory than their size. */
rk_bytes rk_wire_pack(rk_arena *arena, const ProtobufCMessage *message);
void *rk_wire_unpack(rk_arena *arena, const ProtobufCMessageDescriptor *type, rk_bytes bytes);

#endif
