#include "harnesses/families/moments.h"

#include <math.h>

static rk_shape trailing(const rk_shape *shape, int axis) {
    rk_shape rest = {.rank = shape->rank - axis};
    memcpy(rest.dims, shape->dims + axis, (size_t)rest.rank * sizeof *rest.dims);
    return rest;
}

static void generate(rk_draft *draft) {
    const rk_array *x = rk_add_lanes(draft, RK_FLOATS, 1, 17);
    rk_shape lane = trailing(&x->shape, rk_draw_axis_attr(draft, x->shape.rank, -1));
    for (int count = rk_one_in(draft, 3) ? 1 : 2; count > 0; count--)
        rk_add_array(draft, x->dtype, rk_one_in(draft, 6) ? rk_pick_broadcast(draft, &x->shape) : lane);
    rk_maybe_set_epsilon(draft);
    if (rk_one_in(draft, 8))
        rk_case_set_int(draft->arena, draft->item, "stash_type",
                        rk_one_in(draft, 2) ? RK_BFLOAT16 : RK_FLOAT32);
    draft->item->outputs = (size_t)rk_pick(draft, 1, 3);
}

static void tolerance(rk_tolerance *query) {
    const rk_case *item = query->item;
    const rk_array *x = rk_case_input(item, 0), *bias = rk_case_input(item, 2);
    rk_dtype stash = rk_case_int(item, "stash_type", RK_FLOAT32) == RK_FLOAT32 ? RK_FLOAT32 : RK_BFLOAT16;
    int64_t count = rk_array_count(x),
            length = rk_shape_product(&x->shape, rk_axis_of(item, -1), x->shape.rank);
    for (size_t output = 1; count == 0 && output < query->bounds.count; output++)
        rk_tolerate_evenly(query, output, INFINITY);
    rk_array scales = rk_array_expanded(query->arena, rk_case_input(item, 1), x->shape);
    rk_array biases = bias ? rk_array_expanded(query->arena, bias, x->shape)
                           : rk_array_new(query->arena, x->dtype, x->shape);
    double *bounds = query->bounds.items[0].values;
    for (int64_t start = 0; start < count; start += length) {
        rk_moments moments = rk_measure_moments(x, start, 1, length, 0, stash);
        rk_add_epsilon(&moments, item, stash);
        for (int64_t i = start; i < start + length; i++)
            bounds[i] = rk_normalized_error(&moments, rk_array_real(x, i), rk_array_real(&scales, i),
                                            rk_array_real(&biases, i), x->dtype);
        /* The statistics may pass through X's dtype. */
        const double errors[] = {moments.mean_error + rk_sum_error(x->dtype, fabs(moments.mean), 1, 0),
                                 moments.inverse * moments.inverse_drift +
                                     rk_sum_error(x->dtype, moments.inverse, 1, 0)};
        for (size_t i = 0; i < 2 && i + 1 < query->bounds.count; i++)
            rk_array_set(&query->bounds.items[i + 1], start / length, (rk_scalar){.real = errors[i]});
    }
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *x = rk_case_input(home, 0), *scale = rk_case_input(home, 1);
    int64_t axis = rk_case_int(home, "axis", -1);
    if (!x || !scale || axis < -x->shape.rank || axis >= x->shape.rank)
        return false;
    rk_shape lane = trailing(&x->shape, rk_axis_of(home, -1));
    if (home->input_count == 2)
        rk_case_add_input(arena, native, NULL);
    native->outputs = 0;
    rk_case_set_ints(arena, native, "normalized_shape", lane.dims, (size_t)lane.rank);
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    return rk_shape_equal(&scale->shape, &lane);
}

/* aten::native_layer_norm's statistics follow the input's dtype. */
static void match_statistics(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    if (rk_case_input(home, 0)->dtype != RK_FLOAT32 || rk_case_attr(home, "stash_type"))
        rk_arrange_first_only(arena, home, outputs, bounds);
}

const rk_operator rk_op_layer_norm = {
    .name = "layer_norm",
    .op = "onnx::LayerNormalization",
    .opsets = {17},
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::native_layer_norm", .rewrite = to_aten, .arrange = match_statistics},
            {0},
        },
};
