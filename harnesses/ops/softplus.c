#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 22), 1);
}

/* aten::softplus returns x itself above a threshold. From 40 on, that is right to the last bit of a float64.
 */
static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)home;
    rk_case_set_int(arena, native, "threshold", 40);
    return true;
}

/* As log(1 + exp(x)), the accuracy is absolute. */
static double bound(const rk_element *element) {
    return rk_ulps(element, 16, 1);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_softplus = {
    .name = "softplus",
    .op = "onnx::Softplus",
    .opsets = {7, 22},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Softplus"},
            {.op = "aten::softplus", .rewrite = to_aten},
            {0},
        },
};
