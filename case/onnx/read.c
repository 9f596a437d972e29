#include "case/onnx/read.h"

#include "case/onnx/file.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *folder_of(rk_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash + 1 - path) : 0;
    return slash ? memcpy(rk_arena_take(arena, length + 1), path, length) : ".";
}

/* NULL, with errno set, if the folder cannot be read. */
static const char **names_like(rk_arena *arena, int parent, const char *folder, const char *pattern) {
    struct dirent **entries;
    int count = scandirat(parent, folder, &entries, NULL, versionsort);
    if (count < 0)
        return NULL;
    const char **names = RK_NEW(arena, const char *, count + 1);
    for (int i = 0, kept = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            names[kept++] = rk_arena_string(arena, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

rk_status rk_onnx_test_sets(rk_arena *arena, const char *model_path, const char ***names,
                            rk_message *message) {
    *names = names_like(arena, AT_FDCWD, folder_of(arena, model_path), "test_data_set_*");
    return *names ? RK_OK : RK_FAIL(message, RK_INVALID, "%s", strerror(errno));
}

/* The inputs or the outputs of a set of test data. */
typedef struct side {
    const char *noun, *pattern;
    bool is_input;
    rk_onnx_symbol **numbered; /* what N stands for */
    size_t count;
} side;

typedef struct test_set {
    rk_onnx_model *model;
    int folder;
    size_t bytes_left;
} test_set;

static side side_of(const rk_onnx_graph *graph, bool is_input) {
    Onnx__ValueInfoProto *const *values = is_input ? graph->body->input : graph->body->output;
    size_t count = is_input ? graph->body->n_input : graph->body->n_output;
    side side = {is_input ? "input" : "output", is_input ? "input_+([0-9]).pb" : "output_+([0-9]).pb",
                 is_input, RK_NEW(graph->arena, rk_onnx_symbol *, count), 0};
    for (size_t i = 0; i < count; i++) {
        rk_onnx_symbol *value = rk_onnx_find(graph, NULL, values[i]->name);
        if (!is_input || !value->initializer)
            side.numbered[side.count++] = value;
    }
    return side;
}

static void note_gap(rk_onnx_model *model, const char *fault, const char *noun, const char *name) {
    rk_message gap;
    rk_message_set(&gap, "the test data %s %s \"%s\"", fault, noun, rk_onnx_label_of(name).text);
    if (!model->gap)
        model->gap = rk_arena_string(model->graph->arena, gap.text);
}

/* An unknown name does no harm where there is only one value that can be meant. */
static rk_status bind_tensor(const rk_onnx_graph *graph, const side *side, rk_onnx_symbol *value,
                             Onnx__TensorProto *tensor, rk_message *cause) {
    if (tensor->name && *tensor->name) {
        rk_onnx_symbol *named = rk_onnx_find(graph, NULL, tensor->name);
        if (named && (side->is_input ? named->is_input : named->is_output))
            value = named;
        else if (side->count != 1)
            return RK_FAIL(cause, RK_INVALID, "it is named \"%s\", and the model has no such %s",
                           rk_onnx_label_of(tensor->name).text, side->noun);
    }
    if (!value)
        return RK_FAIL(cause, RK_INVALID, "the model has no %s of that number", side->noun);
    Onnx__TensorProto **data = side->is_input ? &value->input_data : &value->output_data;
    if (*data)
        return RK_FAIL(cause, RK_INVALID, "another file is for %s \"%s\" too", side->noun,
                       rk_onnx_label_of(value->name).text);
    *data = tensor;
    return RK_OK;
}

static rk_status read_tensor(test_set *set, const side *side, const char *name, rk_message *cause) {
    const rk_onnx_graph *graph = set->model->graph;
    size_t number = strtoul(strchr(name, '_') + 1, NULL, 10);
    rk_onnx_symbol *value = number < side->count ? side->numbered[number] : NULL;
    /* The file then holds another kind of message. */
    bool is_container =
        value && value->type && value->type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    if (is_container && !(side->is_input && rk_onnx_declared_kind(value->type))) {
        note_gap(set->model, "has a sequence, map, optional or sparse tensor for", side->noun, value->name);
        return RK_OK;
    }
    int file = openat(set->folder, name, RK_ONNX_READING | O_NOFOLLOW);
    if (file < 0)
        return RK_FAIL(cause, RK_INVALID, "%s",
                       errno == ELOOP ? "a link, which is not followed" : strerror(errno));
    void *tensor;
    RK_TRY(rk_onnx_unpack_file(graph->arena, file,
                               is_container ? &rankle__onnx__container__descriptor
                                            : &onnx__tensor_proto__descriptor,
                               &set->bytes_left, &tensor, cause));
    if (!is_container)
        return bind_tensor(graph, side, value, tensor, cause);
    value->input_container = tensor;
    return RK_OK;
}

static rk_status read_side(test_set *set, const char *set_name, bool is_input, rk_message *message) {
    side side = side_of(set->model->graph, is_input);
    const char **names = names_like(set->model->graph->arena, set->folder, ".", side.pattern);
    if (!names)
        return RK_FAIL(message, RK_INVALID, "%s: %s", set_name, strerror(errno));
    for (rk_message cause; *names; names++)
        if (read_tensor(set, &side, *names, &cause) != RK_OK)
            return RK_FAIL(message, RK_INVALID, "%s/%s: %s", set_name, *names, cause.text);
    for (size_t i = 0; is_input && i < side.count; i++)
        if (!side.numbered[i]->input_data && !side.numbered[i]->input_container) {
            set->model->lacks_input = true;
            note_gap(set->model, "lacks", side.noun, side.numbered[i]->name);
        }
    return RK_OK;
}

static rk_status read_set(rk_onnx_model *model, const char *name, rk_message *message) {
    const char *folder = model->graph->source->folder;
    char *path = rk_arena_take(model->graph->arena, strlen(folder) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    test_set set = {model, open(path, RK_ONNX_READING | O_DIRECTORY | O_NOFOLLOW), RK_MAX_BYTES};
    if (set.folder < 0)
        return RK_FAIL(message, RK_INVALID, "%s: %s", name,
                       errno == ENOTDIR ? "not a folder, or a link, which is not followed" : strerror(errno));
    rk_status status = read_side(&set, name, true, message);
    if (status == RK_OK)
        status = read_side(&set, name, false, message);
    close(set.folder);
    return status;
}

static rk_status start_run(rk_arena *arena, rk_onnx_source source, const char *set, rk_onnx_model *model,
                           rk_message *message) {
    rk_onnx_source *own = RK_NEW(arena, rk_onnx_source, 1);
    *own = (rk_onnx_source){source.proto, source.folder, source.storage,
                            .made_up_bytes_left = RK_MAX_BYTES / 16};
    *model = rk_onnx_index(&(rk_onnx_graph){.arena = arena, .source = own, .body = own->proto->graph});
    own->main = model->graph;
    return set ? read_set(model, set, message) : RK_OK;
}

rk_status rk_onnx_read_again(rk_arena *arena, const rk_onnx_model *first, const char *set,
                             rk_onnx_model *model, rk_message *message) {
    return start_run(arena, *first->graph->source, set, model, message);
}

rk_status rk_onnx_read_with(rk_arena *arena, const char *model_path, const char *set, rk_onnx_model *model,
                            rk_message *message) {
    int file = open(model_path, RK_ONNX_READING);
    if (file < 0)
        return RK_FAIL(message, RK_INVALID, "%s", strerror(errno));
    void *result;
    size_t left = RK_ONNX_MAX_BYTES;
    RK_TRY(rk_onnx_unpack_file(arena, file, &onnx__model_proto__descriptor, &left, &result, message));
    Onnx__ModelProto *proto = result;
    if (!proto->graph || !proto->n_opset_import)
        return RK_FAIL(message, RK_INVALID, "truncated, or not an ONNX model: it has no %s",
                       proto->graph ? "opset" : "graph");
    rk_onnx_storage *storage = RK_NEW(arena, rk_onnx_storage, 1);
    *storage = (rk_onnx_storage){arena, .bytes = RK_ONNX_MAX_BYTES - left};
    return start_run(arena, (rk_onnx_source){proto, folder_of(arena, model_path), .storage = storage}, set,
                     model, message);
}

rk_status rk_onnx_read(rk_arena *arena, const char *model_path, rk_onnx_model *model, rk_message *message) {
    const char **sets;
    RK_TRY(rk_onnx_test_sets(arena, model_path, &sets, message));
    return rk_onnx_read_with(arena, model_path, *sets, model, message);
}
