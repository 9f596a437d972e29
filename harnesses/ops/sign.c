#include "harnesses/families/elementwise.h"

/* The spec gives NaN no sign: some libraries answer NaN, and some 0. */
static double bound(const rk_element *element) {
    return isnan(element->x) ? INFINITY : 0;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_sign = {
    .name = "sign",
    .op = "onnx::Sign",
    .opsets = {9, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_number_function,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Sign", "aten::sign"),
};
