#include "kernels/core/walk.h"

rk_walk rk_walk_start(const rk_shape *shape, const rk_tensor *const *operands, size_t count) {
    rk_walk walk = {.count = rk_shape_count(shape), .shape = shape, .operands = count};
    for (size_t i = 0; i < count; i++) {
        const rk_tensor *operand = operands[i];
        for (int axis = 0; operand && axis < operand->shape.rank; axis++)
            if (operand->shape.dims[axis] != 1)
                walk.steps[i][axis + shape->rank - operand->shape.rank] = operand->strides[axis];
    }
    return walk;
}

void rk_walk_step(rk_walk *walk) {
    walk->position++;
    for (int axis = walk->shape->rank - 1; axis >= 0; axis--) {
        bool wraps = walk->index[axis] + 1 == walk->shape->dims[axis];
        int64_t distance = wraps ? -walk->index[axis] : 1;
        walk->index[axis] += distance;
        for (size_t i = 0; i < walk->operands; i++)
            walk->at[i] += distance * walk->steps[i][axis];
        if (!wraps)
            return;
    }
}

int64_t rk_offset(const rk_tensor *tensor, const int64_t *index) {
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        offset += index[axis] * tensor->strides[axis];
    return offset;
}

int64_t rk_offset_of_position(const rk_tensor *tensor, int64_t position) {
    int64_t offset = 0;
    for (int axis = tensor->shape.rank - 1; axis >= 0; axis--) {
        offset += position % tensor->shape.dims[axis] * tensor->strides[axis];
        position /= tensor->shape.dims[axis];
    }
    return offset;
}
