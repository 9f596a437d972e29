#include "harnesses/families/networks.h"

#include <float.h>

static void generate(rk_draft *draft) {
    int64_t batch = rk_pick_extent(draft, 5), inputs = rk_pick_extent(draft, 17),
            cells = rk_pick_extent(draft, 17);
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(batch, inputs));
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(batch, cells));
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(inputs + cells, 2 * cells));
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(inputs + cells, cells));
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(2 * cells));
    rk_add_array(draft, RK_FLOAT32, RK_SHAPE(cells));
}

/* Errors pass through a sigmoid at a quarter of their size at most, and through tanh at their own. */
static void tolerance(rk_tolerance *query) {
    const rk_case *item = query->item;
    const rk_array *x = rk_case_input(item, 0), *h_prev = rk_case_input(item, 1),
                   *w_c = rk_case_input(item, 3);
    double approximation = 16 * FLT_EPSILON, state = rk_largest_magnitude(h_prev);
    double gate =
        rk_gate_error(x, h_prev, rk_case_input(item, 2), rk_case_input(item, 4), 0) / 4 + approximation;
    double candidate = rk_gate_error(x, h_prev, w_c, rk_case_input(item, 5), 0) + approximation +
                       gate * state * rk_largest_magnitude(w_c) * (double)h_prev->shape.dims[1];
    const double bounds[] = {gate, gate, candidate, candidate + 2 * gate * (1 + state)};
    for (size_t i = 0; i < RK_COUNT(bounds); i++)
        rk_tolerate_evenly(query, i, bounds[i]);
}

const rk_operator rk_op_gru_block_cell = {
    .name = "gru_block_cell",
    .op = "tf::GRUBlockCell",
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
};
