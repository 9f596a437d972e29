#include "kernels/networks/window.h"

static rk_status check_range(rk_call *call, const char *role, int64_t value, int64_t least) {
    RK_REQUIRE(call, value >= least, "%s has %" PRId64 "; the least allowed is %" PRId64, role, value, least);
    if (value > INT32_MAX)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "%s has %" PRId64 "; the limit is %d", role, value,
                       INT32_MAX);
    return RK_OK;
}

/* An absent attribute gives `least` for every item. */
static rk_status read_list(rk_call *call, const char *name, int count, int64_t least, int64_t *values) {
    rk_ints list = {.count = count};
    for (int i = 0; i < count; i++)
        list.items[i] = least;
    RK_TRY(rk_attr_ints(call, name, &list));
    RK_REQUIRE(call, list.count == count, "%s has %d items; it must have %d", name, list.count, count);
    for (int i = 0; i < count; i++) {
        RK_TRY(check_range(call, name, list.items[i], least));
        values[i] = list.items[i];
    }
    return RK_OK;
}

static rk_status read_kernel(rk_call *call, rk_shape *kernel) {
    const rk_tensor *weights = rk_input_at(call, 1);
    bool stated = rk_has_attr(call, "kernel_shape");
    RK_REQUIRE(call, weights || stated, "kernel_shape is required");
    RK_TRY(rk_expect_rank(call, weights, "W", kernel->rank + 2, kernel->rank + 2));
    RK_TRY(read_list(call, "kernel_shape", kernel->rank, 1, kernel->dims));
    for (int axis = 0; weights && axis < kernel->rank; axis++) {
        int64_t extent = weights->shape.dims[axis + 2];
        RK_TRY(check_range(call, "W's kernel", extent, 1));
        RK_REQUIRE(call, !stated || kernel->dims[axis] == extent,
                   "kernel_shape has %" PRId64 " where W has %" PRId64, kernel->dims[axis], extent);
        kernel->dims[axis] = extent;
    }
    return RK_OK;
}

static bool keeps_size(const rk_window *window) {
    return window->padding == RK_PAD_SAME_UPPER || window->padding == RK_PAD_SAME_LOWER;
}

static int64_t span_of(const rk_window *window, int axis) {
    return (window->kernel.dims[axis] - 1) * window->dilations[axis] + 1;
}

static void share_padding(rk_window *window, int axis, int64_t total) {
    window->clamped |= total < 0;
    total = total < 0 ? 0 : total;
    window->before[axis] = window->padding == RK_PAD_SAME_UPPER ? total / 2 : total - total / 2;
    window->after[axis] = total - window->before[axis];
}

static rk_status fit_forward(rk_call *call, rk_window *window, int axis) {
    int64_t input = window->input[axis], stride = window->strides[axis], span = span_of(window, axis);
    if (keeps_size(window)) {
        window->output[axis] = (input + stride - 1) / stride;
        share_padding(window, axis, (window->output[axis] - 1) * stride + span - input);
        return RK_OK;
    }
    int64_t padded = window->before[axis] + input + window->after[axis];
    /* A pool, which has no weights, has floor((padded - span) / stride) + 1 places, and that may be none. */
    if (!rk_input_at(call, 1) && !window->ceil_mode && span > padded && span - padded <= stride) {
        window->output[axis] = 0;
        return RK_OK;
    }
    RK_REQUIRE(call, span <= padded, "the window spans %" PRId64 ", but the padded input only %" PRId64, span,
               padded);
    int64_t last = (padded - span) / stride;
    if (window->ceil_mode && window->padding == RK_PAD_EXPLICIT) {
        last = (padded - span + stride - 1) / stride;
        /* A window may not start in the padding at the end. */
        last -= last * stride >= window->before[axis] + input;
    }
    window->output[axis] = last + 1;
    return RK_OK;
}

static rk_status fit_transposed(rk_call *call, rk_window *window, int axis) {
    int64_t input = window->input[axis], stride = window->strides[axis], extra = window->extra[axis];
    RK_REQUIRE(call, extra < stride || extra < window->dilations[axis],
               "output_padding has %" PRId64 "; it must be less than the stride or the dilation", extra);
    int64_t full = (input - 1) * stride + span_of(window, axis) + extra;
    bool stated = rk_has_attr(call, "output_shape");
    if (!stated)
        window->output[axis] =
            keeps_size(window) ? input * stride : full - window->before[axis] - window->after[axis];
    if (stated || keeps_size(window))
        share_padding(window, axis, full - window->output[axis]);
    RK_REQUIRE(call, window->output[axis] > 0, "the pads leave an output extent of %" PRId64,
               window->output[axis]);
    return RK_OK;
}

rk_status rk_window_read(rk_call *call, bool transposed, rk_window *window) {
    const rk_tensor *x = &call->inputs[0];
    RK_TRY(rk_expect_rank(call, x, "X", 3, RK_MAX_RANK));
    int rank = x->shape.rank - 2, padding = RK_PAD_EXPLICIT;
    if (rank > RK_MAX_SPATIAL)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "X has %d spatial axes; the limit is %d", rank,
                       RK_MAX_SPATIAL);
    RK_TRY(rk_attr_word(call, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID", &padding));
    RK_REQUIRE(call, padding == RK_PAD_EXPLICIT || !rk_has_attr(call, "pads"),
               "pads and auto_pad exclude each other");
    *window = (rk_window){.kernel.rank = rank, .padding = (rk_padding)padding, .transposed = transposed};
    int64_t pads[2 * RK_MAX_SPATIAL] = {0};
    RK_TRY(read_kernel(call, &window->kernel));
    RK_TRY(read_list(call, "strides", rank, 1, window->strides));
    RK_TRY(read_list(call, "dilations", rank, 1, window->dilations));
    RK_TRY(read_list(call, "pads", 2 * rank, 0, pads));
    RK_TRY(read_list(call, "output_padding", rank, 0, window->extra));
    RK_TRY(read_list(call, "output_shape", rank, 1, window->output));
    RK_TRY(rk_attr_flag(call, "ceil_mode", &window->ceil_mode));
    for (int axis = 0; axis < rank; axis++) {
        window->input[axis] = x->shape.dims[axis + 2];
        window->before[axis] = pads[axis];
        window->after[axis] = pads[rank + axis];
        RK_TRY(check_range(call, "X's spatial shape", window->input[axis], transposed ? 1 : 0));
        RK_TRY(transposed ? fit_transposed(call, window, axis) : fit_forward(call, window, axis));
    }
    return RK_OK;
}

rk_shape rk_window_output_shape(const rk_window *window, int64_t batch, int64_t channels) {
    rk_shape shape = {window->kernel.rank + 2, {batch, channels}};
    for (int axis = 0; axis < window->kernel.rank; axis++)
        shape.dims[axis + 2] = window->output[axis];
    return shape;
}

bool rk_window_source(const rk_window *window, const int64_t *place, const int64_t *tap, int64_t *source) {
    bool found = true;
    for (int axis = 0; axis < window->kernel.rank; axis++) {
        int64_t stride = window->strides[axis],
                shift = tap[axis] * window->dilations[axis] - window->before[axis];
        if (window->transposed) {
            source[axis] = (place[axis] - shift) / stride;
            found &= (place[axis] - shift) % stride == 0;
        } else {
            source[axis] = place[axis] * stride + shift;
        }
        found &= source[axis] >= 0 && source[axis] < window->input[axis];
    }
    return found;
}
