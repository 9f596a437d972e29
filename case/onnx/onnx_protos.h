/* Nodes and tensors as an ONNX model. `rankle convert` and the adapters of libraries that load models share
 * it. */
#ifndef RANKLE_ONNX_PROTOS_H
#define RANKLE_ONNX_PROTOS_H

#include "onnx.pb-c.h"

#include <rankle/graph.h>
#include <rankle/value.h>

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
    /* For strings, `tensor` gives only the shape. A container is no initializer; `tensor` gives the dtype of
     * its tensors, whose shapes are not declared. */
    rk_value_kind kind;
    const rk_string *strings; /* of an initializer */
} rk_onnx_feed;

#define RK_4_BIT_VALUES (RK_VALUES(INT4) | RK_VALUES(UINT4))

/* ONNX's number for the elements of a value that is held in tensors of `dtype`. */
static inline int32_t rk_onnx_element_type(rk_value_kind kind, rk_dtype dtype) {
    return rk_value_forms[kind].number ? rk_value_forms[kind].number : (int32_t)dtype;
}

/* The number of the dtype with that name, which may be coded or "string"; or 0. */
int32_t rk_onnx_type_named(const char *name);
/* Whether ONNX has such values. */
bool rk_onnx_has_kind(rk_value_kind kind);

/* ONNX holds two 4-bit integers in a byte, the first in its low half, and Rankle one. `count` is of
 * elements. */
void rk_onnx_pack_nibbles(const void *codes, size_t count, uint8_t *packed);
void rk_onnx_unpack_nibbles(rk_value_kind kind, const uint8_t *packed, size_t count, void *codes);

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
