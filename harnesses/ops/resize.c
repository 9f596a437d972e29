#include "harnesses/families/networks.h"
#include "kernels/networks/resampling.h"

#include <float.h>
#include <math.h>

static void maybe_set_word(rk_draft *draft, const char *name, const char *words) {
    if (!rk_one_in(draft, 5))
        rk_case_set_string(draft->arena, draft->item, name, rk_pick_word(draft, words));
}

static bool maps_by(const rk_case *item, const char *word) {
    return strcmp(rk_case_string(item, "coordinate_transformation_mode", ""), word) == 0;
}

static void draw_attrs(rk_draft *draft) {
    maybe_set_word(draft, "mode", RK_FILTER_WORDS " linear");
    maybe_set_word(draft, "nearest_mode", RK_ROUNDING_WORDS " floor");
    maybe_set_word(draft, "coordinate_transformation_mode", RK_MAPPING_WORDS " asymmetric");
    if (maps_by(draft->item, "half_pixel_symmetric"))
        draft->item->opset = 19;
    if (maps_by(draft->item, "tf_crop_and_resize"))
        rk_maybe_set_real(draft, "extrapolation_value");
    if (rk_one_in(draft, 4))
        rk_case_set_real(draft->arena, draft->item, "cubic_coeff_a", (double)rk_pick(draft, -4, -1) / 4);
    if (rk_one_in(draft, 2))
        rk_maybe_set_flag(draft, "exclude_outside");
    if (draft->item->opset >= 18 && strcmp(rk_case_string(draft->item, "mode", "nearest"), "nearest") != 0)
        rk_maybe_set_flag(draft, "antialias");
}

/* Libraries mostly resize the axes after the batch and the channels, or the last two. */
static int first_spatial(const rk_shape *shape) {
    return shape->rank > 2 ? 2 : 0;
}

static rk_ints draw_axes(rk_draft *draft, const rk_shape *shape) {
    bool listed = draft->item->opset >= 18 && rk_one_in(draft, 3);
    int first = listed ? first_spatial(shape) : 0;
    rk_ints axes = {.count = shape->rank - first};
    if (listed)
        rk_pick_order(draft, axes.items, axes.count);
    for (int i = 0; i < axes.count; i++)
        axes.items[i] = listed ? axes.items[i] + first - (rk_one_in(draft, 4) ? shape->rank : 0) : i;
    if (listed)
        rk_case_set_ints(draft->arena, draft->item, "axes", axes.items, (size_t)axes.count);
    return axes;
}

static void generate(rk_draft *draft) {
    static const double factors[] = {2, 0.5, 1, 1.5, 3, 0.75, 0.6, 1.7, 0.25, 2.5};
    rk_dtype dtype = rk_pick_dtype(draft, rk_one_in(draft, 3) ? RK_REALS : RK_FLOATS);
    rk_shape shape = {.rank = rk_one_in(draft, 3) ? (int)rk_pick(draft, 1, 5) : 4};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = rk_pick_extent(draft, axis < first_spatial(&shape) ? axis + 2
                                                 : shape.rank == 5            ? 3
                                                                              : 9);
    rk_add_array(draft, dtype, shape);
    draw_attrs(draft);
    rk_ints axes = draw_axes(draft, &shape), sizes = {0};
    rk_array roi = rk_array_new(draft->arena, rk_pick_dtype(draft, RK_FLOATS & ~RK_ONLY(RK_BFLOAT16)),
                                RK_SHAPE(2 * axes.count));
    rk_array scales = rk_array_new(draft->arena, RK_FLOAT32, RK_SHAPE(axes.count));
    for (int i = 0; i < axes.count; i++) {
        int64_t axis = (axes.items[i] + shape.rank) % shape.rank, extent = shape.dims[axis];
        bool changes = axis >= first_spatial(&shape) || rk_one_in(draft, 16);
        double scale = changes ? factors[rk_pick(draft, 0, RK_COUNT(factors) - 1)] : 1;
        rk_array_set(&scales, i,
                     (rk_scalar){.real = scale * (double)extent < 1 && !rk_one_in(draft, 8) ? 1 : scale});
        sizes.items[i] = changes && extent ? rk_pick(draft, 1, 2 * extent + 1) : extent;
        rk_array_set(&roi, i, (rk_scalar){.real = changes ? (double)rk_pick(draft, -1, 4) / 8 : 0});
        rk_array_set(&roi, axes.count + i,
                     (rk_scalar){.real = changes ? (double)rk_pick(draft, 3, 10) / 8 : 1});
    }
    rk_case_add_input(draft->arena, draft->item, maps_by(draft->item, "tf_crop_and_resize") ? &roi : NULL);
    bool by_scales = rk_one_in(draft, 2);
    rk_case_add_input(draft->arena, draft->item, by_scales ? &scales : NULL);
    if (!by_scales)
        rk_add_ints(draft, RK_INT64, RK_SHAPE(axes.count), sizes.items);
    if (!by_scales && rk_case_attr(draft->item, "axes"))
        maybe_set_word(draft, "keep_aspect_ratio_policy", "stretch not_larger not_smaller");
}

static bool plan_of(rk_arena *arena, const rk_case *item, rk_resampling *plan) {
    rk_call call = rk_call_of_case(arena, item);
    return rk_resampling_read(&call, plan) == RK_OK;
}

static const char *undefined_axis(const rk_resampling *plan, const rk_resampled_axis *axis) {
    double rounded = plan->by_scales ? axis->width : axis->width + 0.5;
    bool whole = axis->width == (double)axis->output;
    if (!whole &&
        (plan->by_scales ? floorf((float)rounded) != floor(rounded) : fabs(rounded - rint(rounded)) < 1e-4))
        return "the output's extent depends on the precision of the scale";
    if (!whole &&
        (axis->output == axis->input || plan->mapping == RK_MAP_CORNERS || plan->mapping == RK_MAP_CROP))
        return "the spec does not say whether the scale is the given one or that of the extents";
    if (plan->mapping == RK_MAP_CROP && (axis->start != 0 || axis->end != 1) &&
        (plan->by_scales || plan->antialias))
        return "the spec and its reference differ on whether a crop changes the scale";
    if (plan->mapping == RK_MAP_HALF_PIXEL_OR_0 && axis->changes && axis->output == 1 &&
        (plan->filter == RK_FILTER_CUBIC || plan->antialias || !whole))
        return "the spec and its reference differ on where a single output lies";
    return NULL;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    RK_SCOPED_ARENA(arena);
    rk_resampling plan;
    plan_of(&arena, item, &plan);
    for (int axis = 0; axis < plan.shape.rank; axis++)
        if (undefined_axis(&plan, &plan.axes[axis]))
            return undefined_axis(&plan, &plan.axes[axis]);
    bool real = rk_dtype_in(reference->items[0].dtype, RK_FLOATS);
    if (!real && (plan.filter != RK_FILTER_NEAREST || (plan.extrapolation != 0 && plan.extrapolation != 1)))
        return "the spec does not say how integers round";
    if (plan.filter == RK_FILTER_CUBIC && !(plan.cubic_a >= -1 && plan.cubic_a <= 0))
        return "the cubic's weights may cancel";
    return plan.filter == RK_FILTER_NEAREST ? NULL : rk_undefined_unless_finite(item, reference);
}

/* Libraries compute coordinates in float32. */
static double coordinate_error(const rk_resampled_axis *axis) {
    return 8 * FLT_EPSILON * ((double)axis->input + 1) * fmax(fabs(axis->start) + fabs(axis->end), 1);
}

/* Whether the error in a coordinate can change the result by a step. */
static bool is_on_edge(const rk_resampling *plan, int axis, int64_t index) {
    const rk_resampled_axis *own = &plan->axes[axis];
    int exponent;
    bool exact =
        plan->mapping <= RK_MAP_ASYMMETRIC && frexp(own->scale, &exponent) == 0.5 && own->input < 1 << 16;
    double source = rk_resampling_source(plan, axis, index), error = exact ? 0 : coordinate_error(own);
    bool misses = rk_resampling_misses(plan, axis, source);
    if (rk_resampling_misses(plan, axis, source - error) != misses ||
        rk_resampling_misses(plan, axis, source + error) != misses || !(error < 0.25))
        return true;
    /* Where the samples inside have little or no weight, excluding the others leaves the result open. */
    double margin = plan->filter == RK_FILTER_NEAREST ? 0 : 0.5;
    if (plan->exclude_outside && !misses && (source < -margin || source > (double)own->input - 1 + margin))
        return true;
    return plan->filter == RK_FILTER_NEAREST && !misses &&
           rk_resampling_nearest(plan, axis, source - error) !=
               rk_resampling_nearest(plan, axis, source + error);
}

/* Whether the coordinate is exactly halfway between two samples, and the mode says which of them to take. */
static bool is_named_tie(const rk_resampling *plan, int axis, int64_t index) {
    const rk_resampled_axis *own = &plan->axes[axis];
    double source = rk_resampling_source(plan, axis, index);
    return plan->filter == RK_FILTER_NEAREST && plan->rounding <= RK_ROUND_HALF_UP &&
           plan->mapping <= RK_MAP_CORNERS && own->width == (double)own->output && own->input < 1 << 16 &&
           own->output < 1 << 16 && source - floor(source) == 0.5;
}

static void leave_out_edges(const rk_resampling *plan, bool but_named_ties, double *bounds) {
    RK_WALK (walk, &plan->shape, NULL)
        for (int axis = 0; axis < plan->shape.rank; axis++)
            if (plan->axes[axis].changes && is_on_edge(plan, axis, walk.index[axis]) &&
                !(but_named_ties && is_named_tie(plan, axis, walk.index[axis])))
                bounds[walk.position] = INFINITY;
}

static double interpolation_error(const rk_resampling *plan, const rk_array *x) {
    double size = rk_largest_magnitude(x), drift = 0;
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        if (!plan->axes[axis].changes)
            continue;
        size *= plan->filter == RK_FILTER_CUBIC ? 2 : 1;
        drift += 4 * coordinate_error(&plan->axes[axis]) + 4 * rk_dtype_epsilon(x->dtype);
    }
    return rk_sum_error(x->dtype, 2 * size, 1, drift);
}

static void tolerance(rk_tolerance *query) {
    rk_resampling plan;
    plan_of(query->arena, query->item, &plan);
    if (plan.filter != RK_FILTER_NEAREST)
        rk_tolerate_evenly(query, 0, interpolation_error(&plan, rk_case_input(query->item, 0)));
    leave_out_edges(&plan, true, query->bounds.items[0].values);
}

/* Whether the case resizes just `spatial` axes after the batch and the channels, to whole extents, with the
 * plain form of `filter`. Leaves `native` with the image alone. */
static bool is_image_resize(rk_arena *arena, const rk_case *home, rk_case *native, int spatial, int filter,
                            rk_resampling *plan) {
    if (!plan_of(arena, home, plan) || plan->shape.rank != spatial + 2 || plan->axes[0].changes ||
        plan->axes[1].changes)
        return false;
    for (int axis = 2; axis < plan->shape.rank; axis++)
        if (plan->axes[axis].width != (double)plan->axes[axis].output || plan->axes[axis].output > INT32_MAX)
            return false;
    native->input_count = 1;
    return plan->filter == filter && !plan->antialias &&
           (filter != RK_FILTER_CUBIC || (plan->cubic_a == -0.75 && !plan->exclude_outside));
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    bool nearest = strstr(native->op, "Nearest");
    rk_resampling plan;
    if (!is_image_resize(arena, home, native, 2, nearest ? RK_FILTER_NEAREST : RK_FILTER_LINEAR, &plan))
        return false;
    rk_array *image = rk_case_input(native, 0),
             size = rk_array_of_ints(arena, RK_INT32, RK_SHAPE(2), plan.shape.dims + 2);
    *image = rk_channels_last(arena, image);
    rk_case_add_input(arena, native, &size);
    rk_case_set_bool(arena, native, "align_corners", plan.mapping == RK_MAP_CORNERS);
    rk_case_set_bool(arena, native, "half_pixel_centers", plan.mapping == RK_MAP_HALF_PIXEL);
    bool asymmetric = plan.mapping == RK_MAP_ASYMMETRIC;
    return (asymmetric || plan.mapping == RK_MAP_CORNERS || plan.mapping == RK_MAP_HALF_PIXEL) &&
           (nearest ? plan.rounding == (asymmetric ? RK_ROUND_DOWN : RK_ROUND_HALF_UP)
                    : image->dtype == RK_FLOAT32);
}

/* The documents of tf::ResizeNearestNeighbor do not say which way a tie goes. */
static void arrange_tf_nearest(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    rk_resampling plan;
    if (bounds && plan_of(arena, home, &plan))
        leave_out_edges(&plan, false, outputs->items[0].values);
    rk_arrange_channels_last(arena, home, outputs, bounds);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    int filter = strstr(native->op, "nearest")  ? RK_FILTER_NEAREST
                 : strstr(native->op, "linear") ? RK_FILTER_LINEAR
                                                : RK_FILTER_CUBIC;
    int spatial = rk_spatial_rank_of(native->op);
    rk_resampling plan;
    if (!is_image_resize(arena, home, native, spatial, filter, &plan))
        return false;
    rk_case_set_ints(arena, native, "output_size", plan.shape.dims + 2, (size_t)spatial);
    if (filter == RK_FILTER_NEAREST)
        return plan.mapping == RK_MAP_ASYMMETRIC && plan.rounding == RK_ROUND_DOWN;
    rk_case_set_bool(arena, native, "align_corners", plan.mapping == RK_MAP_CORNERS);
    return plan.mapping == RK_MAP_CORNERS || plan.mapping == RK_MAP_HALF_PIXEL;
}

const rk_operator rk_op_resize = {
    .name = "resize",
    .op = "onnx::Resize",
    .opsets = {13, 18, 19},
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::ResizeNearestNeighbor", .rewrite = to_tf, .arrange = arrange_tf_nearest},
            {.op = "tf::ResizeBilinear", .rewrite = to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::upsample_nearest1d", .rewrite = to_aten},
            {.op = "aten::upsample_nearest2d", .rewrite = to_aten},
            {.op = "aten::upsample_nearest3d", .rewrite = to_aten},
            {.op = "aten::upsample_linear1d", .rewrite = to_aten},
            {.op = "aten::upsample_bilinear2d", .rewrite = to_aten},
            {.op = "aten::upsample_trilinear3d", .rewrite = to_aten},
            {.op = "aten::upsample_bicubic2d", .rewrite = to_aten},
            {0},
        },
};
