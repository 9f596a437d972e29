#include "harnesses/families/elementwise.h"

const rk_operator rk_op_max = {
    .name = "max",
    .op = "onnx::Max",
    .opsets = {12, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_extremum,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Maximum", .rewrite = rk_has_two_inputs},
            {.op = "aten::maximum", .rewrite = rk_has_two_inputs},
            {0},
        },
};
