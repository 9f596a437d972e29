#include "harnesses/families/elementwise.h"

/* Enough for an estimate of 1 / sqrt(x), refined once. */
static double bound(const rk_element *element) {
    return rk_ulps(element, 8, 0);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_sqrt = {
    .name = "sqrt",
    .op = "onnx::Sqrt",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_float_function,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Sqrt", "aten::sqrt"),
};
