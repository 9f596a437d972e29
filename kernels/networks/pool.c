/* The greatest and the mean of each window. */
#include "kernels/networks/window.h"

#include <math.h>

static rk_status start_pool(rk_call *call, rk_dtypes allowed, rk_window *window, rk_tensor *out) {
    const rk_tensor *x = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, x, "X", allowed));
    RK_TRY(rk_window_read(call, false, window));
    rk_shape shape = rk_window_output_shape(window, x->shape.dims[0], x->shape.dims[1]);
    RK_TRY(rk_spend(call, rk_shape_count(&shape), rk_shape_count(&window->kernel)));
    return rk_output(call, x->dtype, shape, out);
}

/* Only the spatial axes change places in column-major order. */
static int64_t flat_index(const rk_shape *shape, const int64_t *index, bool column_major) {
    int64_t flat = 0;
    for (int i = 0; i < shape->rank; i++) {
        int axis = column_major && i >= 2 ? shape->rank + 1 - i : i;
        flat = flat * shape->dims[axis] + index[axis];
    }
    return flat;
}

/* NaN wins, and of equal elements the first. A window of nothing but padding gives the index -1. */
rk_status rk_kernel_max_pool(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, RK_WINDOW_ATTRS " ceil_mode storage_order"));
    RK_REQUIRE(call, call->wanted_outputs <= 2, "%zu outputs are wanted; there are 2", call->wanted_outputs);
    const rk_tensor *x = &call->inputs[0];
    bool column_major = false, indexed = call->wanted_outputs == 2;
    RK_TRY(rk_attr_flag(call, "storage_order", &column_major));
    rk_window window;
    rk_tensor out, indices;
    RK_TRY(start_pool(call, RK_FLOATS | RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8), &window, &out));
    if (indexed)
        RK_TRY(rk_output(call, RK_INT64, out.shape, &indices));
    RK_WALK (walk, &out.shape, NULL) {
        int64_t from[2 + RK_MAX_SPATIAL] = {walk.index[0], walk.index[1]}, chosen = -1;
        double best = -INFINITY;
        RK_WALK (tap, &window.kernel, NULL) {
            if (!rk_window_source(&window, walk.index + 2, tap.index, from + 2))
                continue;
            double value = rk_get_real(x, rk_offset(x, from));
            if (chosen < 0 || value > best || (isnan(value) && !isnan(best))) {
                best = value;
                chosen = flat_index(&x->shape, from, column_major);
            }
        }
        rk_put_real(&out, walk.position, best);
        if (indexed)
            rk_put(&indices, walk.position, (rk_scalar){.sint = chosen});
    }
    return RK_OK;
}

/* With ceil_mode a window may reach past the padding, and that part never counts. */
static bool is_within_padding(const rk_window *window, const int64_t *source) {
    for (int axis = 0; axis < window->kernel.rank; axis++)
        if (source[axis] >= window->input[axis] + window->after[axis])
            return false;
    return true;
}

rk_status rk_kernel_average_pool(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, RK_WINDOW_ATTRS " ceil_mode count_include_pad"));
    const rk_tensor *x = &call->inputs[0];
    bool count_padding = false;
    RK_TRY(rk_attr_flag(call, "count_include_pad", &count_padding));
    rk_window window;
    rk_tensor out;
    RK_TRY(start_pool(call, RK_FLOATS, &window, &out));
    RK_WALK (walk, &out.shape, NULL) {
        int64_t from[2 + RK_MAX_SPATIAL] = {walk.index[0], walk.index[1]}, count = 0;
        double sum = 0;
        RK_WALK (tap, &window.kernel, NULL) {
            bool inside = rk_window_source(&window, walk.index + 2, tap.index, from + 2);
            sum += inside ? rk_get_real(x, rk_offset(x, from)) : 0;
            count += inside || (count_padding && is_within_padding(&window, from + 2));
        }
        rk_put_real(&out, walk.position, count ? sum / (double)count : NAN);
    }
    return RK_OK;
}
