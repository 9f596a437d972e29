/* What the names in a model stand for. */
#ifndef RK_CASE_ONNX_GRAPH_H
#define RK_CASE_ONNX_GRAPH_H

#include "case/case.h"
#include "case/onnx/kinds.h"

/* A value of the graph, an imported domain, or a function. */
typedef struct rk_onnx_symbol {
    const char *scope; /* "" for a value, or the domain */
    const char *name;  /* "" for a domain */
    int64_t opset;
    const Onnx__FunctionProto *function;
    bool is_overloaded;

    bool is_local;            /* this graph defines the value, and does not just declare its type */
    bool is_input, is_output; /* of this graph */
    bool is_omitted;          /* an input of a function that the call leaves out */
    bool is_sparse, made_up;
    uint64_t seed;
    const Onnx__TypeProto *type;
    Onnx__TensorProto *initializer, *input_data, *output_data;
    const Onnx__NodeProto *constant;
    struct rk_onnx_symbol *argument;                /* of an input of a function or a subgraph */
    const Rankle__Onnx__Container *input_container; /* test data */
    /* Once it is known: a dense tensor, or else a value of another kind. */
    const rk_array *array;
    const rk_input *other;
} rk_onnx_symbol;

/* What has been read of a model's files. All runs of the model share it. */
typedef struct rk_onnx_storage {
    rk_arena *arena;
    size_t bytes;
    bool has_external_data;
} rk_onnx_storage;

/* What a model's graph shares with its subgraphs and functions, for one run. */
typedef struct rk_onnx_source {
    Onnx__ModelProto *proto;
    const char *folder;
    rk_onnx_storage *storage;
    struct rk_onnx_graph *main;
    bool made_up; /* some value has been */
    size_t made_up_bytes_left, result_bytes;
} rk_onnx_source;

typedef struct rk_onnx_graph {
    rk_arena *arena;
    rk_onnx_source *source;
    const Onnx__GraphProto *body;
    const struct rk_onnx_graph *outer;   /* of a subgraph, which sees its names */
    const Onnx__FunctionProto *function; /* of which this is the body, or a subgraph */
    const Onnx__NodeProto *call;         /* of that function */
    rk_onnx_symbol *symbols;             /* sorted */
    size_t symbol_count;
} rk_onnx_graph;

typedef struct rk_onnx_node {
    const char *name; /* short and printable: its own name, or else its first output's */
    bool made_up;     /* after rk_onnx_node_case: some input's values come from neither a file nor a result */
} rk_onnx_node;

/* A model, or one call of a subgraph or a function in it. */
typedef struct rk_onnx_model {
    rk_onnx_node *nodes; /* in the graph's order, which is one that they can run in */
    size_t node_count;
    size_t input_count, output_count;
    const char *gap;  /* what its set of test data lacks, or holds in a form that is not read; or NULL */
    bool lacks_input; /* so that the outputs of the test data do not apply */
    struct rk_onnx_graph *graph;
} rk_onnx_model;

/* Indexes the names of a graph that has its other members set. The model lives in the graph's arena. */
rk_onnx_model rk_onnx_index(const rk_onnx_graph *graph);

/* In this graph alone. Either name may be NULL for "". Every name that the graph has as an input or an
 * output, or that a node gives as an output, is found; others may not be. */
rk_onnx_symbol *rk_onnx_find(const rk_onnx_graph *graph, const char *scope, const char *name);
/* What a node of the graph gets by this name, which may belong to an outer graph or a caller; or NULL. */
rk_onnx_symbol *rk_onnx_value(const rk_onnx_graph *graph, const char *name);
/* Whether its initializer is only the default of an input, and so no constant. */
bool rk_onnx_is_default(const rk_onnx_graph *graph, const rk_onnx_symbol *value);
/* Counts more results as kept. False, with nothing counted, past 1 GiB and four times the model's size. */
bool rk_onnx_keep_bytes(const rk_onnx_graph *graph, size_t bytes);
/* NULL if the node has none of that name. */
Onnx__AttributeProto *rk_onnx_attribute(const Onnx__NodeProto *node, const char *name);
/* 0 if the domain is not imported. */
int64_t rk_onnx_opset(const rk_onnx_graph *graph, const char *dialect);
/* "onnx" for the default domain. */
const char *rk_onnx_dialect(const char *domain);
/* Whether the node has this operator of the default domain. */
bool rk_onnx_is(const Onnx__NodeProto *node, const char *op_type);

typedef struct rk_onnx_label {
    char text[64];
} rk_onnx_label;
/* The start of a name from a model, which may be NULL, in printable ASCII. */
rk_onnx_label rk_onnx_label_of(const char *name);

#endif
