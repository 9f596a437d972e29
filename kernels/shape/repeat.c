/* Repeating a tensor: whole, with tile, or along its axes of one item, with expand. */
#include "kernels/shape/dims.h"

rk_status rk_kernel_tile(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, ""));
    const rk_tensor *input = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    rk_shape shape = input->shape, repeats;
    RK_TRY(rk_read_shape(call, &call->inputs[1], "repeats", 0, &repeats));
    RK_REQUIRE(call, repeats.rank == shape.rank, "repeats has %d items; input has rank %d", repeats.rank,
               shape.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        RK_TRY(rk_scale_extent(call, &shape.dims[axis], repeats.dims[axis]));

    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, shape, &out));
    RK_WALK (walk, &shape, NULL) {
        int64_t where[RK_MAX_RANK];
        for (int axis = 0; axis < shape.rank; axis++)
            where[axis] = walk.index[axis] % input->shape.dims[axis];
        rk_move(&out, walk.position, input, rk_offset(input, where));
    }
    return RK_OK;
}

rk_status rk_kernel_expand(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, ""));
    const rk_tensor *input = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    rk_shape shape;
    RK_TRY(rk_read_shape(call, &call->inputs[1], "shape", 0, &shape));
    RK_TRY(rk_join_shape(call, input, &shape));

    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, shape, &out));
    RK_WALK (walk, &shape, input)
        rk_move(&out, walk.position, input, walk.at[0]);
    return RK_OK;
}
