#include "case/onnx/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* protobuf-c recurses without limit, and does not say why it fails, so the bytes are walked first. The depth
 * is the limit of Google's own parser. */
enum { DEEPEST = 100 };

typedef struct scan {
    const uint8_t *start, *at, *end;
    rk_message *message;
} scan;

static rk_status malformed(const scan *scan, const char *cause) {
    return RK_FAIL(scan->message, RK_INVALID, "malformed protobuf before byte %td: %s",
                   scan->at - scan->start, cause);
}

static rk_status overrun(const scan *scan, int depth) {
    if (depth > 0)
        return malformed(scan, "a field runs past the end of its message");
    return RK_FAIL(scan->message, RK_INVALID,
                   "truncated, or not ONNX: a field runs past the end of the file");
}

static rk_status read_varint(scan *scan, int depth, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        if (scan->at == scan->end)
            return overrun(scan, depth);
        *value |= (uint64_t)(*scan->at & 0x7F) << shift;
        if (*scan->at++ < 0x80)
            return RK_OK;
    }
    return malformed(scan, "a number is too long");
}

/* Leaves the scan at the field's payload, whose length is 0 for a varint. */
static rk_status read_field(scan *scan, int depth, uint64_t *tag, uint64_t *length) {
    RK_TRY(read_varint(scan, depth, tag));
    uint64_t wire_type = *tag & 7;
    if (*tag >> 3 == 0 || *tag > UINT32_MAX)
        return malformed(scan, "a field's number is out of range");
    if (wire_type == PROTOBUF_C_WIRE_TYPE_32BIT || wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
        *length = wire_type == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
    else if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT || wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        RK_TRY(read_varint(scan, depth, length));
    else
        return malformed(scan, "a field has an unknown wire type");
    if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        *length = 0;
    return *length > (uint64_t)(scan->end - scan->at) ? overrun(scan, depth) : RK_OK;
}

static rk_status walk(scan outer, const ProtobufCMessageDescriptor *type, int depth) {
    if (depth > DEEPEST)
        return RK_FAIL(outer.message, RK_INVALID, "its messages are nested more than %d deep", DEEPEST);
    uint64_t seen = 0;
    for (uint64_t tag, length; outer.at < outer.end; outer.at += length) {
        RK_TRY(read_field(&outer, depth, &tag, &length));
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(type, (unsigned)(tag >> 3));
        if (!field || field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        /* protobuf-c would merge the two, copying all of the first each time. */
        uint64_t bit = (uint64_t)1 << (field - type->fields) % 64;
        if (field->label != PROTOBUF_C_LABEL_REPEATED && seen & bit)
            return malformed(&outer, "a single field is given twice");
        seen |= bit;
        if ((tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            return malformed(&outer, "a field has the wrong wire type");
        RK_TRY(walk((scan){outer.start, outer.at, outer.at + length, outer.message}, field->descriptor,
                    depth + 1));
    }
    return RK_OK;
}

rk_status rk_onnx_read_at(int file, uint64_t offset, uint8_t *data, size_t size, rk_message *message) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(file, data + done, size - done, (off_t)(offset + done)));
        if (count <= 0)
            return RK_FAIL(message, RK_INVALID, "%s",
                           count ? strerror(errno) : "truncated while it was read");
        done += (size_t)count;
    }
    return RK_OK;
}

static rk_status read_all(rk_arena *arena, int file, size_t limit, rk_bytes *bytes, rk_message *message) {
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return RK_FAIL(message, RK_INVALID, "not a regular file");
    size_t size = (size_t)about.st_size;
    if (size > limit)
        return RK_FAIL(message, RK_INVALID, "its %zu bytes go above the limit of %zu MiB", size, limit >> 20);
    uint8_t *data = rk_arena_take_dirty(arena, size);
    *bytes = (rk_bytes){data, size};
    return rk_onnx_read_at(file, 0, data, size, message);
}

rk_status rk_onnx_unpack(rk_arena *arena, const ProtobufCMessageDescriptor *type, rk_bytes bytes,
                         void **result, rk_message *message) {
    RK_TRY(walk((scan){bytes.data, bytes.data, bytes.data + bytes.size, message}, type, 0));
    *result = rk_wire_unpack(arena, type, bytes);
    if (!*result)
        return RK_FAIL(message, RK_INVALID, "malformed %s, or one that takes far more memory than its size",
                       type->short_name);
    return RK_OK;
}

rk_status rk_onnx_unpack_file(rk_arena *arena, int file, const ProtobufCMessageDescriptor *type,
                              size_t *bytes_left, void **result, rk_message *message) {
    rk_arena scratch = {0};
    rk_bytes bytes = {0};
    rk_status status = read_all(&scratch, file, *bytes_left, &bytes, message);
    close(file);
    if (status == RK_OK)
        status = rk_onnx_unpack(arena, type, bytes, result, message);
    *bytes_left -= bytes.size;
    rk_arena_free(&scratch);
    return status;
}
