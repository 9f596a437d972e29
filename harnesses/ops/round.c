#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 22), 1);
}

const rk_operator rk_op_round = {
    .name = "round",
    .op = "onnx::Round",
    .opsets = {11, 22},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .translations = RK_SAME_AS("tf::Round", "aten::round"),
};
