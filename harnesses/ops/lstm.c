#include "harnesses/families/recurrent.h"

static void generate(rk_draft *draft) {
    rk_generate_recurrence(draft, RK_LSTM_GATES);
    if (rk_one_in(draft, 8))
        rk_maybe_set_flag(draft, "input_forget");
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    return rk_case_int(item, "input_forget", 0) ? "the spec does not say how the gates are coupled"
                                                : rk_undefined_unless_finite(item, reference);
}

const rk_operator rk_op_lstm = {
    .name = "lstm",
    .op = "onnx::LSTM",
    .opsets = {7, 14, 22},
    .generate = generate,
    .undefined = undefined,
    .tolerance = rk_tolerate_recurrence,
    .translations =
        (const rk_translation[]){
            {.op = "tf::BlockLSTM", .rewrite = rk_lstm_to_tf, .arrange = rk_arrange_tf_lstm},
            {.op = "aten::lstm.input", .rewrite = rk_recurrence_to_aten, .arrange = rk_arrange_aten_layer},
            {.op = "aten::lstm_cell", .rewrite = rk_recurrence_to_aten_cell, .arrange = rk_arrange_aten_cell},
            {0},
        },
};
