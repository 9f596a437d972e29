/* Messages between the command and its workers: a length, then protobuf. */
#ifndef RK_HARNESSES_CHANNEL_H
#define RK_HARNESSES_CHANNEL_H

#include "case/formats/wire.h"
#include "harnesses/oracles/judge.h"

#include "worker.pb-c.h"

/* False, or NULL, once the other end has gone. */
bool rk_channel_send(int socket, rk_arena *arena, const ProtobufCMessage *message);
void *rk_channel_receive(int socket, rk_arena *arena, const ProtobufCMessageDescriptor *type);
const Rk__Pb__Reply *rk_channel_ask(int socket, rk_arena *arena, const Rk__Pb__Command *command);

static inline ProtobufCBinaryData rk_binary_of(rk_bytes bytes) {
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

static inline rk_bytes rk_bytes_of(ProtobufCBinaryData binary) {
    return (rk_bytes){binary.data, binary.len};
}

ProtobufCBinaryData rk_pack_arrays(rk_arena *arena, const rk_arrays *arrays);
rk_arrays rk_unpack_arrays(rk_arena *arena, ProtobufCBinaryData packed);
/* NULL stands for nothing wrong. */
Rk__Pb__Wrong *rk_pack_wrong(rk_arena *arena, const rk_wrong *wrong);
rk_wrong rk_unpack_wrong(rk_arena *arena, const Rk__Pb__Wrong *packed);

#endif
