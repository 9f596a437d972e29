#include "harnesses/families/elementwise.h"

/* Approximations clamp their argument a little inside the range, at both ends. */
static double bound(const rk_element *element) {
    if (fabs(fabs(element->x) - log(rk_dtype_huge(element->dtype))) < 2)
        return INFINITY;
    return rk_ulps(element, 16, 0);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_exp = {
    .name = "exp",
    .op = "onnx::Exp",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_float_function,
    .tolerance = tolerance,
    .translations = RK_SAME_AS("tf::Exp", "aten::exp"),
};
