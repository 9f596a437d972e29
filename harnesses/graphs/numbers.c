#include "harnesses/graphs/numbers.h"

rk_numbers rk_numbers_of_one(double number) {
    return (rk_numbers){.items = {number}, .count = 1};
}

rk_numbers rk_numbers_of_value(rk_value *value) {
    rk_numbers shape = {.count = (size_t)value->array.shape.rank, .is_list = true, .value = value};
    for (size_t axis = 0; axis < shape.count; axis++)
        shape.items[axis] = (double)value->array.shape.dims[axis];
    return shape;
}

int64_t rk_numbers_int(const rk_numbers *numbers, size_t index) {
    return rk_scalar_from_real(RK_INT64, numbers->items[index]).sint;
}
