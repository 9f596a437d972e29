#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_FLOATS | RK_SIGNED, RK_BFLOAT, 13), 1);
}

static double bound(const rk_element *element) {
    return rk_rounding(element, -element->x, 0);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_neg = {
    .name = "neg",
    .op = "onnx::Neg",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Neg", "aten::neg"),
};
