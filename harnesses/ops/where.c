#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_REALS);
    if (dtype == RK_BFLOAT16)
        rk_need_opset(draft, 16);
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    for (int i = 0; i < 3; i++)
        rk_add_array(draft, i ? dtype : RK_BOOL, rk_pick_broadcast(draft, &shape));
}

const rk_operator rk_op_where = {
    .name = "where",
    .op = "onnx::Where",
    .opsets = {9, 16},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::SelectV2"},
            {.op = "aten::where.self"},
            {0},
        },
};
