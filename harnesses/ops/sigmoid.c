#include "harnesses/families/elementwise.h"

const rk_operator rk_op_sigmoid = {
    .name = "sigmoid",
    .op = "onnx::Sigmoid",
    .opsets = {7, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = rk_generate_float_function,
    .tolerance = rk_tolerate_approximation,
    .translations = RK_SAME_AS("tf::Sigmoid", "aten::sigmoid"),
};
