#include "tests/onnx/encode.h"

#include <string.h>

static rk_arena arena;

void encode_reset(void) {
    rk_arena_reset(&arena);
}

rk_bytes join(const rk_bytes *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    uint8_t *data = rk_arena_take(&arena, size), *at = data;
    for (size_t i = 0; i < count; i++)
        at = parts[i].size ? mempcpy(at, parts[i].data, parts[i].size) : at;
    return (rk_bytes){data, size};
}

static rk_bytes varint(uint64_t value) {
    uint8_t *data = rk_arena_take(&arena, 10);
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        data[size++] = (uint8_t)(value | 0x80);
    data[size++] = (uint8_t)value;
    return (rk_bytes){data, size};
}

rk_bytes number(unsigned field, int64_t value) {
    return JOIN(varint(field << 3), varint((uint64_t)value));
}

rk_bytes nested(unsigned field, rk_bytes payload) {
    return JOIN(varint(field << 3 | 2), varint(payload.size), payload);
}

rk_bytes text(unsigned field, const char *value) {
    return nested(field, (rk_bytes){(const uint8_t *)value, strlen(value)});
}

rk_bytes tensor(const char *name, int dtype, rk_shape shape, rk_bytes values) {
    for (int axis = 0; axis < shape.rank; axis++)
        values = JOIN(values, number(1, shape.dims[axis]));
    return JOIN(number(2, dtype), text(8, name), values);
}

rk_bytes attribute(const char *name, rk_bytes value) {
    int type = value.data[0] >> 3;
    return nested(NODE_ATTRIBUTE, JOIN(text(1, name), value, number(20, type - 1)));
}

static rk_bytes letters(unsigned field, const char *names) {
    rk_bytes all = NOTHING;
    for (; *names; names++)
        all = JOIN(all, nested(field, (rk_bytes){(const uint8_t *)names, *names != '-'}));
    return all;
}

rk_bytes node(const char *op, const char *inputs, const char *outputs, rk_bytes more) {
    return nested(GRAPH_NODE,
                  JOIN(letters(NODE_INPUT, inputs), letters(NODE_OUTPUT, outputs), text(NODE_OP, op), more));
}

rk_bytes declared(unsigned field, const char *name, int dtype, rk_shape shape) {
    rk_bytes dims = NOTHING;
    for (int axis = 0; axis < shape.rank; axis++)
        dims = JOIN(dims, nested(1, shape.dims[axis] < 0 ? text(2, "batch") : number(1, shape.dims[axis])));
    return nested(field, JOIN(text(1, name), nested(2, nested(1, JOIN(number(1, dtype), nested(2, dims))))));
}

rk_bytes model_of(rk_bytes graph) {
    return JOIN(number(1, 8), nested(MODEL_GRAPH, graph), nested(MODEL_OPSET, number(2, 13)));
}
