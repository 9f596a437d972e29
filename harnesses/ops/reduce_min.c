#include "harnesses/families/reductions.h"

const rk_operator rk_op_reduce_min = {
    .name = "reduce_min",
    .op = "onnx::ReduceMin",
    .opsets = {12, 13, 18, 20},
    .traits = RK_WIDENS,
    .generate = rk_generate_extreme_reduction,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Min", .rewrite = rk_reduction_to_tf},
            {.op = "aten::amin", .rewrite = rk_reduction_to_aten},
            {0},
        },
};
