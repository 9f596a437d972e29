/* ONNX models as Cases, one for each node. */
#ifndef RK_CASE_ONNX_MODEL_H
#define RK_CASE_ONNX_MODEL_H

#include "case/onnx/graph.h"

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
