#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_dtype dtype = rk_add_movable(draft, shape);
    int axis = rk_draw_axis_attr(draft, shape.rank, INT64_MAX);
    int64_t most = 2 * shape.dims[axis] + 1;
    for (int64_t more = rk_one_in(draft, 3) ? rk_pick(draft, 0, 5) : 1; more > 0; more--) {
        shape.dims[axis] = rk_pick_extent(draft, most);
        rk_add_array(draft, dtype, shape);
    }
}

static bool make_list(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array *arrays = RK_NEW(arena, rk_array, home->input_count);
    for (size_t i = 0; i < home->input_count; i++) {
        if (!rk_case_input(home, i))
            return false;
        arrays[i] = *rk_case_input(home, i);
    }
    rk_keep_inputs(native, 0);
    rk_case_add_list(arena, native, arrays, home->input_count);
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (home->input_count == RK_MAX_INPUTS || !make_list(arena, home, native))
        return false;
    rk_append_int(arena, native, rk_case_int(home, "axis", 0));
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", 0));
    return make_list(arena, home, native);
}

const rk_operator rk_op_concat = {
    .name = "concat",
    .op = "onnx::Concat",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::ConcatV2", .rewrite = to_tf},
            {.op = "aten::cat", .rewrite = to_aten},
            {0},
        },
};
