#include "harnesses/families/reductions.h"

const rk_operator rk_op_softmax = {
    .name = "softmax",
    .op = "onnx::Softmax",
    .opsets = {13},
    .traits = RK_WIDENS,
    .generate = rk_generate_softmax,
    .tolerance = rk_tolerate_softmax,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Softmax", .rewrite = rk_works_on_last_axis},
            {.op = "aten::softmax.int", .rewrite = rk_softmax_to_aten},
            {0},
        },
};
