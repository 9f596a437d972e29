#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    rk_draw_element_indexing(draft, false);
}

/* Along the last axis, with the others whole, it is a gather whose every other axis is a batch. */
static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *data = rk_case_input(home, 0), *indices = rk_case_input(home, 1);
    if (home->input_count != 2 || !data || !indices || data->shape.rank == 0)
        return false;
    int last = data->shape.rank - 1;
    int64_t axis = rk_case_int(home, "axis", 0);
    rk_shape whole = data->shape;
    whole.dims[last] = indices->shape.dims[last];
    rk_append_int(arena, native, last);
    rk_case_set_int(arena, native, "batch_dims", last);
    return (axis == last || axis == -1) && rk_shape_equal(&whole, &indices->shape) &&
           !rk_relies_on_negative_indices(arena, home);
}

const rk_operator rk_op_gather_elements = {
    .name = "gather_elements",
    .op = "onnx::GatherElements",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::GatherV2", .rewrite = to_tf},
            {.op = "aten::gather", .rewrite = rk_indexing_to_aten},
            {0},
        },
};
