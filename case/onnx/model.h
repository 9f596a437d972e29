/* ONNX models as Cases, one for each node. */
#ifndef RK_CASE_ONNX_MODEL_H
#define RK_CASE_ONNX_MODEL_H

#include "case/formats/wire.h"
#include "case/onnx/read.h"

/* The Case of a node, which has passed the gate; or RK_UNSUPPORTED, and why the node is skipped.
 * - Initializers and the outputs of Constant nodes are `constant` inputs. Any other input is the test data,
 *   or a result given to rk_onnx_set_results, or else is made up from its declared type, always in the same
 *   way and with 1 for each open dimension.
 * - `static_shapes` is set where the model declares every such input's shape in full.
 * - The only node of a model with test data has `expected`, with RK_NO_DTYPE for an output that it omits,
 * and ONNX's `tolerance`. */
rk_status rk_onnx_node_case(rk_onnx_model *model, size_t index, rk_case *item, rk_message *why);

/* Copies the real results of a node's Case, for those of later nodes. Past rk_onnx_keep_bytes, none are kept.
 * Nor is an empty sequence, whose dtype a Case cannot say. */
rk_status rk_onnx_set_results(rk_onnx_model *model, size_t index, const rk_case *call,
                              const rk_arrays *results, rk_message *why);

/* Gives the value, which may be NULL, its `array` or `other`; or RK_UNSUPPORTED, and a reason that reads
 * after its name.
 */
rk_status rk_onnx_resolve(const rk_onnx_graph *graph, rk_onnx_symbol *value, rk_message *why);
/* The resolved value that a node gets by this name; NULL if the input is omitted. */
rk_status rk_onnx_operand(const rk_onnx_graph *graph, const char *name, rk_onnx_symbol **value,
                          rk_message *why);

/* A resolved value as an input with no name, whose arrays are its own. */
rk_input rk_onnx_as_input(rk_arena *arena, const rk_onnx_symbol *value, bool may_be_constant);
/* Whether it is neither omitted nor constant. */
bool rk_onnx_is_fed(const rk_input *input);

/* What nodes get for an input of the model, with its name; zeroed where the model has the value itself. */
rk_status rk_onnx_input(rk_onnx_model *model, size_t index, rk_input *input, rk_message *why);

typedef struct rk_onnx_result {
    const char *name;
    rk_array expected;      /* RK_NO_DTYPE if the test data has none */
    const rk_array *actual; /* NULL unless the nodes gave it */
} rk_onnx_result;
rk_status rk_onnx_output(rk_onnx_model *model, size_t index, rk_onnx_result *result, rk_message *why);

/* That of ONNX's own test runner. */
rk_closeness rk_onnx_tolerance(rk_dtype dtype);

/* Replaces `bytes` by the model with its external data inside it, if it has any. */
rk_status rk_onnx_self_contained(rk_onnx_model *model, rk_bytes *bytes, rk_message *why);

#endif
