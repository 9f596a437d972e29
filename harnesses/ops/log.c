#include "harnesses/families/elementwise.h"

static double bound(const rk_element *element) {
    return rk_ulps(element, 8, 0.25);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_log = {
    .name = "log",
    .op = "onnx::Log",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_float_function,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Log", "aten::log"),
};
