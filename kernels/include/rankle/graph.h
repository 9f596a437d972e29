/* Values and the nodes that use them: the vocabulary of graphs, which Cases and plug-ins share. */
#ifndef RANKLE_GRAPH_H
#define RANKLE_GRAPH_H

#include <rankle/value.h>

/* The name that stands for the operator of a graph. */
#define RK_GRAPH_OP "graph"

/* The axes whose sizes a declared shape leaves open, in every input: bit i stands for axis i. A symbolic axis
 * of size 3 is called "n3", so that those of one size share a name. An unknown one has no name. */
typedef struct rk_open_axes {
    uint32_t symbolic, unknown;
} rk_open_axes;

/* The name of a value, a list of names, or, with neither list nor names, an omitted input. */
typedef struct rk_node_input {
    bool is_list;
    size_t count;
    const char *const *names; /* NULL for a None in a list */
} rk_node_input;

typedef struct rk_node {
    const char *name; /* or NULL */
    const char *op;
    int64_t opset;
    const rk_node_input *inputs;
    size_t input_count;
    const char *const *outputs; /* NULL for one that is omitted */
    size_t output_count;
    const rk_attr *attrs;
    size_t attr_count;
} rk_node;

/* Each name is defined once, by an input of the call or by a node, and before the nodes that use it. */
typedef struct rk_graph {
    const rk_node *nodes;
    size_t node_count;
    const char *const *results;
    size_t result_count;
} rk_graph;

#endif
