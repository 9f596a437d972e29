/* Nodes and tensors as an ONNX model. `rankle convert` and the adapters of libraries that load models share
 * it. */
#ifndef RANKLE_ONNX_PROTOS_H
#define RANKLE_ONNX_PROTOS_H

#include "onnx.pb-c.h"

#include <rankle/graph.h>

#include <obstack.h>
#include <stdlib.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

enum { RK_ONNX_IR_VERSION = 7 };

/* An input of the model, an initializer, or both: an input with a default. */
typedef struct rk_onnx_feed {
    const char *name;
    rk_tensor tensor;
    bool is_input, is_initializer;
} rk_onnx_feed;

typedef struct rk_onnx_draft {
    const rk_onnx_feed *operands;
    size_t operand_count;
    rk_graph graph;     /* each node has an opset, and no attribute is a None or a bool */
    bool static_shapes; /* declare the inputs' shapes */
    rk_open_axes open_axes;
} rk_onnx_draft;

/* The model lives in `memory`, and points into the draft. Its default domain is NULL, and its results have no
 * declared type. RK_UNSUPPORTED where ONNX cannot say it. */
rk_status rk_onnx_build(struct obstack *memory, const rk_onnx_draft *draft, Onnx__ModelProto **model,
                        rk_message *message);

#endif
