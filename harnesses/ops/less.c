#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 13), 2);
}

const rk_operator rk_op_less = {
    .name = "less",
    .op = "onnx::Less",
    .opsets = {9, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = rk_tolerate_denormals,
    .translations = RK_SAME_AS("tf::Less", "aten::lt.Tensor"),
};
