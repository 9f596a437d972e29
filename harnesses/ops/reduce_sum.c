#include "harnesses/families/reductions.h"

static void generate(rk_draft *draft) {
    rk_generate_reduction(draft, RK_ARITHMETIC, 13);
}

static void tolerance(rk_tolerance *query) {
    rk_tolerate_reduced_sum(query, 1);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_keep_integer_dtype(arena, native);
    return rk_reduction_to_aten(arena, home, native);
}

const rk_operator rk_op_reduce_sum = {
    .name = "reduce_sum",
    .op = "onnx::ReduceSum",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Sum", .rewrite = rk_reduction_to_tf},
            {.op = "aten::sum.dim_IntList", .rewrite = to_aten},
            {0},
        },
};
