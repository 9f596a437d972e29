#include "case/onnx/external.h"

#include "case/onnx/file.h"

#include <rankle/model_file.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef rk_status tensor_visitor(void *context, Onnx__TensorProto *tensor);

/* Whether a field that the system's onnx.proto lacks, such as the default of a function's attribute, may name
 * a file. */
static bool hides_location(const ProtobufCMessage *part) {
    for (unsigned i = 0; i < part->n_unknown_fields; i++)
        if (rk_may_name_files(part->unknown_fields[i].data, part->unknown_fields[i].len))
            return true;
    return false;
}

/* The depth was bounded when the file was read. `visit` gets NULL for a tensor that may be hidden. */
static rk_status each_external(ProtobufCMessage *part, tensor_visitor *visit, void *context) {
    RK_TRY(hides_location(part) ? visit(context, NULL) : RK_OK);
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
    for (size_t i = tensor ? tensor->n_external_data : 0; i-- > 0;)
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

typedef struct loading {
    const rk_onnx_graph *graph;
    rk_message *why;
    bool only_checks;
    size_t bytes; /* of the model and the tensors so far */
} loading;

static rk_status read_values(loading *self, int file, Onnx__TensorProto *tensor, rk_message *cause) {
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
    if (length > RK_ONNX_MAX_BYTES - self->bytes)
        return RK_FAIL(cause, RK_INVALID, "above the limit of 2 GiB for a model with its data");
    self->bytes += length;
    if (self->only_checks)
        return RK_OK;
    rk_onnx_storage *storage = self->graph->source->storage;
    storage->bytes = self->bytes;
    storage->has_external_data = true;
    uint8_t *data = rk_arena_take_dirty(storage->arena, length);
    RK_TRY(rk_onnx_read_at(file, offset, data, length, cause));
    tensor->raw_data = (ProtobufCBinaryData){length, data};
    tensor->has_raw_data = true;
    tensor->n_external_data = 0;
    tensor->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__DEFAULT;
    return RK_OK;
}

/* A library might choose another of them than Rankle. */
static bool has_several_locations(const Onnx__TensorProto *tensor) {
    size_t count = 0;
    for (size_t i = 0; i < tensor->n_external_data; i++)
        count += tensor->external_data[i]->key && strcmp(tensor->external_data[i]->key, "location") == 0;
    return count > 1;
}

static rk_status load(void *context, Onnx__TensorProto *tensor) {
    loading *self = context;
    if (!tensor)
        return RK_FAIL(self->why, RK_UNSUPPORTED, "has external data where Rankle does not read it");
    const char *location = entry_of(tensor, "location");
    if (!location || has_several_locations(tensor))
        return RK_FAIL(self->why, RK_UNSUPPORTED, "has external data with no location, or several");
    int file = -1;
    rk_message cause;
    rk_status status = open_beneath(self->graph->source->folder, location, &file, &cause);
    if (status == RK_OK) {
        status = read_values(self, file, tensor, &cause);
        close(file);
    }
    return status == RK_OK ? RK_OK
                           : RK_FAIL(self->why, RK_UNSUPPORTED, "has external data in \"%s\": %s",
                                     rk_onnx_label_of(location).text, cause.text);
}

rk_status rk_onnx_load_external(const rk_onnx_graph *graph, ProtobufCMessage *part, rk_message *why) {
    return each_external(part, load, &(loading){graph, why, false, graph->source->storage->bytes});
}

rk_status rk_onnx_check_external(const rk_onnx_model *model, size_t *bytes, rk_message *why) {
    rk_message cause;
    const rk_onnx_source *source = model->graph->source;
    loading state = {model->graph, &cause, true, source->storage->bytes};
    rk_status status = each_external(&source->proto->base, load, &state);
    *bytes = state.bytes;
    return status == RK_OK ? RK_OK : RK_FAIL(why, status, "a tensor %s", cause.text);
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
