#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    rk_add_movable(draft, shape);
    int64_t repeats[RK_MAX_RANK], room = rk_shape_count(&shape) > 260 ? 3 : 18;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        repeats[axis] = rk_one_in(draft, 3) ? 1 : rk_pick_extent(draft, room);
        room /= repeats[axis] ? repeats[axis] : 1;
    }
    rk_add_ints(draft, RK_INT64, RK_SHAPE(shape.rank), repeats);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints repeats;
    return rk_input_ints(home, 1, &repeats) && rk_pass_ints_as_attr(arena, native, "repeats", &repeats);
}

const rk_operator rk_op_tile = {
    .name = "tile",
    .op = "onnx::Tile",
    .opsets = {7, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Tile"},
            {.op = "aten::repeat", .rewrite = to_aten},
            {0},
        },
};
