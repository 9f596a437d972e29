#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 1, 6), chosen = RK_SCALAR_SHAPE;
    rk_add_movable(draft, shape);
    int64_t extent = shape.dims[rk_draw_axis_attr(draft, shape.rank, 0)], room = 4 * extent;
    for (int64_t rank = extent && rk_one_in(draft, 2) ? rk_pick(draft, 0, 3) : 1; chosen.rank < rank;
         chosen.rank++) {
        chosen.dims[chosen.rank] = rk_pick_extent(draft, room);
        room /= chosen.dims[chosen.rank] ? chosen.dims[chosen.rank] : 1;
    }
    rk_add_indices(draft, chosen, extent);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (home->input_count != 2 || rk_relies_on_negative_indices(arena, home))
        return false;
    rk_append_int(arena, native, rk_case_int(home, "axis", 0));
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *indices = rk_case_input(home, 1);
    return indices && indices->shape.rank == 1 && rk_indexing_to_aten(arena, home, native);
}

const rk_operator rk_op_gather = {
    .name = "gather",
    .op = "onnx::Gather",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::GatherV2", .rewrite = to_tf},
            {.op = "aten::index_select", .rewrite = to_aten},
            {0},
        },
};
