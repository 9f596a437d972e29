/* A graph that grows node by node. Each node is run before it is kept, by Rankle's own kernel or else by the
 * library, so the next one can be drawn to fit real values, and the graph is valid without a solver. */
#ifndef RK_HARNESSES_GRAPHS_BUILDER_H
#define RK_HARNESSES_GRAPHS_BUILDER_H

#include "harnesses/executor.h"
#include "harnesses/graphs/caution.h"

enum {
    RK_MOST_GROWN_NODES = 64,
    RK_MOST_OPERANDS = 16,
    RK_MOST_NODE_OUTPUTS = 8,
    RK_MOST_GROWN_ELEMENTS = 4096
};

typedef struct rk_value {
    const char *name;
    rk_array array; /* a node's output is `constant` if all its operands are */
    int node;       /* that gives it; -1 for a tensor of the graph */
    bool is_exported;
    bool is_rounded; /* some node that it depends on rounds */
} rk_value;

enum { RK_ATTACHED = 100, RK_INVALID_NODE };

/* A node that is not yet in the graph. Its inputs are tensors or omitted, and at most RK_MOST_OPERANDS. */
typedef struct rk_sketch {
    rk_case call;
    rk_value *sources[RK_MOST_OPERANDS]; /* NULL where the input is to be a new tensor */
    unsigned origin; /* 0 as a pattern has it, RK_ATTACHED, or the kind of near miss that it is */
} rk_sketch;

typedef struct rk_grown_node {
    rk_sketch sketch; /* with a source for each input that is given */
    rk_value *outputs[RK_MOST_NODE_OUTPUTS];
    size_t output_count;
} rk_grown_node;

/* Everything lives in `arena`. */
typedef struct rk_builder {
    const rk_executor *executor;
    rk_caution *caution;
    const struct rk_patterns *patterns;
    rk_arena *arena;
    rk_choices choices;
    int64_t opset;
    rk_call_options options;
    bool is_wild;    /* values may be extreme or not finite */
    bool is_invalid; /* it has a node that is refused */
    int64_t extent;  /* 0, or the size of nearly every axis */

    rk_grown_node *nodes; /* room for RK_MOST_GROWN_NODES */
    size_t node_count, value_count, tensor_bytes;
    uint64_t lineage;     /* a hash of the last pattern and near miss */
    rk_message complaint; /* on a pattern that breaks the notation */
} rk_builder;

/* For drawing. `item` may be NULL. */
rk_draft rk_builder_draft(rk_builder *builder, rk_case *item);
/* The version of an operator that the graph would get; NULL if it has none that runs. */
const rk_schema *rk_builder_schema(const rk_builder *builder, const char *op);

/* A call of an operator that has such a schema, with no inputs yet. */
rk_sketch rk_sketch_of(const rk_builder *builder, const rk_schema *schema);
rk_sketch rk_sketch_copy(rk_arena *arena, const rk_sketch *sketch);
/* Sets an input to `source`, or without one to a new tensor. Inputs before it that are missing are omitted.
 */
void rk_sketch_set(rk_arena *arena, rk_sketch *sketch, size_t index, rk_value *source,
                   const rk_array *tensor);

/* It joins the graph when a node uses it. */
rk_value *rk_builder_tensor(rk_builder *builder, const rk_array *array);
/* Adds the node if the specification and the library take it, and its results are small and finite.
 * Otherwise NULL. */
const rk_grown_node *rk_builder_place(rk_builder *builder, const rk_sketch *sketch);

/* For a node that could not be placed. If the library refuses it for its shapes or values, it is added all
 * the same, with its first input standing for its output: an optimiser sees it first, and must not crash.
 * Otherwise NULL. */
const rk_grown_node *rk_builder_place_invalid(rk_builder *builder, const rk_sketch *sketch);

/* The first output of the last node; NULL in an empty graph. */
rk_value *rk_builder_last(const rk_builder *builder);
/* An operand or an output of some node; NULL in an empty graph. */
rk_value *rk_builder_any(rk_builder *builder);

/* Whether a model's results are so near the graph's values that no oracle could object. */
bool rk_builder_agrees(const rk_builder *builder, const rk_graph *graph, const rk_arrays *results);

/* The Case of the nodes with the bit 1 << index in `kept`, of which there is one at least. The others'
 * outputs become tensors. Its results are the exported values and the first outputs that nothing uses;
 * `values` gets them. */
rk_case rk_builder_case(const rk_builder *builder, uint64_t kept, rk_arrays *values);
static inline uint64_t rk_builder_all(const rk_builder *builder) {
    return builder->node_count < 64 ? ((uint64_t)1 << builder->node_count) - 1 : UINT64_MAX;
}

#endif
