#include "harnesses/oracles/gradients/vectors.h"

static int64_t width_of(const rk_array *array) {
    return rk_dtype_in(array->dtype, RK_COMPLEX) ? 2 : rk_dtype_in(array->dtype, RK_FLOATS);
}

static int64_t length_of(const rk_array *array) {
    return array->dtype == RK_NO_DTYPE ? 0 : width_of(array) * rk_array_count(array);
}

size_t rk_vector_length(const rk_arrays *form) {
    int64_t length = 0;
    for (size_t k = 0; k < form->count; k++)
        length += length_of(&form->items[k]);
    return (size_t)length;
}

bool rk_vector_read(const rk_arrays *form, const rk_arrays *arrays, double *vector, bool *is_absent) {
    size_t position = 0;
    for (size_t k = 0; k < form->count; k++) {
        const rk_array *like = &form->items[k];
        const rk_array *array = k < arrays->count && arrays->items[k].dtype ? &arrays->items[k] : NULL;
        int64_t length = length_of(like), width = width_of(like);
        if (length &&
            (array ? width_of(array) != width || !rk_shape_equal(&array->shape, &like->shape) : !is_absent))
            return false;
        for (int64_t i = 0; i < length; i++, position++) {
            if (array)
                vector[position] =
                    rk_load(rk_dtype_part(array->dtype), array->values, array->is_fill ? i % width : i).real;
            if (is_absent)
                is_absent[position] = !array;
        }
    }
    return true;
}

double *rk_vector_of(rk_arena *arena, const rk_arrays *form) {
    double *vector = RK_NEW(arena, double, rk_vector_length(form));
    rk_vector_read(form, form, vector, NULL);
    return vector;
}

rk_arrays rk_vector_to_arrays(rk_arena *arena, const rk_arrays *form, const double *vector) {
    rk_arrays arrays = {rk_arena_copy(arena, form->items, form->count * sizeof *form->items), form->count};
    for (rk_array *array = arrays.items; array < arrays.items + arrays.count; array++) {
        rk_dtype part = rk_dtype_part(array->dtype);
        int64_t length = length_of(array);
        if (!length)
            continue;
        array->is_fill = false;
        array->values = rk_arena_take_dirty(arena, (size_t)length * rk_dtype_size(part));
        for (int64_t i = 0; i < length; i++)
            rk_store(part, array->values, i, (rk_scalar){.real = *vector++});
    }
    return arrays;
}

double *rk_vector_of_weights(rk_arena *arena, const rk_arrays *form, int64_t (*start)(size_t),
                             bool is_expanded) {
    double *vector = RK_NEW(arena, double, rk_vector_length(form)), *next = vector;
    for (size_t k = 0; k < form->count; k++)
        for (int64_t i = 0, length = length_of(&form->items[k]), width = width_of(&form->items[k]);
             i < length; i++)
            *next++ = rk_weight(start(k) + (is_expanded ? 0 : i / width), i % width);
    return vector;
}

rk_vector_place rk_vector_locate(const rk_arrays *form, size_t position) {
    int64_t left = (int64_t)position;
    size_t k = 0;
    for (; left >= length_of(&form->items[k]); k++)
        left -= length_of(&form->items[k]);
    bool is_complex = width_of(&form->items[k]) == 2;
    return (rk_vector_place){k, left >> is_complex, (size_t)(left & is_complex)};
}
