/* What the names in a model stand for. */
#ifndef RK_CASE_ONNX_GRAPH_H
#define RK_CASE_ONNX_GRAPH_H

#include "case/case.h"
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

typedef struct rk_onnx_node {
    const char *name; /* short and printable: its own name, or else its first output's */
    bool made_up;     /* after rk_onnx_node_case: some input's values come from neither a file nor a result */
} rk_onnx_node;

typedef struct rk_onnx_model {
    rk_onnx_node *nodes; /* in the graph's order, which is one that they can run in */
    size_t node_count;
    size_t input_count;
    struct rk_onnx_graph *graph;
} rk_onnx_model;

/* Reads the model, and test_data_set_0/input_N.pb and output_N.pb where they are beside it. It opens no other
 * file, and follows no link to test data. A failure's message leaves the model's path for the caller to add.
 * The model and all its Cases live in `arena`. */
rk_status rk_onnx_read(rk_arena *arena, const char *model_path, rk_onnx_model *model, rk_message *message);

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
