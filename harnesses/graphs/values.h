/* The values in a grown graph's tensors. They are mostly modest, since nothing can be compared once a value
 * has overflowed, but they differ enough to show a wrong axis, a lost cast or a lost sign. */
#ifndef RK_HARNESSES_GRAPHS_VALUES_H
#define RK_HARNESSES_GRAPHS_VALUES_H

#include "harnesses/graphs/builder.h"

/* `shape` has at most RK_MOST_GROWN_ELEMENTS elements. */
rk_array rk_draw_values(rk_builder *builder, rk_dtype dtype, rk_shape shape);
/* From `least` to `most`, both included. */
rk_array rk_draw_values_between(rk_builder *builder, rk_dtype dtype, rk_shape shape, double least,
                                double most);
/* Of those that NumPy has. */
rk_dtype rk_draw_graph_dtype(rk_builder *builder);
/* Mostly 1 to 4. */
int64_t rk_draw_graph_extent(rk_builder *builder);

#endif
