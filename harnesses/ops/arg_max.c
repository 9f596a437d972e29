#include "harnesses/families/reductions.h"

static void generate(rk_draft *draft) {
    rk_array *data = rk_add_lanes(draft, RK_NUMBERS, 1, 13);
    rk_shape shape = data->shape;
    int axis = rk_draw_axis_attr(draft, shape.rank, 0);
    if (shape.dims[axis] == 0) {
        shape.dims[axis] = 1;
        *data = rk_array_new(draft->arena, data->dtype, shape);
    }
    rk_maybe_set_flag(draft, "keepdims");
    rk_maybe_set_flag(draft, "select_last_index");
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_append_int(arena, native, rk_case_int(home, "axis", 0));
    return home->input_count == 1;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", 0));
    rk_case_set_bool(arena, native, "keepdim", rk_case_int(home, "keepdims", 1));
    return home->input_count == 1;
}

/* Only ONNX lets the caller choose among equal elements. */
static void skip_ties(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    if (bounds)
        rk_skip_ties(arena, rk_case_input(home, 0), rk_axis_of(home, 0), 1, true, outputs->items);
}

static void drop_axis(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    skip_ties(arena, home, outputs, bounds);
    rk_lanes lanes = {.across = rk_case_input(home, 0)->shape};
    outputs->items[0].shape = rk_lanes_result_shape(&lanes, 1U << rk_axis_of(home, 0), false);
}

const rk_operator rk_op_arg_max = {
    .name = "arg_max",
    .op = "onnx::ArgMax",
    .opsets = {12, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_if_nan,
    .translations =
        (const rk_translation[]){
            {.op = "tf::ArgMax", .rewrite = to_tf, .arrange = drop_axis},
            {.op = "aten::argmax", .rewrite = to_aten, .arrange = skip_ties},
            {0},
        },
};
