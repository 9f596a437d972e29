/* Convolutions and pools in the dialects tf:: and aten::. */
#include "harnesses/families/windows.h"

static void copy_list(const rk_case *home, const char *name, int first, int count, int64_t preset,
                      int64_t *values) {
    const rk_attr *attr = rk_case_attr(home, name);
    for (int i = 0; i < count; i++)
        values[i] = attr && attr->kind == RK_ATTR_INT && first + i < (int64_t)attr->count
                        ? attr->ints[first + i]
                        : preset;
}

/* The window of a valid case, or else the numbers of an invalid one as they stand. */
static bool read_window(rk_arena *arena, const rk_case *home, rk_window *window) {
    const rk_array *x = rk_case_input(home, 0);
    if (!x || x->shape.rank < 3 || x->shape.rank > 2 + RK_MAX_SPATIAL)
        return false;
    if (rk_window_of(arena, home, window))
        return true;
    int rank = x->shape.rank - 2;
    *window = (rk_window){.kernel.rank = rank, .transposed = strcmp(home->op, "onnx::ConvTranspose") == 0};
    copy_list(home, "kernel_shape", 0, rank, 1, window->kernel.dims);
    copy_list(home, "strides", 0, rank, 1, window->strides);
    copy_list(home, "dilations", 0, rank, 1, window->dilations);
    copy_list(home, "pads", 0, rank, 0, window->before);
    copy_list(home, "pads", rank, rank, 0, window->after);
    copy_list(home, "output_padding", 0, rank, 0, window->extra);
    return true;
}

static bool all_are(const rk_window *window, const int64_t *values, int64_t wanted) {
    for (int axis = 0; axis < window->kernel.rank; axis++)
        if (values[axis] != wanted)
            return false;
    return true;
}

/* The lists of a tf:: operator have an item for the batch and one for the channels. */
static void set_full_list(rk_arena *arena, rk_case *native, const char *name, const int64_t *values,
                          int rank) {
    int64_t full[2 + RK_MAX_SPATIAL] = {1, 1, 1, 1, 1};
    memcpy(full + 1, values, (size_t)rank * sizeof *values);
    rk_case_set_ints(arena, native, name, full, (size_t)rank + 2);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native, rk_window *window) {
    if (!read_window(arena, home, window) || window->kernel.rank != rk_spatial_rank_of(native->op))
        return false;
    rk_array *x = rk_case_input(native, 0);
    *x = rk_channels_last(arena, x);
    native->outputs = 0;
    set_full_list(arena, native, "strides", window->strides, window->kernel.rank);
    if (window->padding == RK_PAD_SAME_UPPER && !window->transposed) {
        rk_case_set_string(arena, native, "padding", "SAME");
    } else if (all_are(window, window->before, 0) && all_are(window, window->after, 0)) {
        rk_case_set_string(arena, native, "padding", "VALID");
    } else {
        const int64_t pads[] = {
            0, 0, window->before[0], window->after[0], window->before[1], window->after[1], 0, 0};
        rk_case_set_string(arena, native, "padding", "EXPLICIT");
        rk_case_set_ints(arena, native, "explicit_paddings", pads, RK_COUNT(pads));
        return window->kernel.rank == 2;
    }
    return true;
}

bool rk_convolution_to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_window window;
    rk_array *weights = rk_case_input(native, 1);
    if (!weights || rk_case_input(home, 2) || !to_tf(arena, home, native, &window) ||
        weights->shape.rank != window.kernel.rank + 2)
        return false;
    *weights = rk_array_transposed(
        arena, weights, window.kernel.rank == 2 ? (const int[]){2, 3, 1, 0} : (const int[]){2, 3, 4, 1, 0});
    native->input_count = 2;
    set_full_list(arena, native, "dilations", window.dilations, window.kernel.rank);
    return true;
}

bool rk_pool_to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_window window;
    if (!to_tf(arena, home, native, &window))
        return false;
    set_full_list(arena, native, "ksize", window.kernel.dims, window.kernel.rank);
    return !window.ceil_mode && all_are(&window, window.dilations, 1);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native, bool dilated, rk_window *window) {
    if (!read_window(arena, home, window))
        return false;
    size_t rank = (size_t)window->kernel.rank;
    native->outputs = 0;
    rk_case_set_ints(arena, native, "stride", window->strides, rank);
    rk_case_set_ints(arena, native, "padding", window->before, rank);
    if (dilated)
        rk_case_set_ints(arena, native, "dilation", window->dilations, rank);
    return memcmp(window->before, window->after, sizeof window->before) == 0 &&
           (dilated || all_are(window, window->dilations, 1));
}

bool rk_convolution_to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_window window;
    if (!to_aten(arena, home, native, true, &window))
        return false;
    if (home->input_count == 2)
        rk_case_add_input(arena, native, NULL);
    rk_case_set_bool(arena, native, "transposed", window.transposed);
    rk_case_set_ints(arena, native, "output_padding", window.extra, (size_t)window.kernel.rank);
    rk_case_set_int(arena, native, "groups", rk_case_int(home, "group", 1));
    return true;
}

bool rk_pool_to_aten(rk_arena *arena, const rk_case *home, rk_case *native, bool dilated) {
    rk_window window;
    if (!to_aten(arena, home, native, dilated, &window))
        return false;
    rk_case_set_ints(arena, native, "kernel_size", window.kernel.dims, (size_t)window.kernel.rank);
    rk_case_set_bool(arena, native, "ceil_mode", rk_case_int(home, "ceil_mode", 0));
    return window.kernel.rank == rk_spatial_rank_of(native->op);
}
