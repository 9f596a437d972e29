#include "harnesses/families/windows.h"

#include <math.h>

static void generate(rk_draft *draft) {
    rk_generate_pool(draft, RK_FLOATS, draft->item->opset >= 19);
    rk_maybe_set_flag(draft, "count_include_pad");
}

/* A window is short, so it may be summed in the dtype itself. */
static void tolerance(rk_tolerance *query) {
    rk_window window;
    rk_window_of(query->arena, query->item, &window);
    rk_dtype dtype = query->reference->items[0].dtype;
    const double *sizes = rk_run_mapped(query, query->item->op, rk_finite_magnitude);
    double *bounds = query->bounds.items[0].values, taps = (double)rk_shape_count(&window.kernel);
    for (int64_t i = 0, count = rk_array_count(query->reference->items); i < count; i++)
        bounds[i] =
            rk_sum_error(dtype, sizes ? sizes[i] * taps : INFINITY, taps, rk_dtype_epsilon(dtype)) / taps;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!rk_pool_to_tf(arena, home, native))
        return false;
    const char *padding = rk_case_string(native, "padding", "");
    return strcmp(padding, "VALID") == 0 ||
           (strcmp(padding, "SAME") == 0 && !rk_case_int(home, "count_include_pad", 0));
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_bool(arena, native, "count_include_pad", rk_case_int(home, "count_include_pad", 0));
    return rk_pool_to_aten(arena, home, native, false);
}

const rk_operator rk_op_average_pool = {
    .name = "average_pool",
    .op = "onnx::AveragePool",
    .opsets = {11, 19, 22},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_pool,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::AvgPool", .rewrite = to_tf, .arrange = rk_arrange_channels_last},
            {.op = "tf::AvgPool3D", .rewrite = to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::avg_pool1d", .rewrite = to_aten},
            {.op = "aten::avg_pool2d", .rewrite = to_aten},
            {.op = "aten::avg_pool3d", .rewrite = to_aten},
            {0},
        },
};
