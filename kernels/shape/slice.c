/* Evenly spaced items along some axes. Unlike NumPy, ONNX takes a backward start before the axis to item 0.
 */
#include "kernels/shape/dims.h"

static int64_t clamped(int64_t place, int64_t extent, int64_t least, int64_t most) {
    if (place < 0)
        place += extent;
    if (place < least)
        place = least;
    return place > most ? most : place;
}

static void slice_axis(rk_tensor *view, int axis, int64_t start, int64_t end, int64_t step) {
    int64_t extent = view->shape.dims[axis], most = step > 0 ? extent : extent - 1;
    start = clamped(start, extent, 0, most);
    end = clamped(end, extent, step > 0 ? 0 : -1, most);
    int64_t length = 0;
    if (step > 0 ? start < end : start > end)
        length = (end - start - (step > 0 ? 1 : -1)) / step + 1;
    *view = rk_narrow(view, axis, start, length);
    /* A step that is never taken may be too large to multiply. */
    if (length > 1 && rk_shape_count(&view->shape) > 0)
        view->strides[axis] *= step;
}

rk_status rk_kernel_slice(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 5, ""));
    rk_tensor view = call->inputs[0];
    RK_TRY(rk_expect_dtype(call, &view, "data", RK_REALS));
    rk_ints starts, ends, axes, steps;
    RK_TRY(rk_read_ints(call, &call->inputs[1], "starts", RK_INDICES, &starts));
    rk_dtypes like_starts = RK_ONLY(call->inputs[1].dtype);
    RK_TRY(rk_read_ints(call, &call->inputs[2], "ends", like_starts, &ends));
    RK_TRY(rk_expect_dtype(call, rk_input_at(call, 3), "axes", like_starts));
    RK_TRY(rk_read_axes(call, rk_input_at(call, 3), view.shape.rank, starts.count, &axes));
    for (steps.count = 0; steps.count < starts.count; steps.count++)
        steps.items[steps.count] = 1;
    RK_TRY(rk_read_ints(call, rk_input_at(call, 4), "steps", like_starts, &steps));
    RK_REQUIRE(call, ends.count == starts.count && axes.count == starts.count && steps.count == starts.count,
               "there are %d starts, %d ends, %d axes and %d steps; these must be equal", starts.count,
               ends.count, axes.count, steps.count);

    for (int i = 0; i < axes.count; i++) {
        RK_REQUIRE(call, steps.items[i] != 0, "step %d is 0", i);
        slice_axis(&view, (int)axes.items[i], starts.items[i], ends.items[i], steps.items[i]);
    }
    return rk_output_copy(call, &view);
}
