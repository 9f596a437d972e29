#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_add_movable(draft, shape);
    int batch = 0;
    if (rk_one_in(draft, 2)) {
        batch = (int)rk_pick(draft, 0, shape.rank - 1);
        rk_need_opset(draft, 12);
        rk_case_set_int(draft->arena, draft->item, "batch_dims", batch);
    }
    rk_add_index_tuples(draft, &shape, batch, false);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)native;
    return rk_case_int(home, "batch_dims", 0) == 0 && !rk_relies_on_negative_indices(arena, home);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    return rk_case_int(home, "batch_dims", 0) == 0 && rk_split_index_tuples(arena, native);
}

const rk_operator rk_op_gather_nd = {
    .name = "gather_nd",
    .op = "onnx::GatherND",
    .opsets = {11, 12, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::GatherNd", .rewrite = to_tf},
            {.op = "aten::index.Tensor", .rewrite = to_aten},
            {0},
        },
};
