#include "case/onnx/external.h"

#include "case/onnx/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef rk_status tensor_visitor(void *context, Onnx__TensorProto *tensor);

/* The depth was bounded when the file was read. */
static rk_status each_external(ProtobufCMessage *part, tensor_visitor *visit, void *context) {
    if (part->descriptor == &onnx__tensor_proto__descriptor)
        return rk_onnx_is_external((Onnx__TensorProto *)part) ? visit(context, (Onnx__TensorProto *)part)
                                                              : RK_OK;
    for (unsigned i = 0; i < part->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &part->descriptor->fields[i];
        /* No choice of a oneof holds a tensor. */
        if (field->type != PROTOBUF_C_TYPE_MESSAGE || field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            continue;
        void *member = (char *)part + field->offset, *quantifier = (char *)part + field->quantifier_offset;
        bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED;
        ProtobufCMessage **items = is_list ? *(ProtobufCMessage ***)member : member;
        for (size_t k = 0; k < (is_list ? *(size_t *)quantifier : *items != NULL); k++)
            RK_TRY(each_external(items[k], visit, context));
    }
    return RK_OK;
}

static const char *entry_of(const Onnx__TensorProto *tensor, const char *key) {
    for (size_t i = tensor->n_external_data; i-- > 0;)
        if (tensor->external_data[i]->key && strcmp(tensor->external_data[i]->key, key) == 0)
            return tensor->external_data[i]->value;
    return NULL;
}

/* Leaves `number` as it is where there is no such entry. */
static bool read_number(const Onnx__TensorProto *tensor, const char *key, uint64_t *number) {
    const char *text = entry_of(tensor, key);
    if (text)
        *number = strtoull(text, NULL, 10);
    return !text || (*text && !text[strspn(text, "0123456789")]);
}

/* One name at a time, so that no link is followed on the way. */
static rk_status open_beneath(const char *folder, const char *location, int *file, rk_message *cause) {
    char path[PATH_MAX], *rest;
    if (strlen(location) >= sizeof path)
        return RK_FAIL(cause, RK_INVALID, "%s", strerror(ENAMETOOLONG));
    memcpy(path, location, strlen(location) + 1);
    bool leaves = *path == '/';
    int at = open(folder, RK_ONNX_READING | O_DIRECTORY), number = errno;
    for (char *name = strtok_r(path, "/", &rest); name && at >= 0; name = strtok_r(NULL, "/", &rest)) {
        leaves = leaves || strcmp(name, "..") == 0;
        int next = leaves ? -1 : openat(at, name, RK_ONNX_READING | O_NOFOLLOW);
        number = errno;
        close(at);
        at = next;
    }
    *file = at;
    if (at >= 0)
        return RK_OK;
    return RK_FAIL(cause, RK_INVALID, "%s",
                   leaves            ? "only a path down from the model's folder is read"
                   : number == ELOOP ? "a link, which is not followed"
                                     : strerror(number));
}

static rk_status read_values(const rk_onnx_graph *graph, int file, Onnx__TensorProto *tensor,
                             rk_message *cause) {
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return RK_FAIL(cause, RK_INVALID, "not a regular file");
    uint64_t size = (uint64_t)about.st_size, offset = 0, length = 0;
    if (!read_number(tensor, "offset", &offset) || !read_number(tensor, "length", &length))
        return RK_FAIL(cause, RK_INVALID, "its offset or length is no number");
    if (offset > size || length > size - offset)
        return RK_FAIL(cause, RK_INVALID, "the file is too short");
    if (!entry_of(tensor, "length")) {
        size_t needed = rk_onnx_tensor_bytes(tensor);
        length = needed < size - offset ? needed : size - offset;
    }
    if (length > RK_MAX_BYTES || length > graph->source->external_bytes_left)
        return RK_FAIL(cause, RK_INVALID, "above the limit of 256 MiB for a tensor, or 1 GiB for a model");
    graph->source->external_bytes_left -= length;
    graph->source->has_external_data = true;
    uint8_t *data = rk_arena_take_dirty(graph->arena, length);
    RK_TRY(rk_onnx_read_at(file, offset, data, length, cause));
    tensor->raw_data = (ProtobufCBinaryData){length, data};
    tensor->has_raw_data = true;
    tensor->n_external_data = 0;
    tensor->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__DEFAULT;
    return RK_OK;
}

typedef struct loading {
    const rk_onnx_graph *graph;
    rk_message *why;
} loading;

static rk_status load(void *context, Onnx__TensorProto *tensor) {
    const loading *self = context;
    const char *location = entry_of(tensor, "location");
    if (!location)
        return RK_FAIL(self->why, RK_UNSUPPORTED, "has external data with no location");
    int file = -1;
    rk_message cause;
    rk_status status = open_beneath(self->graph->source->folder, location, &file, &cause);
    if (status == RK_OK) {
        status = read_values(self->graph, file, tensor, &cause);
        close(file);
    }
    return status == RK_OK ? RK_OK
                           : RK_FAIL(self->why, RK_UNSUPPORTED, "has external data in \"%s\": %s",
                                     rk_onnx_label_of(location).text, cause.text);
}

rk_status rk_onnx_load_external(const rk_onnx_graph *graph, ProtobufCMessage *part, rk_message *why) {
    return each_external(part, load, &(loading){graph, why});
}

typedef struct listing {
    rk_onnx_location_visitor *visit;
    void *context;
} listing;

static rk_status list(void *context, Onnx__TensorProto *tensor) {
    const listing *self = context;
    const char *location = entry_of(tensor, "location");
    if (location)
        self->visit(self->context, location);
    return RK_OK;
}

void rk_onnx_each_location(const rk_onnx_model *model, rk_onnx_location_visitor *visit, void *context) {
    each_external(&model->graph->source->proto->base, list, &(listing){visit, context});
}
