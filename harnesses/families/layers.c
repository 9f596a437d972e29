#include "harnesses/families/layers.h"

rk_array *rk_add_multiples(rk_draft *draft, rk_dtype dtype, rk_shape shape, int64_t least, int64_t most,
                           double step) {
    rk_array *array = rk_add_between(draft, dtype, shape, least, most);
    for (int64_t i = 0, count = rk_array_count(array) ? rk_array_stored(array) : 0; i < count; i++)
        rk_store(dtype, array->values, i, (rk_scalar){.real = rk_array_real(array, i) * step});
    return array;
}

rk_array *rk_add_modest(rk_draft *draft, rk_dtype dtype, rk_shape shape) {
    if (rk_one_in(draft, 8))
        return rk_add_array(draft, dtype, shape);
    return rk_add_multiples(draft, dtype, shape, -1000, 1000, rk_one_in(draft, 2) ? 0.0005 : 0.002);
}

void rk_omit_up_to(rk_draft *draft, size_t index) {
    while (draft->item->input_count < index)
        rk_add_omitted(draft);
}

int64_t rk_pick_size(rk_draft *draft, int64_t most) {
    int64_t extent = rk_pick_extent(draft, most);
    return extent ? extent : 1;
}

rk_precision rk_limited_by(rk_precision precision, rk_dtype dtype) {
    return (rk_precision){fmax(precision.epsilon, rk_dtype_epsilon(dtype)),
                          fmax(precision.tiny, rk_dtype_tiny(dtype)),
                          fmin(precision.huge > 0 ? precision.huge : INFINITY, rk_dtype_huge(dtype))};
}

double rk_dot_error(rk_precision precision, double size, double terms) {
    /* The coarsest dtype shows whether a sum of this length may be kept in half precision. */
    double step = fmin(precision.epsilon, rk_accumulator_epsilon(RK_BFLOAT16, terms)) / 2;
    return size < precision.huge / 2
               ? (rk_counted_terms(terms) * step + 4 * precision.epsilon) * size + terms * precision.tiny
               : INFINITY;
}
