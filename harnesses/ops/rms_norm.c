#include "harnesses/families/moments.h"

static rk_shape lane_of(const rk_shape *shape, int axis) {
    rk_shape lane = {.rank = shape->rank - axis};
    memcpy(lane.dims, shape->dims + axis, (size_t)lane.rank * sizeof *lane.dims);
    return lane;
}

static void generate(rk_draft *draft) {
    const rk_array *x = rk_add_lanes(draft, RK_FLOATS, 1, 23);
    rk_shape lane = lane_of(&x->shape, rk_draw_axis_attr(draft, x->shape.rank, -1));
    rk_dtype dtype = rk_one_in(draft, 16) ? rk_pick_dtype(draft, RK_FLOATS) : x->dtype;
    rk_add_array(draft, dtype, rk_one_in(draft, 6) ? rk_pick_broadcast(draft, &x->shape) : lane);
    rk_maybe_set_epsilon(draft);
    if (rk_one_in(draft, 8))
        rk_case_set_int(draft->arena, draft->item, "stash_type", rk_pick_dtype(draft, RK_FLOATS));
}

/* The mean square is a variance about 0. */
static rk_moments measure(const rk_case *item, int64_t start, int64_t length) {
    const rk_array *x = rk_case_input(item, 0);
    rk_dtype stash = rk_stash_of(item);
    rk_moments moments = rk_measure_moments(x, start, 1, length, 0, stash);
    moments.variance += moments.mean * moments.mean;
    if (isfinite(moments.variance_error))
        moments.variance_error =
            rk_sum_error(stash, moments.variance, (double)length, rk_dtype_epsilon(stash));
    moments.mean = 0;
    moments.mean_error = rk_dtype_tiny(stash);
    rk_add_epsilon(&moments, item, stash);
    return moments;
}

static void tolerance(rk_tolerance *query) {
    const rk_array *x = rk_case_input(query->item, 0);
    rk_array scales = rk_array_expanded(query->arena, rk_case_input(query->item, 1), x->shape);
    int64_t length = rk_shape_product(&x->shape, rk_axis_of(query->item, -1), x->shape.rank);
    double *bounds = query->bounds.items[0].values;
    for (int64_t start = 0, count = rk_array_count(x); start < count; start += length) {
        rk_moments moments = measure(query->item, start, length);
        for (int64_t i = start; i < start + length; i++) {
            double value = rk_array_real(x, i), scale = rk_array_real(&scales, i);
            bounds[i] = fmax(rk_normalized_error(&moments, value, scale, 0, x->dtype),
                             rk_normalized_error(&moments, value, scale, 0, scales.dtype));
        }
    }
}

/* The other libraries take one scale for each element of a lane, in the dtype of X. */
static bool has_plain_scale(const rk_case *home) {
    const rk_array *x = rk_case_input(home, 0), *scale = rk_case_input(home, 1);
    int64_t axis = rk_case_int(home, "axis", -1);
    if (!x || !scale || axis < -x->shape.rank || axis >= x->shape.rank)
        return false;
    rk_shape lane = lane_of(&x->shape, rk_axis_of(home, -1));
    return scale->dtype == x->dtype && rk_shape_equal(&scale->shape, &lane);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!has_plain_scale(home))
        return false;
    const rk_shape *lane = &rk_case_input(home, 1)->shape;
    rk_case_set_ints(arena, native, "normalized_shape", lane->dims, (size_t)lane->rank);
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    return true;
}

static bool to_simplified(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "axis", rk_case_int(home, "axis", -1));
    rk_case_set_real(arena, native, "epsilon", rk_epsilon_of(home));
    native->outputs = 1;
    return has_plain_scale(home);
}

const rk_operator rk_op_rms_norm = {
    .name = "rms_norm",
    .op = "onnx::RMSNormalization",
    .opsets = {23},
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "onnx::SimplifiedLayerNormalization", .opset = 17, .rewrite = to_simplified},
            {.op = "aten::rms_norm", .rewrite = to_aten},
            {.op = "aten::_fused_rms_norm", .rewrite = to_aten},
            {0},
        },
};
