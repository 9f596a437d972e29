#include "harnesses/families/elementwise.h"

const rk_operator rk_op_min = {
    .name = "min",
    .op = "onnx::Min",
    .opsets = {12, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_extremum,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Minimum", .rewrite = rk_has_two_inputs},
            {.op = "aten::minimum", .rewrite = rk_has_two_inputs},
            {0},
        },
};
