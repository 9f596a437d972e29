#include "harnesses/families/networks.h"

#include <math.h>

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_FLOAT32));
    int64_t batch = rk_pick_extent(draft, 5), inputs = rk_pick_extent(draft, 17),
            cells = rk_pick_extent(draft, 17);
    rk_add_array(draft, dtype, RK_SHAPE(batch, inputs));
    for (int state = 0; state < 2; state++)
        rk_add_array(draft, dtype, RK_SHAPE(batch, cells));
    rk_add_array(draft, dtype, RK_SHAPE(inputs + cells, 4 * cells));
    for (int peephole = 0; peephole < 3; peephole++)
        rk_add_array(draft, dtype, RK_SHAPE(cells));
    rk_add_array(draft, dtype, RK_SHAPE(4 * cells));
    rk_maybe_set_real(draft, "forget_bias");
    rk_maybe_set_real(draft, "cell_clip");
    if (rk_one_in(draft, 2))
        rk_case_set_bool(draft->arena, draft->item, "use_peephole", !rk_one_in(draft, 4));
}

/* No activation enlarges an error, so each step adds up those of its operands. */
static void tolerance(rk_tolerance *query) {
    const rk_case *item = query->item;
    const rk_array *x = rk_case_input(item, 0);
    double peephole = 0, cell = 1 + rk_largest_magnitude(rk_case_input(item, 1));
    for (size_t i = 4; i < 7 && rk_case_int(item, "use_peephole", 0); i++)
        peephole = fmax(peephole, rk_largest_magnitude(rk_case_input(item, i)));
    double gate = 16 * rk_dtype_epsilon(x->dtype) +
                  rk_gate_error(x, rk_case_input(item, 2), rk_case_input(item, 3), rk_case_input(item, 7),
                                fabs(rk_case_real(item, "forget_bias", 1)) + cell * peephole);
    double state = 2 * gate * cell, output = gate + state * peephole, squashed = state + gate;
    const double bounds[] = {gate, state, gate, output, gate, squashed, squashed + output};
    for (size_t i = 0; i < RK_COUNT(bounds); i++)
        rk_tolerate_evenly(query, i, bounds[i]);
}

const rk_operator rk_op_lstm_block_cell = {
    .name = "lstm_block_cell",
    .op = "tf::LSTMBlockCell",
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
};
