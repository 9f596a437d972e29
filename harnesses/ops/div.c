#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_division(draft, rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT | RK_SHORT_INTEGERS, 14));
}

static bool divides_integers(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    const rk_array *dividend = rk_case_input(home, 0);
    return dividend && rk_dtype_in(dividend->dtype, RK_INTEGERS);
}

static bool divides_floats(rk_arena *arena, const rk_case *home, rk_case *native) {
    return !divides_integers(arena, home, native);
}

static bool divides_integers_by_mode(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_string(arena, native, "rounding_mode", "trunc");
    return divides_integers(arena, home, native);
}

/* A library may multiply by the reciprocal, which can leave the normal range. */
static double bound(const rk_element *element) {
    double size = fabs(element->y), tiny = rk_dtype_tiny(element->dtype);
    if (rk_dtype_in(element->dtype, RK_FLOATS) && isfinite(size) && size != 0 &&
        (size < tiny || size > 1 / tiny))
        return INFINITY;
    return rk_rounding(element, element->x / element->y, 3);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_div = {
    .name = "div",
    .op = "onnx::Div",
    .opsets = {7, 13, 14},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::RealDiv", .rewrite = divides_floats},
            {.op = "tf::TruncateDiv", .rewrite = divides_integers},
            {.op = "aten::div.Tensor", .rewrite = divides_floats},
            {.op = "aten::div.Tensor_mode", .rewrite = divides_integers_by_mode},
            {0},
        },
};
