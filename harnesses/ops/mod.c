#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 13);
    rk_add_division(draft, dtype);
    if (rk_dtype_in(dtype, RK_FLOATS))
        rk_case_set_int(draft->arena, draft->item, "fmod", 1);
    else if (rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, draft->item, "fmod", rk_pick(draft, 0, 1));
}

static bool truncates(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    return rk_case_int(home, "fmod", 0) != 0;
}

static bool floors(rk_arena *arena, const rk_case *home, rk_case *native) {
    return !truncates(arena, home, native);
}

/* A remainder is exact, but is defined through the quotient, which may overflow. */
static double bound(const rk_element *element) {
    double quotient = element->x / element->y;
    if (!rk_dtype_in(element->dtype, RK_FLOATS))
        return element->y == -1 &&
                       quotient >= rk_scalar_to_real(element->dtype, rk_scalar_highest(element->dtype))
                   ? INFINITY
                   : 0;
    return !isnan(element->result) && fabs(quotient) > fmin(rk_dtype_huge(element->dtype) / 4, 1e300)
               ? INFINITY
               : 0;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_mod = {
    .name = "mod",
    .op = "onnx::Mod",
    .opsets = {10, 13},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::TruncateMod", .rewrite = truncates},
            {.op = "tf::FloorMod", .rewrite = floors},
            {.op = "aten::fmod.Tensor", .rewrite = truncates},
            {.op = "aten::remainder.Tensor", .rewrite = floors},
            {0},
        },
};
