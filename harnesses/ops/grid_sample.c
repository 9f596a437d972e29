#include "kernels/networks/grid_sample.h"
#include "harnesses/families/layers.h"

#include <float.h>

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 22);
    int spatial = rk_one_in(draft, 4) ? (int)rk_pick(draft, 1, 3) : 2;
    rk_shape image = {.rank = spatial + 2}, grid = image;
    image.dims[0] = grid.dims[0] = rk_pick_extent(draft, 2);
    image.dims[1] = rk_pick_extent(draft, 3);
    for (int axis = 0; axis < spatial; axis++) {
        image.dims[axis + 2] = rk_pick_size(draft, spatial == 3 ? 4 : 9);
        grid.dims[axis + 1] = rk_pick_extent(draft, axis == spatial - 1 ? 17 : 3);
    }
    grid.dims[spatial + 1] = spatial;
    rk_add_array(draft, dtype, image);
    dtype = rk_one_in(draft, 32) ? RK_FLOAT32 : dtype;
    /* Eighths fall on the pixels' centres and edges. */
    if (rk_one_in(draft, 3))
        rk_add_multiples(draft, dtype, grid, -20, 20, 0.125);
    else
        rk_add_modest(draft, dtype, grid);
    if (!rk_one_in(draft, 5))
        rk_case_set_string(draft->arena, draft->item, "mode", rk_pick_word(draft, "linear nearest cubic"));
    if (!rk_one_in(draft, 5))
        rk_case_set_string(draft->arena, draft->item, "padding_mode",
                           rk_pick_word(draft, "zeros border reflection"));
    rk_maybe_set_flag(draft, "align_corners");
}

static bool read_sampling(rk_arena *arena, const rk_case *item, rk_sampling *sampling) {
    rk_call call = rk_call_of_case(arena, item);
    return rk_sampling_read(&call, sampling) == RK_OK;
}

/* How far, in pixels, a library's place on one axis may be off, where that can matter. Infinity where it may
 * change the result by a step, or the spec leaves the result open. */
static double place_error(const rk_sampling *sampling, double coordinate, int64_t extent, double epsilon) {
    double place = rk_sampling_place(sampling, coordinate, extent), last = (double)(extent - 1);
    double error = 4 * epsilon * (fabs(coordinate) + 1) * (double)extent,
           outside = fmax(-place, place - last);
    if (!(fabs(place) < 0x1p30))
        return INFINITY;
    if (sampling->padding != RK_OUTSIDE_REFLECTION && outside > 2 + error)
        return 0;
    /* Either the place or each of the four pixels around it may be moved to the border. */
    if (sampling->mode == RK_SAMPLE_CUBIC && sampling->padding == RK_OUTSIDE_BORDER &&
        fabs(coordinate) > 1 - error && outside < 1 + error)
        return INFINITY;
    if (sampling->mode != RK_SAMPLE_NEAREST)
        return error;
    /* A tie goes to the even pixel, but the spec does not say whether that is before or after a reflection.
     */
    bool exact = epsilon <= FLT_EPSILON && extent < 1 << 10 && fabs(coordinate) < 8 &&
                 256 * coordinate == trunc(256 * coordinate);
    if (exact && (outside < 0 || sampling->padding != RK_OUTSIDE_REFLECTION))
        return 0;
    return floor(place - error + 0.5) == floor(place + error + 0.5) ? 0 : INFINITY;
}

static void tolerance(rk_tolerance *query) {
    const rk_array *x = rk_case_input(query->item, 0), *grid = rk_case_input(query->item, 1);
    int64_t count = rk_array_count(query->bounds.items);
    rk_sampling sampling;
    if (count == 0 || !read_sampling(query->arena, query->item, &sampling))
        return;
    int spatial = x->shape.rank - 2;
    int64_t channels = x->shape.dims[1], points = count / x->shape.dims[0] / channels;
    rk_precision precision = rk_limited_by(rk_limited_by((rk_precision){0}, x->dtype), grid->dtype);
    /* A cubic's weights add up to 1.375 in magnitude on each axis, and their polynomials cancel. */
    bool cubic = sampling.mode == RK_SAMPLE_CUBIC;
    double size =
        sampling.mode == RK_SAMPLE_NEAREST ? 0 : rk_largest_magnitude(x) * (cubic ? pow(1.375, spatial) : 1);
    double rounding = size < precision.huge / 16
                          ? (cubic ? 24 : 4) * spatial * (precision.epsilon * size + precision.tiny)
                          : INFINITY;
    rounding = sampling.mode == RK_SAMPLE_NEAREST ? 0 : rounding;
    double *bounds = query->bounds.items->values;
    for (int64_t i = 0; i < count; i++) {
        int64_t point = i / points / channels * points + i % points;
        double drift = 0;
        for (int axis = 0; axis < spatial; axis++) {
            double coordinate = rk_array_real(grid, point * spatial + axis);
            int64_t extent = x->shape.dims[spatial + 1 - axis];
            drift += (fabs(coordinate) + 1) * (double)extent < precision.huge / 4
                         ? place_error(&sampling, coordinate, extent, precision.epsilon)
                         : INFINITY;
        }
        bounds[i] = isinf(drift) || isinf(rounding) ? INFINITY : rounding + (cubic ? 3 : 2) * size * drift;
    }
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_sampling sampling;
    if (!read_sampling(arena, home, &sampling))
        return false;
    /* ATen numbers the modes in the spec's order. */
    rk_case_set_int(arena, native, "interpolation_mode", sampling.mode);
    rk_case_set_int(arena, native, "padding_mode", sampling.padding);
    rk_case_set_bool(arena, native, "align_corners", sampling.align_corners);
    return true;
}

static bool to_aten_by_rank(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *x = rk_case_input(home, 0);
    return x && x->shape.rank == rk_spatial_rank_of(native->op) + 2 && to_aten(arena, home, native);
}

const rk_operator rk_op_grid_sample = {
    .name = "grid_sample",
    .op = "onnx::GridSample",
    .opsets = {20, 22},
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::grid_sampler", .rewrite = to_aten},
            {.op = "aten::grid_sampler_2d", .rewrite = to_aten_by_rank},
            {.op = "aten::grid_sampler_3d", .rewrite = to_aten_by_rank},
            {.op = "aten::_grid_sampler_2d_cpu_fallback", .rewrite = to_aten_by_rank},
            {0},
        },
};
