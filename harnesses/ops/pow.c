#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_dtype base = rk_pick_dtype_since(draft, RK_FLOATS | RK_INDICES, RK_BFLOAT, 15);
    rk_dtype exponent = rk_one_in(draft, 3) ? rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 15) : base;
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    rk_add_array(draft, base, rk_pick_broadcast(draft, &shape));
    rk_shape exponent_shape = rk_pick_broadcast(draft, &shape);
    if (rk_one_in(draft, 3))
        rk_add_between(draft, exponent, exponent_shape, 0, 5);
    else
        rk_add_array(draft, exponent, exponent_shape);
}

static bool has_one_dtype(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    const rk_array *base = rk_case_input(home, 0), *exponent = rk_case_input(home, 1);
    return !base || !exponent || base->dtype == exponent->dtype;
}

/* The spec does not say how a power that is no whole number becomes an integer, nor in which dtype an integer
 * is raised to a float. */
static double integer_bound(const rk_element *element, double exact) {
    bool through_floats = rk_dtype_in(element->y_dtype, RK_FLOATS);
    if (element->y < 0 || element->y != trunc(element->y) || (through_floats && fabs(exact) > 0x1p24))
        return INFINITY;
    return rk_rounding(element, exact, 0);
}

/* Whether a library that first casts the exponent to the base's dtype keeps its value. */
static bool exponent_survives(const rk_element *element) {
    double stored;
    rk_store(element->dtype, &stored, 0, (rk_scalar){.real = element->y});
    return element->y_dtype == element->dtype ||
           (fabs(element->y) < 0x1p53 && rk_load(element->dtype, &stored, 0).real == element->y);
}

static double bound(const rk_element *element) {
    double exact = pow(element->x, element->y);
    if (!rk_dtype_in(element->dtype, RK_FLOATS))
        return integer_bound(element, exact);
    /* pow and sqrt disagree at -0 and -infinity, and the spec names neither. */
    bool like_sqrt = fabs(element->y) == 0.5 && (element->x == 0 || isinf(element->x));
    double logarithm = fabs(element->y * log(fabs(element->x)));
    bool near_overflow = fabs(logarithm - log(rk_dtype_huge(element->dtype))) < 2;
    if (like_sqrt || near_overflow || !exponent_survives(element))
        return INFINITY;
    /* As exp(y log x), the error grows with the logarithm of the result. */
    double unit = fmin(rk_dtype_epsilon(element->dtype), rk_dtype_epsilon(RK_FLOAT32));
    double growth = isnormal(element->result) ? 2 * unit * logarithm * fabs(element->result) : 0;
    return rk_ulps(element, 16, 0) + (isnan(growth) ? 0 : growth);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_pow = {
    .name = "pow",
    .op = "onnx::Pow",
    .opsets = {12, 13, 15},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Pow", .rewrite = has_one_dtype},
            {.op = "aten::pow.Tensor_Tensor", .rewrite = has_one_dtype},
            {0},
        },
};
