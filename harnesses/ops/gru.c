#include "harnesses/families/recurrent.h"

static void generate(rk_draft *draft) {
    rk_generate_recurrence(draft, RK_GRU_GATES);
    if (!rk_one_in(draft, 4))
        rk_case_set_int(draft->arena, draft->item, "linear_before_reset", !rk_one_in(draft, 4));
}

const rk_operator rk_op_gru = {
    .name = "gru",
    .op = "onnx::GRU",
    .opsets = {7, 14, 22},
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = rk_tolerate_recurrence,
    .translations =
        (const rk_translation[]){
            {.op = "aten::gru.input", .rewrite = rk_recurrence_to_aten, .arrange = rk_arrange_aten_layer},
            {.op = "aten::gru_cell", .rewrite = rk_recurrence_to_aten_cell, .arrange = rk_arrange_aten_cell},
            {0},
        },
};
