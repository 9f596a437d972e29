/* The values in an argument, whatever its kind. */
#include <rankle/plugin.h>

static size_t parts_of_each(const rk_argument *argument) {
    size_t count = rk_value_forms[argument->kind].count;
    return count ? count : 1;
}

bool rk_argument_is_list(const rk_argument *argument) {
    return rk_value_forms[argument->kind].count ? argument->is_many : argument->is_list;
}

size_t rk_argument_length(const rk_argument *argument) {
    return argument->count / parts_of_each(argument);
}

const rk_operand *rk_argument_value(const rk_argument *argument, size_t index) {
    return &argument->items[index * parts_of_each(argument)];
}

rk_string rk_operand_string(const rk_operand *parts, int64_t position) {
    rk_tensor offsets = rk_dlpack_to(&parts[0].tensor), bytes = rk_dlpack_to(&parts[1].tensor);
    int64_t start = position ? rk_load(offsets.dtype, offsets.data, position - 1).sint : 0;
    int64_t end = rk_load(offsets.dtype, offsets.data, position).sint;
    return (rk_string){end > start ? (const char *)bytes.data + start : "", (size_t)(end - start)};
}
