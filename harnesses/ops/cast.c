#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_REALS, RK_BFLOAT, 13), 1);
    rk_case_set_int(draft->arena, draft->item, "to", rk_pick_dtype_since(draft, RK_REALS, RK_BFLOAT, 13));
    if (rk_one_in(draft, 12)) {
        rk_need_opset(draft, 19);
        rk_case_set_int(draft->arena, draft->item, "saturate", rk_pick(draft, 0, 1));
    }
    if (rk_one_in(draft, 24)) {
        rk_need_opset(draft, 24);
        rk_case_set_string(draft->arena, draft->item, "round_mode", rk_pick_word(draft, "up down nearest"));
    }
}

static bool name_target(rk_arena *arena, const rk_case *home, rk_case *native, const char *attr) {
    int64_t number = rk_case_int(home, "to", 0);
    rk_dtype to = number > 0 && number < RK_DTYPE_END ? (rk_dtype)number
                                                      : rk_dtype_parse(rk_case_string(home, "to", ""));
    rk_case_set_string(arena, native, attr, rk_dtype_name(to));
    return rk_dtype_in(to, RK_ALL_DTYPES);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    return name_target(arena, home, native, "DstT");
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    return name_target(arena, home, native, "dtype");
}

/* The spec leaves open which way a float rounds, and what a float out of range gives as an integer. */
static double bound(const rk_element *element) {
    rk_dtype to = element->dtype;
    if (rk_dtype_in(to, RK_FLOATS))
        return element->result == element->x && fabs(element->x) < 0x1p53
                   ? 0
                   : rk_rounding(element, element->x, 1);
    if (to == RK_BOOL || !rk_dtype_in(element->x_dtype, RK_FLOATS))
        return 0;
    bool in_range = element->x >= rk_scalar_to_real(to, rk_scalar_lowest(to)) &&
                    element->x < rk_scalar_to_real(to, rk_scalar_highest(to));
    return in_range ? 0 : INFINITY;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_cast = {
    .name = "cast",
    .op = "onnx::Cast",
    .opsets = {7, 13, 19, 21},
    .traits = RK_ELEMENTWISE,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Cast", .rewrite = to_tf},
            {.op = "aten::_to_copy", .rewrite = to_aten},
            {0},
        },
};
