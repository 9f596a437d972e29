/* Items added at the ends of axes. Negative pads remove items, before any are added. */
#include "kernels/shape/dims.h"

enum { CONSTANT, REFLECT, EDGE, WRAP };

/* The item that stands at `place`, which may be outside [0, extent); -1 for the constant. */
static int64_t source_of(int mode, int64_t place, int64_t extent) {
    if (place >= 0 && place < extent)
        return place;
    if (mode == CONSTANT)
        return -1;
    if (mode == EDGE || extent == 1)
        return place < 0 ? 0 : extent - 1;
    int64_t period = mode == WRAP ? extent : 2 * (extent - 1);
    int64_t phase = (place % period + period) % period;
    return phase < extent ? phase : period - phase;
}

/* Removes what a negative `pad` asks for from one end, and leaves in `pad` what is to be added there. */
static rk_status crop(rk_call *call, rk_tensor *kept, int axis, bool at_start, int64_t *pad) {
    int64_t extent = kept->shape.dims[axis];
    RK_REQUIRE(call, *pad >= -extent,
               "a pad of %" PRId64 " removes more than the %" PRId64 " items on axis %d", *pad, extent, axis);
    if (*pad < 0) {
        *kept = rk_narrow(kept, axis, at_start ? -*pad : 0, extent + *pad);
        *pad = 0;
    }
    return RK_OK;
}

static void fill(const rk_tensor *out, const rk_tensor *kept, const int64_t *before, int mode,
                 const rk_tensor *value) {
    RK_WALK (walk, &out->shape, NULL) {
        int64_t where[RK_MAX_RANK];
        bool copied = true;
        for (int axis = 0; axis < out->shape.rank; axis++) {
            where[axis] = source_of(mode, walk.index[axis] - before[axis], kept->shape.dims[axis]);
            copied &= where[axis] >= 0;
        }
        rk_move(out, walk.position, copied ? kept : value, copied ? rk_offset(kept, where) : 0);
    }
}

rk_status rk_kernel_pad(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 4, "mode"));
    rk_tensor kept = call->inputs[0], zero = rk_tensor_dense(kept.dtype, RK_SCALAR_SHAPE, &(uint64_t){0});
    const rk_tensor *value = rk_input_at(call, 2);
    RK_TRY(rk_expect_dtype(call, &kept, "data", RK_REALS));
    RK_TRY(rk_expect_single(call, value, "constant_value", RK_ONLY(kept.dtype)));
    int mode = CONSTANT;
    RK_TRY(rk_attr_word(call, "mode", "constant reflect edge wrap", &mode));
    rk_ints pads, axes;
    RK_TRY(rk_read_ints(call, &call->inputs[1], "pads", RK_ONLY(RK_INT64), &pads));
    RK_TRY(rk_read_axes(call, rk_input_at(call, 3), kept.shape.rank, kept.shape.rank, &axes));
    RK_REQUIRE(call, pads.count == 2 * axes.count, "pads has %d items; it must have two for each of %d axes",
               pads.count, axes.count);

    rk_shape shape = kept.shape;
    int64_t before[RK_MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        int axis = (int)axes.items[i];
        int64_t after = pads.items[axes.count + i];
        before[axis] = pads.items[i];
        RK_TRY(crop(call, &kept, axis, true, &before[axis]));
        RK_TRY(crop(call, &kept, axis, false, &after));
        shape.dims[axis] = kept.shape.dims[axis];
        RK_TRY(rk_add_extent(call, &shape.dims[axis], before[axis]));
        RK_TRY(rk_add_extent(call, &shape.dims[axis], after));
        RK_REQUIRE(call, mode == CONSTANT || kept.shape.dims[axis] > 0 || shape.dims[axis] == 0,
                   "axis %d is empty, so only a constant can pad it", axis);
    }
    rk_tensor out;
    RK_TRY(rk_output(call, kept.dtype, shape, &out));
    fill(&out, &kept, before, mode, value ? value : &zero);
    return RK_OK;
}
