#include "case/onnx/graph.h"

#include <stdlib.h>
#include <string.h>

rk_onnx_label rk_onnx_label_of(const char *name) {
    rk_onnx_label label = {0};
    for (size_t i = 0; name && name[i] && i + 1 < sizeof label.text; i++)
        label.text[i] = (char)(name[i] >= ' ' && name[i] < 0x7F ? name[i] : '?');
    return label;
}

const char *rk_onnx_dialect(const char *domain) {
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0 ? "onnx" : domain;
}

bool rk_onnx_is(const Onnx__NodeProto *node, const char *op_type) {
    return node->op_type && strcmp(node->op_type, op_type) == 0 &&
           strcmp(rk_onnx_dialect(node->domain), "onnx") == 0;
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

rk_onnx_symbol *rk_onnx_value(const rk_onnx_graph *graph, const char *name) {
    rk_onnx_symbol *value = rk_onnx_find(graph, NULL, name);
    if (value && value->is_local)
        return value->argument ? value->argument : value;
    return graph->outer ? rk_onnx_value(graph->outer, name) : value;
}

/* Before IR version 4 every initializer had to be an input too, and was constant all the same. */
bool rk_onnx_is_default(const rk_onnx_graph *graph, const rk_onnx_symbol *value) {
    return value->is_input && graph->source->proto->ir_version >= 4;
}

/* A weight of bytes may be dequantised to floats. */
bool rk_onnx_keep_bytes(const rk_onnx_graph *graph, size_t bytes) {
    rk_onnx_source *source = graph->source;
    if (bytes > 4 * (RK_MAX_BYTES + source->storage->bytes) - source->result_bytes)
        return false;
    source->result_bytes += bytes;
    return true;
}

Onnx__AttributeProto *rk_onnx_attribute(const Onnx__NodeProto *node, const char *name) {
    for (size_t i = 0; i < node->n_attribute; i++)
        if (node->attribute[i]->name && strcmp(node->attribute[i]->name, name) == 0)
            return node->attribute[i];
    return NULL;
}

int64_t rk_onnx_opset(const rk_onnx_graph *graph, const char *dialect) {
    const rk_onnx_symbol *import = rk_onnx_find(graph, dialect, NULL);
    if (import || graph == graph->source->main)
        return import ? import->opset : 0;
    return rk_onnx_opset(graph->outer ? graph->outer : graph->source->main, dialect);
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

static rk_onnx_symbol *define(rk_onnx_graph *graph, pass pass, const char *name) {
    rk_onnx_symbol *symbol = visit(graph, pass, NULL, name);
    symbol->is_local = true;
    return symbol;
}

static rk_onnx_symbol *declare(rk_onnx_graph *graph, pass pass, const Onnx__ValueInfoProto *value) {
    rk_onnx_symbol *symbol = visit(graph, pass, NULL, value->name);
    if (!symbol->type && value->type && value->type->value_case)
        symbol->type = value->type;
    return symbol;
}

static void visit_imports(rk_onnx_graph *graph, pass pass, Onnx__OperatorSetIdProto *const *imports,
                          size_t count) {
    for (size_t i = 0; i < count; i++)
        visit(graph, pass, rk_onnx_dialect(imports[i]->domain), NULL)->opset = imports[i]->version;
}

static void visit_model(rk_onnx_graph *graph, pass pass) {
    const Onnx__ModelProto *model = graph->source->proto;
    visit_imports(graph, pass, model->opset_import, model->n_opset_import);
    for (size_t i = 0; i < model->n_functions; i++) {
        const Onnx__FunctionProto *function = model->functions[i];
        rk_onnx_symbol *symbol = visit(graph, pass, rk_onnx_dialect(function->domain), function->name);
        symbol->is_overloaded = symbol->function != NULL;
        symbol->function = function;
    }
}

static void visit_all(rk_onnx_graph *graph, pass pass) {
    const Onnx__GraphProto *body = graph->body;
    if (!graph->outer && graph->function)
        visit_imports(graph, pass, graph->function->opset_import, graph->function->n_opset_import);
    else if (!graph->outer)
        visit_model(graph, pass);
    for (size_t i = 0; i < body->n_initializer; i++)
        define(graph, pass, body->initializer[i]->name)->initializer = body->initializer[i];
    for (size_t i = 0; i < body->n_sparse_initializer; i++)
        if (body->sparse_initializer[i]->values)
            define(graph, pass, body->sparse_initializer[i]->values->name)->is_sparse = true;
    for (size_t i = 0; i < body->n_node; i++) {
        const Onnx__NodeProto *node = body->node[i];
        for (size_t k = 0; k < node->n_output; k++)
            define(graph, pass, node->output[k])->constant =
                k == 0 && rk_onnx_is(node, "Constant") ? node : NULL;
    }
    for (size_t i = 0; i < body->n_input; i++) {
        rk_onnx_symbol *input = declare(graph, pass, body->input[i]);
        input->is_input = input->is_local = true;
    }
    for (size_t i = 0; i < body->n_output; i++)
        declare(graph, pass, body->output[i])->is_output = true;
    for (size_t i = 0; i < body->n_value_info; i++)
        declare(graph, pass, body->value_info[i]);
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
    for (size_t i = 0; i < graph->symbol_count; i++)
        graph->symbols[i].seed = i;
    visit_all(graph, DESCRIBE);
}

rk_onnx_model rk_onnx_index(const rk_onnx_graph *graph) {
    const Onnx__GraphProto *body = graph->body;
    rk_onnx_model model = {.nodes = RK_NEW(graph->arena, rk_onnx_node, body->n_node),
                           .node_count = body->n_node,
                           .input_count = body->n_input,
                           .output_count = body->n_output,
                           .graph = rk_arena_copy(graph->arena, graph, sizeof *graph)};
    index_names(model.graph);
    for (size_t i = 0; i < body->n_node; i++) {
        const Onnx__NodeProto *node = body->node[i];
        const char *name = node->name && *node->name ? node->name : node->n_output ? node->output[0] : NULL;
        model.nodes[i].name = rk_arena_string(graph->arena, rk_onnx_label_of(name).text);
    }
    return model;
}
