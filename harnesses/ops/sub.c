#include "harnesses/families/elementwise.h"

static double bound(const rk_element *element) {
    return rk_rounding(element, element->x - element->y, 1);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_sub = {
    .name = "sub",
    .op = "onnx::Sub",
    .opsets = {7, 13, 14},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_arithmetic,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Sub", "aten::sub.Tensor"),
};
