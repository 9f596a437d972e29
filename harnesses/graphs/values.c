#include "harnesses/graphs/values.h"

#include <math.h>

enum { STEPS = 1021 };

rk_array rk_draw_values_between(rk_builder *builder, rk_dtype dtype, rk_shape shape, double least,
                                double most) {
    rk_array array = rk_array_new(builder->arena, dtype, shape);
    if (!rk_dtype_in(dtype, RK_FLOATS)) {
        least = fmax(ceil(least), rk_scalar_to_real(dtype, rk_scalar_lowest(dtype)));
        most = fmax(least, fmin(floor(most), rk_scalar_to_real(dtype, rk_scalar_highest(dtype))));
    }
    for (int64_t i = 0, count = rk_array_count(&array); i < count; i++) {
        double offset = rk_dtype_in(dtype, RK_FLOATS)
                            ? (most - least) * (double)rk_choose(&builder->choices, STEPS + 1) / STEPS
                            : (double)rk_choose(&builder->choices, (uint64_t)fmin(most - least, 0x1p62) + 1);
        rk_array_set(&array, i, rk_scalar_from_real(dtype, least + offset));
    }
    return array;
}

rk_array rk_draw_values(rk_builder *builder, rk_dtype dtype, rk_shape shape) {
    rk_draft draft = rk_builder_draft(builder, NULL);
    if (builder->is_wild && rk_one_in(&draft, 2))
        return rk_draw_array(&draft, dtype, shape);
    if (!rk_dtype_in(dtype, RK_FLOATS)) {
        double most = rk_dtype_size(dtype) == 1 && rk_one_in(&draft, 2) ? 255
                      : rk_one_in(&draft, 4)                            ? 100
                                                                        : 7;
        return rk_draw_values_between(builder, dtype, shape, -most, most);
    }
    if (rk_one_in(&draft, 8)) {
        rk_array whole = rk_draw_values_between(builder, RK_INT32, shape, -4, 6);
        return rk_array_cast(builder->arena, &whole, dtype);
    }
    double most = (double[]){2, 2, 2, 4, 4, 1, 8, 30}[rk_choose(&builder->choices, 8)];
    return rk_draw_values_between(builder, dtype, shape, rk_one_in(&draft, 8) ? most / 16 : -most, most);
}

rk_dtype rk_draw_graph_dtype(rk_builder *builder) {
    static const rk_dtype dtypes[] = {RK_FLOAT32, RK_FLOAT16, RK_FLOAT16, RK_FLOAT16, RK_FLOAT64,
                                      RK_FLOAT64, RK_FLOAT64, RK_INT32,   RK_INT32,   RK_INT32,
                                      RK_INT64,   RK_INT64,   RK_INT8,    RK_UINT8,   RK_INT16,
                                      RK_UINT16,  RK_UINT32,  RK_UINT64,  RK_BOOL};
    return dtypes[rk_choose(&builder->choices, RK_COUNT(dtypes))];
}

int64_t rk_draw_graph_extent(rk_builder *builder) {
    static const int64_t extents[] = {1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5};
    if (builder->extent && rk_choose(&builder->choices, 16))
        return builder->extent;
    return rk_choose(&builder->choices, 256) ? extents[rk_choose(&builder->choices, RK_COUNT(extents))] : 0;
}
