#include "harnesses/families/elementwise.h"

static double bound(const rk_element *element) {
    return rk_rounding(element, fabs(element->x), 0);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_abs = {
    .name = "abs",
    .op = "onnx::Abs",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_number_function,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Abs", "aten::abs"),
};
