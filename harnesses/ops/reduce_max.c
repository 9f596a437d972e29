#include "harnesses/families/reductions.h"

const rk_operator rk_op_reduce_max = {
    .name = "reduce_max",
    .op = "onnx::ReduceMax",
    .opsets = {12, 13, 18, 20},
    .traits = RK_WIDENS,
    .generate = rk_generate_extreme_reduction,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Max", .rewrite = rk_reduction_to_tf},
            {.op = "aten::amax", .rewrite = rk_reduction_to_aten},
            {0},
        },
};
