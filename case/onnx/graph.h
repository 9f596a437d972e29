/* What the names in a model stand for. */
#ifndef RK_CASE_ONNX_GRAPH_H
#define RK_CASE_ONNX_GRAPH_H

#include "case/onnx/values.h"

/* A value of the graph, an imported domain, or a function. */
typedef struct rk_onnx_symbol {
    const char *scope; /* "" for a value, or the domain */
    const char *name;  /* "" for a domain */
    int64_t opset;
    bool is_sparse, made_up;
    const Onnx__TypeProto *type;
    const Onnx__TensorProto *initializer, *input_data, *output_data;
    const Onnx__NodeProto *constant;
    const rk_array *array; /* once it is known */
} rk_onnx_symbol;

typedef struct rk_onnx_graph {
    rk_arena *arena;
    const Onnx__ModelProto *proto;
    rk_onnx_symbol *symbols; /* sorted */
    size_t symbol_count;
    bool has_test_data; /* no file of an input or an output is missing */
    size_t made_up_bytes_left, result_bytes_left;
} rk_onnx_graph;

/* Either name may be NULL for "". Every name that a node gives as an output is found; others may not be. */
rk_onnx_symbol *rk_onnx_find(const rk_onnx_graph *graph, const char *scope, const char *name);
/* "onnx" for the default domain. */
const char *rk_onnx_dialect(const char *domain);

typedef struct rk_onnx_label {
    char text[64];
} rk_onnx_label;
/* The start of a name from a model, which may be NULL, in printable ASCII. */
rk_onnx_label rk_onnx_label_of(const char *name);

#endif
