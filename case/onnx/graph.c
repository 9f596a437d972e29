/* Reading a model and its test data, and indexing their names. */
#include "case/onnx/graph.h"

#include "case/onnx/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEST_DATA "test_data_set_0"

/* O_NONBLOCK, so that a pipe is refused and not waited for. */
enum { READING = O_RDONLY | O_CLOEXEC | O_NONBLOCK };

rk_onnx_label rk_onnx_label_of(const char *name) {
    rk_onnx_label label = {0};
    for (size_t i = 0; name && name[i] && i + 1 < sizeof label.text; i++)
        label.text[i] = (char)(name[i] >= ' ' && name[i] < 0x7F ? name[i] : '?');
    return label;
}

const char *rk_onnx_dialect(const char *domain) {
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0 ? "onnx" : domain;
}

static rk_onnx_symbol symbol_named(const char *scope, const char *name) {
    return (rk_onnx_symbol){.scope = scope ? scope : "", .name = name ? name : ""};
}

static int compare(const void *left, const void *right) {
    const rk_onnx_symbol *first = left, *second = right;
    int order = strcmp(first->scope, second->scope);
    return order ? order : strcmp(first->name, second->name);
}

rk_onnx_symbol *rk_onnx_find(const rk_onnx_graph *graph, const char *scope, const char *name) {
    rk_onnx_symbol wanted = symbol_named(scope, name);
    return bsearch(&wanted, graph->symbols, graph->symbol_count, sizeof wanted, compare);
}

/* The names are walked three times: to count them, to list them, and, once sorted, to describe them. */
typedef enum pass { COUNT, LIST, DESCRIBE } pass;

static rk_onnx_symbol *visit(rk_onnx_graph *graph, pass pass, const char *scope, const char *name) {
    if (pass == DESCRIBE)
        return rk_onnx_find(graph, scope, name);
    rk_onnx_symbol *symbol = &graph->symbols[pass == LIST ? graph->symbol_count : 0];
    *symbol = symbol_named(scope, name);
    graph->symbol_count++;
    return symbol;
}

static void visit_types(rk_onnx_graph *graph, pass pass, Onnx__ValueInfoProto *const *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        rk_onnx_symbol *symbol = visit(graph, pass, NULL, values[i]->name);
        if (!symbol->type && values[i]->type && values[i]->type->value_case)
            symbol->type = values[i]->type;
    }
}

static void visit_outputs(rk_onnx_graph *graph, pass pass, const Onnx__NodeProto *node) {
    bool is_constant = node->op_type && strcmp(node->op_type, "Constant") == 0 &&
                       strcmp(rk_onnx_dialect(node->domain), "onnx") == 0;
    for (size_t i = 0; i < node->n_output; i++)
        visit(graph, pass, NULL, node->output[i])->constant = is_constant && i == 0 ? node : NULL;
}

static void visit_all(rk_onnx_graph *graph, pass pass) {
    const Onnx__ModelProto *model = graph->proto;
    const Onnx__GraphProto *body = model->graph;
    for (size_t i = 0; i < model->n_opset_import; i++)
        visit(graph, pass, rk_onnx_dialect(model->opset_import[i]->domain), NULL)->opset =
            model->opset_import[i]->version;
    for (size_t i = 0; i < model->n_functions; i++)
        visit(graph, pass, rk_onnx_dialect(model->functions[i]->domain), model->functions[i]->name);
    for (size_t i = 0; i < body->n_initializer; i++)
        visit(graph, pass, NULL, body->initializer[i]->name)->initializer = body->initializer[i];
    for (size_t i = 0; i < body->n_sparse_initializer; i++)
        if (body->sparse_initializer[i]->values)
            visit(graph, pass, NULL, body->sparse_initializer[i]->values->name)->is_sparse = true;
    for (size_t i = 0; i < body->n_node; i++)
        visit_outputs(graph, pass, body->node[i]);
    visit_types(graph, pass, body->input, body->n_input);
    visit_types(graph, pass, body->output, body->n_output);
    visit_types(graph, pass, body->value_info, body->n_value_info);
}

static void index_names(rk_onnx_graph *graph) {
    graph->symbols = RK_NEW(graph->arena, rk_onnx_symbol, 1);
    visit_all(graph, COUNT);
    size_t listed = graph->symbol_count;
    graph->symbols = RK_NEW(graph->arena, rk_onnx_symbol, listed);
    graph->symbol_count = 0;
    visit_all(graph, LIST);
    qsort(graph->symbols, listed, sizeof *graph->symbols, compare);
    graph->symbol_count = 0;
    for (size_t i = 0; i < listed; i++)
        if (i == 0 || compare(&graph->symbols[i - 1], &graph->symbols[i]) != 0)
            graph->symbols[graph->symbol_count++] =
                symbol_named(graph->symbols[i].scope, graph->symbols[i].name);
    visit_all(graph, DESCRIBE);
}

typedef struct test_data {
    rk_arena *arena;
    int folder;
    size_t bytes_left;
    bool lacks_file;
} test_data;

/* The file of a value that is declared as no tensor holds another kind of message, and is left alone. */
static rk_status read_tensor(test_data *data, const char *stem, size_t number, const Onnx__TypeProto *type,
                             const Onnx__TensorProto **tensor, rk_message *message) {
    if (type && type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
        return RK_OK;
    char name[48];
    snprintf(name, sizeof name, "%s_%zu.pb", stem, number);
    int file = openat(data->folder, name, READING | O_NOFOLLOW);
    if (file < 0 && errno == ENOENT) {
        data->lacks_file = true;
        return RK_OK;
    }
    if (file < 0)
        return RK_FAIL(message, RK_INVALID, TEST_DATA "/%s: %s", name,
                       errno == ELOOP ? "a link, which is not followed" : strerror(errno));
    void *result;
    rk_message cause;
    if (rk_onnx_unpack_file(data->arena, file, &onnx__tensor_proto__descriptor, &data->bytes_left, &result,
                            &cause) != RK_OK)
        return RK_FAIL(message, RK_INVALID, TEST_DATA "/%s: %s", name, cause.text);
    *tensor = result;
    return RK_OK;
}

static rk_status read_tensors(rk_onnx_graph *graph, test_data *data, rk_message *message) {
    const Onnx__GraphProto *body = graph->proto->graph;
    for (size_t i = 0, number = 0; i < body->n_input; i++) {
        rk_onnx_symbol *input = rk_onnx_find(graph, NULL, body->input[i]->name);
        if (!input->initializer)
            RK_TRY(read_tensor(data, "input", number++, input->type, &input->input_data, message));
    }
    for (size_t i = 0; body->n_node == 1 && i < body->n_output; i++) {
        rk_onnx_symbol *output = rk_onnx_find(graph, NULL, body->output[i]->name);
        RK_TRY(read_tensor(data, "output", i, output->type, &output->output_data, message));
    }
    graph->has_test_data = !data->lacks_file;
    return RK_OK;
}

static rk_status read_test_data(rk_onnx_graph *graph, const char *model_path, rk_message *message) {
    const char *slash = strrchr(model_path, '/');
    size_t length = slash ? (size_t)(slash + 1 - model_path) : 0;
    char *path = rk_arena_take(graph->arena, length + sizeof TEST_DATA);
    memcpy(mempcpy(path, model_path, length), TEST_DATA, sizeof TEST_DATA);
    test_data data = {graph->arena, open(path, READING | O_DIRECTORY | O_NOFOLLOW), RK_MAX_BYTES, false};
    if (data.folder < 0 && errno == ENOENT)
        return RK_OK;
    if (data.folder < 0)
        return RK_FAIL(message, RK_INVALID, TEST_DATA ": %s",
                       errno == ENOTDIR ? "not a folder, or a link, which is not followed" : strerror(errno));
    rk_status status = read_tensors(graph, &data, message);
    close(data.folder);
    return status;
}

rk_status rk_onnx_read(rk_arena *arena, const char *model_path, rk_onnx_model *model, rk_message *message) {
    int file = open(model_path, READING);
    if (file < 0)
        return RK_FAIL(message, RK_INVALID, "%s", strerror(errno));
    void *result;
    RK_TRY(rk_onnx_unpack_file(arena, file, &onnx__model_proto__descriptor, &(size_t){RK_MAX_BYTES}, &result,
                               message));
    const Onnx__ModelProto *proto = result;
    if (!proto->graph || !proto->n_opset_import)
        return RK_FAIL(message, RK_INVALID, "truncated, or not an ONNX model: it has no %s",
                       proto->graph ? "opset" : "graph");
    rk_onnx_graph *graph = RK_NEW(arena, rk_onnx_graph, 1);
    *graph = (rk_onnx_graph){.arena = arena,
                             .proto = proto,
                             .made_up_bytes_left = RK_MAX_BYTES / 16,
                             .result_bytes_left = 4 * RK_MAX_BYTES};
    index_names(graph);
    RK_TRY(read_test_data(graph, model_path, message));

    size_t count = proto->graph->n_node;
    *model = (rk_onnx_model){.nodes = RK_NEW(arena, rk_onnx_node, count),
                             .node_count = count,
                             .input_count = proto->graph->n_input,
                             .graph = graph};
    for (size_t i = 0; i < count; i++) {
        const Onnx__NodeProto *node = proto->graph->node[i];
        const char *name = node->name && *node->name ? node->name : node->n_output ? node->output[0] : NULL;
        model->nodes[i].name = rk_arena_string(arena, rk_onnx_label_of(name).text);
    }
    return RK_OK;
}
