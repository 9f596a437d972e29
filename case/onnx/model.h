/* ONNX models as Cases, one for each node. */
#ifndef RK_CASE_ONNX_MODEL_H
#define RK_CASE_ONNX_MODEL_H

#include "case/case.h"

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

/* The Case of a node, which has passed the gate; or RK_UNSUPPORTED, and why the node is skipped.
 * - Initializers and the outputs of Constant nodes are `constant` inputs. Any other input is the test data,
 *   or a result given to rk_onnx_set_results, or else is made up from its declared type, always in the same
 *   way and with 1 for each open dimension.
 * - `static_shapes` is set where the model declares every such input's shape in full.
 * - The only node of a model with test data has `expected`, with RK_NO_DTYPE for an output that it omits. */
rk_status rk_onnx_node_case(rk_onnx_model *model, size_t index, rk_case *item, rk_message *why);

/* The name of an input of the graph, and the value that nodes get for it; or RK_UNSUPPORTED. */
rk_status rk_onnx_input(rk_onnx_model *model, size_t index, const char **name, rk_array *array,
                        rk_message *why);

/* Copies a node's real results, for the Cases of later nodes. Past 1 GiB in all, no more are kept. */
void rk_onnx_set_results(rk_onnx_model *model, size_t index, const rk_arrays *results);

#endif
