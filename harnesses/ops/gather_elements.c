#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    rk_draw_element_indexing(draft, false);
}

const rk_operator rk_op_gather_elements = {
    .name = "gather_elements",
    .op = "onnx::GatherElements",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "aten::gather", .rewrite = rk_indexing_to_pytorch},
            {0},
        },
};
