#include "harnesses/operator.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_NUMBERS);
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    int64_t count = rk_one_in(draft, 4) ? rk_pick(draft, 1, 5) : 2;
    for (int64_t i = 0; i < count; i++)
        rk_add_array(draft, dtype, rk_pick_broadcast(draft, &shape));
}

static bool has_two_inputs(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    return home->input_count == 2;
}

const rk_operator rk_op_min = {
    .name = "min",
    .op = "onnx::Min",
    .opsets = {12, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Minimum", .rewrite = has_two_inputs},
            {.op = "aten::minimum", .rewrite = has_two_inputs},
            {0},
        },
};
