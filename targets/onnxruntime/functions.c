/* The operators of ONNX Runtime that are functions of each element. */
#include "conventions.h"

/* Some operators add a second input, a bias, first. */
static bool has_no_bias(rk_call *call) {
    return !rk_input_at(call, 1);
}

const rk_function_operator rk_ort_functions[] = {
    {"Reciprocal", .function = "reciprocal"},
    {"Sqrt", .function = "sqrt"},
    {"Exp", .function = "exp"},
    {"Log", .function = "log"},
    {"Sin", .function = "sin"},
    {"Cos", .function = "cos"},
    {"Tan", .function = "tan"},
    {"Asin", .function = "asin"},
    {"Acos", .function = "acos"},
    {"Atan", .function = "atan"},
    {"Sinh", .function = "sinh"},
    {"Cosh", .function = "cosh"},
    {"Tanh", .function = "tanh"},
    {"Asinh", .function = "asinh"},
    {"Acosh", .function = "acosh"},
    {"Atanh", .function = "atanh"},
    {"Erf", .function = "erf"},
    {"Sigmoid", .function = "sigmoid"},
    {"Softsign", .function = "softsign"},
    {"Mish", .function = "mish"},
    {"Softplus", "softplus", .arguments = "0 =1"},
    {"Elu", "elu", .arguments = "0 alpha=1 =1 =1"},
    {"Selu", "elu", .arguments = "0 alpha=1.67326319217681884765625 gamma=1.05070102214813232421875 =1"},
    {"Celu", "celu", .arguments = "0 alpha=1"},
    {"LeakyRelu", "leaky_relu", .arguments = "0 alpha=0.01"},
    {"HardSigmoid", "hard_sigmoid", .arguments = "0 alpha=0.2 beta=0.5"},
    {"HardSwish", "hard_swish", .arguments = "0 =0.16666666666666667 =0.5"},
    {"Swish", "swish", .arguments = "0 alpha=1"},
    {"QuickGelu", "swish", .arguments = "0 alpha=1.702"},
    {"ScaledTanh", "scaled_tanh", .arguments = "0 alpha beta"},
    {"Gelu", "gelu", .applies = rk_is_exact_gelu},
    {"Gelu", "tanh_gelu", .applies = rk_is_tanh_gelu},
    {"FastGelu", "tanh_gelu", .applies = has_no_bias},
    {0},
};
