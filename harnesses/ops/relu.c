#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_FLOATS | RK_SIGNED, RK_BFLOAT | RK_SIGNED, 14), 1);
}

const rk_operator rk_op_relu = {
    .name = "relu",
    .op = "onnx::Relu",
    .opsets = {7, 13, 14},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .translations = RK_SAME_AS("tf::Relu", "aten::relu"),
};
