#include "harnesses/families/networks.h"

#include <string.h>

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 4, 4);
    int64_t block = rk_shape_count(&shape) > 100 || !rk_one_in(draft, 2) ? 2 : rk_pick(draft, 1, 4);
    shape.dims[1] *= block * block;
    rk_add_movable(draft, shape);
    rk_case_set_int(draft->arena, draft->item, "blocksize", block);
    if (!rk_one_in(draft, 4))
        rk_case_set_string(draft->arena, draft->item, "mode", rk_pick_word(draft, "CRD DCR CRD"));
}

static bool has_mode(const rk_case *home, const char *mode) {
    return strcmp(rk_case_string(home, "mode", "DCR"), mode) == 0;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array *input = rk_case_input(native, 0);
    if (!has_mode(home, "DCR") || !input || rk_array_count(input) > 1 << 20)
        return false;
    if (input->shape.rank == 4)
        *input = rk_channels_last(arena, input);
    rk_case_set_int(arena, native, "block_size", rk_case_int(home, "blocksize", 0));
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "upscale_factor", rk_case_int(home, "blocksize", 0));
    return has_mode(home, "CRD");
}

const rk_operator rk_op_depth_to_space = {
    .name = "depth_to_space",
    .op = "onnx::DepthToSpace",
    .opsets = {11, 13},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::DepthToSpace", .rewrite = to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::pixel_shuffle", .rewrite = to_aten},
            {0},
        },
};
