/* The operators of PyTorch that are functions of each element. An argument has one name in all overloads,
 * whether it is a tensor or a number there. */
#include "conventions.h"

static bool is_none(const rk_call *call, const char *name) {
    const rk_attr *attr = rk_attr_find(call->attrs, call->attr_count, name);
    return !attr || attr->kind == RK_ATTR_NONE;
}

static bool does_not_round(rk_call *call) {
    return is_none(call, "rounding_mode");
}

static bool does_not_clamp(rk_call *call) {
    return is_none(call, "eps");
}

static bool approximates_by_tanh(rk_call *call) {
    int way = 0;
    return rk_attr_word(call, "approximate", "none tanh", &way) == RK_OK && way == 1;
}

static bool is_exact(rk_call *call) {
    int way = 0;
    return rk_attr_word(call, "approximate", "none tanh", &way) == RK_OK && way == 0;
}

const rk_function_operator rk_torch_functions[] = {
    {"square", .function = "square"},
    {"mul multiply", "multiply", .arguments = "self other"},
    {"div divide true_divide", "divide", "self other", .applies = does_not_round},
    {"reciprocal", .function = "reciprocal"},
    {"sqrt", .function = "sqrt"},
    {"rsqrt", .function = "rsqrt"},
    {"pow float_power", "pow", .arguments = "self exponent"},
    {"ldexp", "ldexp", .arguments = "self other"},
    {"fmod", "fmod", .arguments = "self other"},
    {"abs absolute", .function = "abs"},
    {"angle", .function = "angle"},
    {"sgn", .function = "sign"},
    {"hypot", "hypot", .arguments = "self other"},
    {"deg2rad", .function = "radians"},
    {"rad2deg", .function = "degrees"},

    {"exp", .function = "exp"},
    {"exp2 special_exp2", .function = "exp2"},
    {"expm1 special_expm1", .function = "expm1"},
    {"log1p special_log1p", .function = "log1p"},
    {"sinc special_sinc", .function = "sinc"},
    {"log", .function = "log"},
    {"log2", .function = "log2"},
    {"log10", .function = "log10"},
    {"xlogy special_xlogy", "xlogy", .arguments = "self other"},
    {"special_xlog1py", "xlog1py", .arguments = "self other"},
    {"special_entr", .function = "entr"},
    {"logit special_logit", "logit", .applies = does_not_clamp},
    {"sigmoid special_expit", .function = "sigmoid"},
    {"logaddexp", "logaddexp", .arguments = "self other"},
    {"logaddexp2", "logaddexp2", .arguments = "self other"},
    {"sin", .function = "sin"},
    {"cos", .function = "cos"},
    {"tan", .function = "tan"},
    {"sinh", .function = "sinh"},
    {"cosh", .function = "cosh"},
    {"tanh", .function = "tanh"},
    {"asin arcsin", .function = "asin"},
    {"acos arccos", .function = "acos"},
    {"atan arctan", .function = "atan"},
    {"asinh arcsinh", .function = "asinh"},
    {"acosh arccosh", .function = "acosh"},
    {"atanh arctanh", .function = "atanh"},
    {"atan2 arctan2", "atan2", .arguments = "self other"},

    {"softplus", "cut_softplus", .arguments = "self beta=1 threshold=20"},
    {"log_sigmoid log_sigmoid_forward", .function = "log_sigmoid"},
    {"silu", "swish", .arguments = "self =1"},
    {"mish", .function = "mish"},
    {"elu", "elu", .arguments = "self alpha=1 scale=1 input_scale=1"},
    {"selu", "elu", .arguments = "self =1.6732632423543772 =1.0507009873554805 =1"},
    {"celu", "celu", .arguments = "self alpha=1"},
    {"leaky_relu", "leaky_relu", .arguments = "self negative_slope=0.01"},
    {"hardsigmoid", "hard_sigmoid", .arguments = "self =0.16666666666666667 =0.5"},
    {"hardswish", "hard_swish", .arguments = "self =0.16666666666666667 =0.5"},
    {"gelu", "gelu", .applies = is_exact},
    {"gelu", "tanh_gelu", .applies = approximates_by_tanh},

    {"erf special_erf", .function = "erf"},
    {"erfc special_erfc", .function = "erfc"},
    {"erfinv special_erfinv", .function = "erfinv"},
    {"special_erfcx", .function = "erfcx"},
    {"special_ndtr", .function = "ndtr"},
    {"special_log_ndtr", .function = "log_ndtr"},
    {"special_ndtri", .function = "ndtri"},
    {"special_airy_ai", .function = "airy_ai"},
    {"special_i0e", .function = "i0e"},
    {"special_i1e", .function = "i1e"},
    {"lgamma special_gammaln", .function = "lgamma"},
    {"mvlgamma special_multigammaln", "multigammaln", .arguments = "self p"},
    {"digamma special_digamma special_psi", .function = "digamma"},
    {"polygamma special_polygamma", "polygamma", .arguments = "n self"},
    {"special_zeta", "zeta", .arguments = "self other"},
    {"igamma special_gammainc", "gammainc", .arguments = "self other"},
    {"igammac special_gammaincc", "gammaincc", .arguments = "self other"},
    {"i0 special_i0 special_modified_bessel_i0", .function = "i0"},
    {"special_i1 special_modified_bessel_i1", .function = "i1"},
    {"special_bessel_j0", .function = "j0"},
    {"special_bessel_j1", .function = "j1"},
    {"special_bessel_y0", .function = "y0"},
    {"special_bessel_y1", .function = "y1"},
    {"special_modified_bessel_k0", .function = "k0"},
    {"special_modified_bessel_k1", .function = "k1"},
    {"special_scaled_modified_bessel_k0", .function = "k0e"},
    {"special_scaled_modified_bessel_k1", .function = "k1e"},
    {"special_spherical_bessel_j0", .function = "spherical_j0"},

    {"special_chebyshev_polynomial_t", "chebyshev_t", .arguments = "x n"},
    {"special_chebyshev_polynomial_u", "chebyshev_u", .arguments = "x n"},
    {"special_chebyshev_polynomial_v", "chebyshev_v", .arguments = "x n"},
    {"special_chebyshev_polynomial_w", "chebyshev_w", .arguments = "x n"},
    {"special_shifted_chebyshev_polynomial_t", "shifted_chebyshev_t", .arguments = "x n"},
    {"special_shifted_chebyshev_polynomial_u", "shifted_chebyshev_u", .arguments = "x n"},
    {"special_shifted_chebyshev_polynomial_v", "shifted_chebyshev_v", .arguments = "x n"},
    {"special_shifted_chebyshev_polynomial_w", "shifted_chebyshev_w", .arguments = "x n"},
    {"special_hermite_polynomial_h", "hermite_h", .arguments = "x n"},
    {"special_hermite_polynomial_he", "hermite_he", .arguments = "x n"},
    {"special_laguerre_polynomial_l", "laguerre", .arguments = "x n"},
    {"special_legendre_polynomial_p", "legendre", .arguments = "x n"},
    {0},
};
