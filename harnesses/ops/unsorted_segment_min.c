#include "harnesses/operator.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_NUMBERS);
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_add_array(draft, dtype, shape);
    int64_t segments = rk_pick_extent(draft, rk_shape_count(&shape) > 260 ? 4 : 17);
    shape.rank = rk_one_in(draft, 3) ? (int)rk_pick(draft, 0, shape.rank) : 1;
    dtype = rk_pick_dtype(draft, RK_INDICES);
    rk_add_between(draft, dtype, shape, segments == 0 || rk_one_in(draft, 4) ? -2 : 0, segments - 1);
    rk_add_ints(draft, rk_pick_dtype(draft, RK_INDICES), RK_SCALAR_SHAPE, &segments);
}

const rk_operator rk_op_unsorted_segment_min = {
    .name = "unsorted_segment_min",
    .op = "tf::UnsortedSegmentMin",
    .generate = generate,
};
