/* Overflow-checked arithmetic on shapes. */
#include <rankle/tensor.h>

#include <inttypes.h>
#include <stdio.h>

int64_t rk_shape_product(const rk_shape *shape, int first, int end) {
    int64_t product = 1;
    bool empty = false, overflows = false;
    for (int axis = first; axis < end; axis++) {
        if (shape->dims[axis] < 0)
            return -1;
        empty |= shape->dims[axis] == 0;
        overflows |= __builtin_mul_overflow(product, shape->dims[axis], &product);
    }
    return overflows && !empty ? -1 : product;
}

int64_t rk_shape_count(const rk_shape *shape) {
    return rk_shape_product(shape, 0, shape->rank);
}

bool rk_shape_equal(const rk_shape *left, const rk_shape *right) {
    if (left->rank != right->rank)
        return false;
    for (int axis = 0; axis < left->rank; axis++)
        if (left->dims[axis] != right->dims[axis])
            return false;
    return true;
}

bool rk_shape_broadcast(const rk_shape *left, const rk_shape *right, rk_shape *result) {
    rk_shape joined = {.rank = left->rank > right->rank ? left->rank : right->rank};
    for (int back = 1; back <= joined.rank; back++) {
        int64_t a = back <= left->rank ? left->dims[left->rank - back] : 1;
        int64_t b = back <= right->rank ? right->dims[right->rank - back] : 1;
        if (a != b && a != 1 && b != 1)
            return false;
        joined.dims[joined.rank - back] = a == 1 ? b : a;
    }
    *result = joined;
    return true;
}

rk_shape_text rk_shape_format(const rk_shape *shape) {
    rk_shape_text result = {"["};
    char *end = result.text + 1;
    for (int axis = 0; axis < shape->rank; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", shape->dims[axis]);
    *end = ']';
    return result;
}
