#include "harnesses/families/elementwise.h"

#include <string.h>

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype(draft, RK_FLOATS), 1);
    if (!rk_one_in(draft, 4))
        rk_case_set_string(draft->arena, draft->item, "approximate", rk_pick_word(draft, "tanh none"));
}

static bool uses_tanh(const rk_case *item) {
    return strcmp(rk_case_string(item, "approximate", "none"), "tanh") == 0;
}

static bool is_approximate(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    return uses_tanh(home);
}

static bool is_exact(rk_arena *arena, const rk_case *home, rk_case *native) {
    return !is_approximate(arena, home, native);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_string(arena, native, "approximate", rk_case_string(home, "approximate", "none"));
    return true;
}

/* The factor of x is known to an absolute accuracy. Twice x, or its cube, may overflow on the way. */
static double bound(const rk_element *element) {
    bool by_tanh = uses_tanh(element->item);
    double size = fabs(element->x);
    if (2 * (by_tanh ? size * size * size : size) > rk_dtype_huge(element->dtype))
        return INFINITY;
    /* ONNX's own definition writes the constants of the tanh form as float32. */
    double constants = by_tanh && !isnan(size) ? rk_dtype_epsilon(RK_FLOAT32) * size : 0;
    return rk_ulps(element, 16, size / 2) + constants;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_gelu = {
    .name = "gelu",
    .op = "onnx::Gelu",
    .opsets = {20},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "com.microsoft::Gelu", .opset = 1, .rewrite = is_exact},
            {.op = "com.microsoft::FastGelu", .opset = 1, .rewrite = is_approximate},
            {.op = "aten::gelu", .rewrite = to_aten},
            {0},
        },
};
