#include "harnesses/families/windows.h"

#include <math.h>

static void set_list(rk_draft *draft, const char *name, const int64_t *values, int count) {
    rk_case_set_ints(draft->arena, draft->item, name, values, (size_t)count);
}

static void draw_steps(rk_draft *draft, const char *name, bool drawn, int rank, int64_t *steps) {
    for (int axis = 0; axis < rank; axis++)
        steps[axis] = drawn ? rk_pick(draft, 1, rank == 3 ? 2 : 3) : 1;
    if (drawn)
        set_list(draft, name, steps, rank);
}

/* Pads are mostly shorter than the kernel and alike on both sides, as some libraries require. */
static void draw_pads(rk_draft *draft, rk_window *window) {
    int rank = window->kernel.rank;
    int64_t pads[2 * RK_MAX_SPATIAL];
    bool even = !rk_one_in(draft, 3), wide = rk_one_in(draft, 16);
    for (int axis = 0; axis < rank; axis++) {
        int64_t most = even ? window->kernel.dims[axis] / 2 : window->kernel.dims[axis] - 1;
        most += wide ? 2 : 0;
        pads[axis] = window->before[axis] = rk_pick(draft, 0, most);
        pads[rank + axis] = window->after[axis] = even ? pads[axis] : rk_pick(draft, 0, most);
    }
    set_list(draft, "pads", pads, 2 * rank);
}

/* Sets the attributes that every window has, and draws input extents that it fits. */
static rk_window draw_window(rk_draft *draft, bool transposed, bool dilated) {
    static const int64_t longest[] = {0, 33, 9, 3}, widest[] = {0, 7, 4, 3};
    int rank = rk_one_in(draft, 2) ? (int)rk_pick(draft, 1, RK_MAX_SPATIAL) : 2;
    rk_window window = {.kernel.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        window.kernel.dims[axis] = rk_pick(draft, 1, widest[rank] - (transposed && rank > 1));
    draw_steps(draft, "strides", rk_one_in(draft, 2), rank, window.strides);
    draw_steps(draft, "dilations", dilated && rk_one_in(draft, 4), rank, window.dilations);
    if (rk_one_in(draft, 3))
        rk_case_set_string(draft->arena, draft->item, "auto_pad",
                           rk_pick_word(draft, "SAME_UPPER SAME_LOWER VALID NOTSET"));
    else if (!rk_one_in(draft, 3))
        draw_pads(draft, &window);
    for (int axis = 0; axis < rank; axis++) {
        int64_t spare = (window.kernel.dims[axis] - 1) * window.dilations[axis] - window.before[axis] -
                        window.after[axis];
        int64_t least = transposed ? -spare : spare,
                extent = rk_pick_extent(draft, longest[rank] - (transposed ? rank - 1 : 0) / 2);
        window.input[axis] = (least > 0 ? least : 0) + (extent > 0 ? extent : 1);
    }
    return window;
}

static rk_shape with_spatial(int64_t first, int64_t second, const int64_t *spatial, int rank) {
    rk_shape shape = {rank + 2, {first, second}};
    memcpy(shape.dims + 2, spatial, (size_t)rank * sizeof *spatial);
    return shape;
}

static void draw_output_extents(rk_draft *draft, rk_window *window) {
    int rank = window->kernel.rank;
    if (rk_one_in(draft, 3)) {
        for (int axis = 0; axis < rank; axis++)
            window->extra[axis] = rk_pick(draft, 0, window->strides[axis] - 1);
        set_list(draft, "output_padding", window->extra, rank);
    }
    if (rk_one_in(draft, 5) && rk_window_of(draft->arena, draft->item, window)) {
        for (int axis = 0; axis < rank; axis++)
            window->output[axis] -= rk_pick(draft, 0, window->output[axis] > 2 ? 2 : 0);
        set_list(draft, "output_shape", window->output, rank);
    }
}

void rk_generate_convolution(rk_draft *draft, bool transposed) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 22);
    rk_window window = draw_window(draft, transposed, true);
    int rank = window.kernel.rank;
    int64_t plane = 1, groups = rk_one_in(draft, 3) ? rk_pick(draft, 1, 4) : 1,
            batch = rk_pick_extent(draft, 2);
    for (int axis = 0; axis < rank; axis++)
        plane *= window.input[axis];
    int64_t most = groups > 1 || plane > 24 || rank == 3 ? 3 : 17;
    int64_t sources = rk_pick_extent(draft, most), results = rk_pick_extent(draft, sources > 5 ? 5 : most);
    rk_add_array(draft, dtype, with_spatial(batch, groups * sources, window.input, rank));
    rk_add_array(draft, dtype,
                 with_spatial(groups * (transposed ? sources : results), transposed ? results : sources,
                              window.kernel.dims, rank));
    if (rk_one_in(draft, 2))
        rk_add_array(draft, dtype, RK_SHAPE(groups * results));
    if (groups > 1 || rk_one_in(draft, 4))
        rk_case_set_int(draft->arena, draft->item, "group", groups);
    if (rk_one_in(draft, 3))
        set_list(draft, "kernel_shape", window.kernel.dims, rank);
    if (transposed)
        draw_output_extents(draft, &window);
}

void rk_generate_pool(rk_draft *draft, rk_dtypes allowed, bool dilated) {
    rk_dtype dtype = rk_pick_dtype_since(draft, allowed, RK_BFLOAT, 22);
    rk_window window = draw_window(draft, false, dilated);
    int64_t batch = rk_pick_extent(draft, 2),
            channels = rk_pick_extent(draft, window.kernel.rank == 3 ? 3 : 17);
    rk_add_array(draft, dtype, with_spatial(batch, channels, window.input, window.kernel.rank));
    set_list(draft, "kernel_shape", window.kernel.dims, window.kernel.rank);
    if (!rk_case_attr(draft->item, "auto_pad") || rk_one_in(draft, 8))
        rk_maybe_set_flag(draft, "ceil_mode");
}

bool rk_window_of(rk_arena *arena, const rk_case *item, rk_window *window) {
    rk_call call = rk_call_of_case(arena, item);
    return rk_window_read(&call, strcmp(item->op, "onnx::ConvTranspose") == 0, window) == RK_OK;
}

static const char *undefined_window(const rk_case *item, rk_window *window) {
    RK_SCOPED_ARENA(arena);
    const rk_shape *shape = &rk_case_input(item, 0)->shape;
    if (!rk_window_of(&arena, item, window) || window->clamped)
        return "the spec's formula gives a negative padding";
    if (window->ceil_mode && window->padding != RK_PAD_EXPLICIT)
        return "the spec's formulas differ on ceil_mode with auto_pad";
    return rk_shape_product(shape, 1, shape->rank) == 0 ? "the spec is silent on empty images" : NULL;
}

const char *rk_undefined_convolution(const rk_case *item, const rk_arrays *reference) {
    rk_window window;
    const char *reason = undefined_window(item, &window);
    return reason ? reason : rk_undefined_unless_finite(item, reference);
}

static bool has_empty_window(const rk_window *window, int axis) {
    for (int64_t place = 0; place < window->output[axis]; place++) {
        int64_t start = place * window->strides[axis] - window->before[axis],
                dilation = window->dilations[axis];
        int64_t skipped = start < 0 ? (dilation - 1 - start) / dilation : 0;
        if (skipped >= window->kernel.dims[axis] || start + skipped * dilation >= window->input[axis])
            return true;
    }
    return false;
}

const char *rk_undefined_pool(const rk_case *item, const rk_arrays *reference) {
    rk_window window;
    const char *reason = undefined_window(item, &window);
    for (int axis = 0; !reason && axis < window.kernel.rank; axis++)
        if (rk_array_count(reference->items) > 0 ? has_empty_window(&window, axis)
                                                 : window.after[axis] >= window.kernel.dims[axis])
            reason = "a window holds nothing but padding";
    return reason;
}

void rk_tolerate_convolution(rk_tolerance *query) {
    const rk_shape *weights = &rk_case_input(query->item, 1)->shape;
    bool transposed = strcmp(query->item->op, "onnx::ConvTranspose") == 0;
    double taps = fmax((double)rk_shape_product(weights, 2, weights->rank), 1);
    double terms = taps * (double)weights->dims[!transposed] + 1;
    rk_dtype dtype = query->reference->items[0].dtype;
    rk_tolerate_products(query, terms, 1);
    /* A transpose may add each tap's share into the output, which rounds it every time. */
    double *bounds = query->bounds.items[0].values;
    if (transposed && rk_accumulator_epsilon(dtype, terms) < rk_dtype_epsilon(dtype))
        for (int64_t i = 0, count = rk_array_count(query->reference->items); i < count; i++)
            bounds[i] *= 1 + taps / 4;
}
