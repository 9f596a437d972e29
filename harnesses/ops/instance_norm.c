#include "harnesses/families/moments.h"

static void generate(rk_draft *draft) {
    rk_add_channels(draft, 3, 22);
}

static void tolerance(rk_tolerance *query) {
    rk_tolerate_groups(query, rk_case_input(query->item, 0)->shape.dims[1]);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_bool(arena, native, "use_input_stats", true);
    rk_case_set_real(arena, native, "momentum", 0);
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    rk_case_set_bool(arena, native, "cudnn_enabled", false);
    return home->input_count <= 3;
}

const rk_operator rk_op_instance_norm = {
    .name = "instance_norm",
    .op = "onnx::InstanceNormalization",
    .opsets = {6, 22},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::instance_norm", .rewrite = to_aten},
            {0},
        },
};
