/* ONNX messages written field by field, so that tests can write broken ones too. The bytes live until
 * encode_reset. */
#ifndef RK_TESTS_ONNX_ENCODE_H
#define RK_TESTS_ONNX_ENCODE_H

#include "case/formats/wire.h"

void encode_reset(void);

rk_bytes join(const rk_bytes *parts, size_t count);
#define JOIN(...) join((rk_bytes[]){__VA_ARGS__}, sizeof((rk_bytes[]){__VA_ARGS__}) / sizeof(rk_bytes))

rk_bytes number(unsigned field, int64_t value);
rk_bytes nested(unsigned field, rk_bytes payload);
rk_bytes text(unsigned field, const char *value);
#define RAW(field, type, ...)                                                                                \
    nested(field, (rk_bytes){(uint8_t *)(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})})

/* Field numbers of onnx.proto. */
enum { MODEL_GRAPH = 7, MODEL_OPSET = 8, MODEL_FUNCTION = 25 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12, GRAPH_VALUE_INFO = 13 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_NAME = 3, NODE_OP = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { TENSOR_FLOATS = 4, TENSOR_INT32S = 5, TENSOR_RAW = 9, TENSOR_EXTERNAL = 13, TENSOR_LOCATION = 14 };
enum { ATTR_INT = 3, ATTR_STRING = 4, ATTR_TENSOR = 5, ATTR_GRAPH = 6, ATTR_FLOATS = 7, ATTR_INTS = 8 };

/* A TensorProto, with `values` as its remaining fields. */
rk_bytes tensor(const char *name, int dtype, rk_shape shape, rk_bytes values);
/* A field of a node. `value` is a field of the attribute, and its number gives the attribute's type. */
rk_bytes attribute(const char *name, rk_bytes value);
/* Fields of a graph. A node's names are single letters, with "-" for an omitted one. A negative dimension is
 * symbolic. */
rk_bytes node(const char *op, const char *inputs, const char *outputs, rk_bytes more);
rk_bytes declared(unsigned field, const char *name, int dtype, rk_shape shape);
/* A ModelProto that imports opset 13. */
rk_bytes model_of(rk_bytes graph);

#define NOTHING ((rk_bytes){0})

#endif
