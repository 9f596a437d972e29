#include "kernels/networks/resampling.h"

#include <math.h>

enum { STRETCH, NOT_LARGER, NOT_SMALLER };

/* Coordinates are doubles, which must tell neighbours apart. */
static const double longest_axis = 0x1p48;

static rk_status read_attrs(rk_call *call, rk_resampling *plan) {
    *plan = (rk_resampling){.shape = call->inputs[0].shape, .cubic_a = -0.75};
    RK_TRY(rk_attr_word(call, "mode", RK_FILTER_WORDS, &plan->filter));
    RK_TRY(rk_attr_word(call, "nearest_mode", RK_ROUNDING_WORDS, &plan->rounding));
    RK_TRY(rk_attr_word(call, "coordinate_transformation_mode", RK_MAPPING_WORDS, &plan->mapping));
    RK_TRY(rk_attr_flag(call, "antialias", &plan->antialias));
    RK_TRY(rk_attr_flag(call, "exclude_outside", &plan->exclude_outside));
    RK_TRY(rk_attr_real(call, "cubic_coeff_a", &plan->cubic_a));
    return rk_attr_real(call, "extrapolation_value", &plan->extrapolation);
}

static rk_status read_axes(rk_call *call, int rank, rk_ints *axes) {
    axes->count = rank;
    for (int axis = 0; axis < rank; axis++)
        axes->items[axis] = axis;
    RK_TRY(rk_attr_ints(call, "axes", axes));
    bool seen[RK_MAX_RANK] = {false};
    for (int i = 0; i < axes->count; i++) {
        int axis;
        RK_TRY(rk_resolve_axis(call, axes->items[i], rank, &axis));
        RK_REQUIRE(call, !seen[axis], "axes has %d twice", axis);
        seen[axis] = true;
        axes->items[i] = axis;
    }
    return RK_OK;
}

/* An empty tensor stands for an omitted one. */
static const rk_tensor *given_input(const rk_call *call, size_t index) {
    const rk_tensor *input = rk_input_at(call, index);
    return input && rk_shape_count(&input->shape) ? input : NULL;
}

static rk_status read_region(rk_call *call, const rk_ints *axes, rk_resampling *plan) {
    const rk_tensor *roi = given_input(call, 1);
    RK_TRY(rk_expect_dtype(call, roi, "roi", RK_FLOATS & ~RK_ONLY(RK_BFLOAT16)));
    if (plan->mapping != RK_MAP_CROP)
        return RK_OK;
    RK_REQUIRE(call, roi, "tf_crop_and_resize needs roi");
    RK_TRY(rk_expect_shape(call, roi, "roi", RK_SHAPE(2 * axes->count)));
    for (int i = 0; i < axes->count; i++) {
        plan->axes[axes->items[i]].start = rk_get_real(roi, i * roi->strides[0]);
        plan->axes[axes->items[i]].end = rk_get_real(roi, (axes->count + i) * roi->strides[0]);
    }
    return RK_OK;
}

/* `rounding` is added to the width before it is truncated. */
static rk_status apply_scale(rk_call *call, rk_resampled_axis *axis, double scale, double rounding) {
    axis->scale = scale;
    axis->width = scale * (double)axis->input;
    if (!(axis->width < longest_axis))
        return RK_FAIL(&call->message, RK_OVER_BUDGET, "an output extent of %g is too large", axis->width);
    axis->output = (int64_t)(axis->width + rounding);
    return RK_OK;
}

static rk_status read_scales(rk_call *call, const rk_tensor *scales, const rk_ints *axes,
                             rk_resampling *plan) {
    RK_TRY(rk_expect_dtype(call, scales, "scales", RK_ONLY(RK_FLOAT32)));
    RK_TRY(rk_expect_shape(call, scales, "scales", RK_SHAPE(axes->count)));
    for (int i = 0; i < axes->count; i++) {
        double scale = rk_get_real(scales, i * scales->strides[0]);
        RK_REQUIRE(call, scale > 0 && isfinite(scale), "scales has %g; each must be positive and finite",
                   scale);
        RK_TRY(apply_scale(call, &plan->axes[axes->items[i]], scale, 0));
    }
    return RK_OK;
}

static rk_status read_sizes(rk_call *call, int policy, const rk_ints *axes, rk_resampling *plan) {
    rk_ints sizes = {0};
    RK_TRY(rk_read_ints(call, given_input(call, 3), "sizes", RK_ONLY(RK_INT64), &sizes));
    RK_REQUIRE(call, sizes.count == axes->count, "sizes has %d items; it must have %d", sizes.count,
               axes->count);
    double common = policy == NOT_LARGER ? INFINITY : 0;
    for (int i = 0; i < axes->count; i++) {
        rk_resampled_axis *axis = &plan->axes[axes->items[i]];
        axis->output = sizes.items[i];
        RK_REQUIRE(call, axis->output == 0 || (axis->output > 0 && axis->input > 0),
                   "an extent of %" PRId64 " cannot be resized to %" PRId64, axis->input, axis->output);
        axis->width = (double)axis->output;
        axis->scale = axis->input ? axis->width / (double)axis->input : 1;
        common = policy == NOT_LARGER ? fmin(common, axis->scale) : fmax(common, axis->scale);
    }
    for (int i = 0; policy != STRETCH && i < axes->count; i++)
        RK_TRY(apply_scale(call, &plan->axes[axes->items[i]], common, 0.5));
    return RK_OK;
}

rk_status rk_resampling_read(rk_call *call, rk_resampling *plan) {
    RK_TRY(rk_expect(call, 1, 4,
                     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
                     "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"));
    RK_TRY(rk_expect_dtype(call, &call->inputs[0], "X", RK_REALS));
    RK_TRY(read_attrs(call, plan));
    int policy = STRETCH;
    RK_TRY(rk_attr_word(call, "keep_aspect_ratio_policy", "stretch not_larger not_smaller", &policy));
    for (int i = 0; i < plan->shape.rank; i++) {
        int64_t extent = plan->shape.dims[i];
        if ((double)extent >= longest_axis)
            return RK_FAIL(&call->message, RK_UNSUPPORTED, "X's extent of %" PRId64 " is too large", extent);
        plan->axes[i] = (rk_resampled_axis){
            .input = extent, .output = extent, .scale = 1, .width = (double)extent, .end = 1};
    }
    rk_ints axes = {0};
    RK_TRY(read_axes(call, plan->shape.rank, &axes));
    RK_TRY(read_region(call, &axes, plan));
    const rk_tensor *scales = given_input(call, 2);
    plan->by_scales = scales != NULL;
    RK_REQUIRE(call, plan->by_scales != (given_input(call, 3) != NULL),
               "exactly one of scales and sizes is required");
    RK_TRY(scales ? read_scales(call, scales, &axes, plan) : read_sizes(call, policy, &axes, plan));
    for (int i = 0; i < plan->shape.rank; i++) {
        rk_resampled_axis *axis = &plan->axes[i];
        axis->changes = axis->scale != 1 || axis->start != 0 || axis->end != 1;
        plan->shape.dims[i] = axis->output;
    }
    return RK_OK;
}

/* The scale between two extents is seldom exact, and dividing by it would move a coordinate off a tie. */
static double unscaled(const rk_resampling *plan, const rk_resampled_axis *axis, double place) {
    bool by_extents = !plan->by_scales && axis->width == (double)axis->output;
    return by_extents ? place * (double)axis->input / axis->width : place / axis->scale;
}

double rk_resampling_source(const rk_resampling *plan, int axis, int64_t index) {
    const rk_resampled_axis *own = &plan->axes[axis];
    double place = (double)index, last = (double)own->input - 1,
           centred = unscaled(plan, own, place + 0.5) - 0.5;
    bool several = own->output > 1;
    switch (plan->mapping) {
    case RK_MAP_HALF_PIXEL_OR_0:
        return several ? centred : 0;
    case RK_MAP_ASYMMETRIC:
        return unscaled(plan, own, place);
    case RK_MAP_CORNERS:
        return several ? place * last / (own->width - 1) : 0;
    case RK_MAP_SYMMETRIC:
        return (double)own->input / 2 * (1 - (double)own->output / own->width) + centred;
    case RK_MAP_CROP:
        return several ? place * (own->end - own->start) * last / (own->width - 1) + own->start * last
                       : (own->start + own->end) * last / 2;
    default:
        return centred;
    }
}

bool rk_resampling_misses(const rk_resampling *plan, int axis, double source) {
    return plan->mapping == RK_MAP_CROP && !(source >= 0 && source <= (double)plan->axes[axis].input - 1);
}

int64_t rk_resampling_nearest(const rk_resampling *plan, int axis, double source) {
    const double rounded[] = {[RK_ROUND_HALF_DOWN] = ceil(source - 0.5),
                              [RK_ROUND_HALF_UP] = floor(source + 0.5),
                              [RK_ROUND_DOWN] = floor(source),
                              [RK_ROUND_UP] = ceil(source)};
    return (int64_t)fmin(fmax(rounded[plan->rounding], 0), (double)plan->axes[axis].input - 1);
}
