/* Channels of an NCHW tensor moved into square blocks of pixels. */
#include "kernels/shape/dims.h"

enum { DEPTH_COLUMN_ROW, COLUMN_ROW_DEPTH };

rk_status rk_kernel_depth_to_space(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, "blocksize mode"));
    const rk_tensor *input = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    RK_TRY(rk_expect_rank(call, input, "input", 4, 4));
    int64_t block = 0;
    int mode = DEPTH_COLUMN_ROW;
    RK_TRY(rk_attr_int(call, "blocksize", &block));
    RK_TRY(rk_attr_word(call, "mode", "DCR CRD", &mode));
    RK_REQUIRE(call, block > 0, "blocksize is %" PRId64 "; it is required, and must be positive", block);
    int64_t area = block;
    RK_TRY(rk_scale_extent(call, &area, block));
    rk_shape shape = input->shape;
    RK_REQUIRE(call, shape.dims[1] % area == 0, "%" PRId64 " channels do not fill blocks of %" PRId64,
               shape.dims[1], area);
    shape.dims[1] /= area;
    RK_TRY(rk_scale_extent(call, &shape.dims[2], block));
    RK_TRY(rk_scale_extent(call, &shape.dims[3], block));

    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, shape, &out));
    RK_WALK (walk, &shape, NULL) {
        int64_t depth = walk.index[1], row = walk.index[2], column = walk.index[3];
        int64_t pixel = row % block * block + column % block;
        int64_t channel = mode == DEPTH_COLUMN_ROW ? pixel * shape.dims[1] + depth : depth * area + pixel;
        int64_t where[] = {walk.index[0], channel, row / block, column / block};
        rk_move(&out, walk.position, input, rk_offset(input, where));
    }
    return RK_OK;
}
