#include "harnesses/families/windows.h"

#include <math.h>

static void generate(rk_draft *draft) {
    rk_generate_pool(draft, RK_FLOATS | RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8), true);
    if (rk_one_in(draft, 3)) {
        draft->item->outputs = 2;
        rk_maybe_set_flag(draft, "storage_order");
    }
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    const char *reason = rk_undefined_if_nan(item, reference);
    return reason ? reason : rk_undefined_pool(item, reference);
}

static int64_t plane_size(const rk_array *array) {
    return rk_shape_product(&array->shape, 2, array->shape.rank);
}

/* The spec does not choose among equal elements, so an index counts only if its value is alone in its plane.
 */
static void tolerance(rk_tolerance *query) {
    enum { MOST_SEARCHED = 1024 };
    if (query->reference->count < 2)
        return;
    const rk_array *x = rk_case_input(query->item, 0), *best = query->reference->items;
    double *bounds = query->bounds.items[1].values;
    int64_t inputs = plane_size(x), outputs = plane_size(best);
    for (int64_t i = 0, count = rk_array_count(best); i < count; i++) {
        int equal = 0;
        double value = rk_array_real(best, i);
        for (int64_t k = 0; inputs <= MOST_SEARCHED && k < inputs && equal < 2; k++)
            equal += rk_array_real(x, i / outputs * inputs + k) == value;
        bounds[i] = equal == 1 ? 0 : INFINITY;
    }
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    bool indexed = home->outputs == 2;
    return indexed == (strstr(native->op, "with_indices") != NULL) &&
           !(indexed && rk_case_int(home, "storage_order", 0)) && rk_pool_to_aten(arena, home, native, true);
}

static void index_within_planes(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    int64_t plane = plane_size(rk_case_input(home, 0));
    rk_array *indices = &outputs->items[1];
    if (bounds || plane <= 0)
        return;
    *indices = rk_array_unshared(arena, indices);
    for (int64_t i = 0, count = rk_array_count(indices); i < count; i++)
        rk_array_set(indices, i, (rk_scalar){.sint = rk_array_int(indices, i) % plane});
}

const rk_operator rk_op_max_pool = {
    .name = "max_pool",
    .op = "onnx::MaxPool",
    .opsets = {12, 22},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::MaxPool", .rewrite = rk_pool_to_tf, .arrange = rk_arrange_channels_last},
            {.op = "tf::MaxPool3D", .rewrite = rk_pool_to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::max_pool1d", .rewrite = to_aten},
            {.op = "aten::max_pool2d", .rewrite = to_aten},
            {.op = "aten::max_pool3d", .rewrite = to_aten},
            {.op = "aten::max_pool1d_with_indices", .rewrite = to_aten, .arrange = index_within_planes},
            {.op = "aten::max_pool2d_with_indices", .rewrite = to_aten, .arrange = index_within_planes},
            {.op = "aten::max_pool3d_with_indices", .rewrite = to_aten, .arrange = index_within_planes},
            {0},
        },
};
