#include "harnesses/engines/channel.h"

#include <errno.h>
#include <sys/socket.h>

static bool transfer(int socket, void *bytes, size_t size, bool sending) {
    for (char *at = bytes; size;) {
        ssize_t done = sending ? send(socket, at, size, MSG_NOSIGNAL) : recv(socket, at, size, 0);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        at += done;
        size -= (size_t)done;
    }
    return true;
}

bool rk_channel_send(int socket, rk_arena *arena, const ProtobufCMessage *message) {
    uint64_t size = protobuf_c_message_get_packed_size(message),
             *frame = rk_arena_take(arena, sizeof size + size);
    *frame = size;
    protobuf_c_message_pack(message, (uint8_t *)(frame + 1));
    return transfer(socket, frame, sizeof size + size, true);
}

void *rk_channel_receive(int socket, rk_arena *arena, const ProtobufCMessageDescriptor *type) {
    uint64_t size;
    if (!transfer(socket, &size, sizeof size, false) || size > 4 * RK_MAX_BYTES)
        return NULL;
    uint8_t *bytes = rk_arena_take(arena, size);
    return transfer(socket, bytes, size, false) ? rk_wire_unpack(arena, type, (rk_bytes){bytes, size}) : NULL;
}

const Rk__Pb__Reply *rk_channel_ask(int socket, rk_arena *arena, const Rk__Pb__Command *command) {
    return rk_channel_send(socket, arena, &command->base)
               ? rk_channel_receive(socket, arena, &rk__pb__reply__descriptor)
               : NULL;
}

ProtobufCBinaryData rk_pack_arrays(rk_arena *arena, const rk_arrays *arrays) {
    return rk_binary_of(rk_case_pack(arena, &(rk_case){.op = "results", .expected = *arrays}));
}

rk_arrays rk_unpack_arrays(rk_arena *arena, ProtobufCBinaryData packed) {
    rk_case holder;
    return rk_case_unpack(arena, rk_bytes_of(packed), &holder, NULL) == RK_OK ? holder.expected
                                                                              : (rk_arrays){0};
}

Rk__Pb__Wrong *rk_pack_wrong(rk_arena *arena, const rk_wrong *wrong) {
    if (!wrong || !wrong->kind)
        return NULL;
    Rk__Pb__Wrong *packed = RK_NEW(arena, Rk__Pb__Wrong, 1);
    rk__pb__wrong__init(packed);
    packed->kind = wrong->kind;
    packed->oracle = (char *)wrong->oracle;
    packed->difference = (char *)wrong->difference;
    packed->signature = (char *)wrong->signature;
    packed->summary = (char *)wrong->summary;
    packed->output = wrong->output;
    packed->element = wrong->element;
    packed->tolerance = wrong->tolerance;
    packed->expected = rk_pack_arrays(arena, &wrong->expected);
    rk_case promise = {.op = "results", .expected = wrong->promised, .tolerance = wrong->closeness};
    packed->promised = rk_binary_of(rk_case_pack(arena, &promise));
    if (wrong->second.item)
        packed->second = rk_binary_of(rk_case_pack(arena, wrong->second.item));
    packed->on_other_target = wrong->second.on_other_target;
    packed->through_plugins = wrong->second.through_plugins;
    packed->second_element = wrong->second.element;
    if (wrong->second.opinion) {
        packed->opinion = (char *)wrong->second.opinion;
        packed->opinion_title = (char *)wrong->second.opinion_title;
    }
    return packed;
}

rk_wrong rk_unpack_wrong(rk_arena *arena, const Rk__Pb__Wrong *packed) {
    if (!packed)
        return (rk_wrong){0};
    rk_case promise, *second = RK_NEW(arena, rk_case, 1);
    if (rk_case_unpack(arena, rk_bytes_of(packed->promised), &promise, NULL) != RK_OK)
        promise = (rk_case){0};
    if (rk_case_unpack(arena, rk_bytes_of(packed->second), second, NULL) != RK_OK)
        second = NULL;
    return (rk_wrong){.kind = packed->kind < RK_KIND_END ? packed->kind : RK_WRONG_RESULT,
                      .oracle = packed->oracle,
                      .difference = packed->difference,
                      .signature = packed->signature,
                      .summary = packed->summary,
                      .output = packed->output,
                      .element = packed->element,
                      .tolerance = packed->tolerance,
                      .expected = rk_unpack_arrays(arena, packed->expected),
                      .promised = promise.expected,
                      .closeness = promise.tolerance,
                      .second = {second, packed->on_other_target, packed->through_plugins,
                                 packed->second_element, *packed->opinion ? packed->opinion : NULL,
                                 packed->opinion_title}};
}
