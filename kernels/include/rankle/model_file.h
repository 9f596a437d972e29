/* A user's model, to be run as it was saved. Its Case is a graph of one node, whose tensors and results have
 * the names of the model's inputs and outputs. */
#ifndef RANKLE_MODEL_FILE_H
#define RANKLE_MODEL_FILE_H

#include <rankle/graph.h>

#include <string.h>

/* The node's operator. Its attribute RK_MODEL_SIZE counts the bytes of the model with its external data, and
 * RK_MODEL_BYTES, a uint8 tensor, holds a small model. */
#define RK_MODEL_OP "model"
#define RK_MODEL_SIZE "size"
#define RK_MODEL_BYTES "bytes"
/* A large model is the file that this variable of the worker's environment names. A Case names no file, so
 * that a stranger's cannot have one read. */
#define RK_MODEL_VARIABLE "RANKLE_MODEL"

/* `graph` may be NULL. */
static inline bool rk_is_model_file(const rk_graph *graph) {
    return graph && graph->node_count == 1 && strcmp(graph->nodes->op, RK_MODEL_OP) == 0;
}

/* The attribute RK_MODEL_SIZE, up to 2 GiB; 0 if there is none. */
static inline size_t rk_model_size(const rk_graph *graph) {
    for (size_t i = 0; rk_is_model_file(graph) && i < graph->nodes->attr_count; i++) {
        const rk_attr *attr = &graph->nodes->attrs[i];
        if (strcmp(attr->name, RK_MODEL_SIZE) == 0 && attr->kind == RK_ATTR_INT && attr->count &&
            attr->ints[0] > 0 && attr->ints[0] <= (int64_t)2 << 30)
            return (size_t)attr->ints[0];
    }
    return 0;
}

/* Whether part of an ONNX file may have external data: it holds the key "location", after its length. */
static inline bool rk_may_name_files(const uint8_t *bytes, size_t size) {
    static const char key[] = "location";
    enum { LENGTH = sizeof key - 1 };
    /* A length may be padded, and then ends in 0. */
    for (size_t at = 1; at + LENGTH <= size; at++)
        if ((bytes[at - 1] == LENGTH || bytes[at - 1] == 0) && memcmp(bytes + at, key, LENGTH) == 0)
            return true;
    return false;
}

#endif
