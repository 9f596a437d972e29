#include "harnesses/families/elementwise.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 13);
    rk_add_operands(draft, dtype, 1);
    for (int64_t limits = rk_one_in(draft, 4) ? rk_pick(draft, 0, 1) : 2; limits > 0; limits--)
        if (rk_one_in(draft, 6))
            rk_add_omitted(draft);
        else
            rk_add_array(draft, dtype, RK_SCALAR_SHAPE);
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    for (size_t i = 1; i < item->input_count; i++)
        if (rk_case_input(item, i) && isnan(rk_array_real(rk_case_input(item, i), 0)))
            return "a limit is NaN";
    return NULL;
}

/* tf::ClipByValue needs both limits, and lets min win where they cross. */
static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    const rk_array *low = rk_case_input(home, 1), *high = rk_case_input(home, 2);
    if (!low || !high)
        return false;
    bool valid = low->shape.rank == 0 && high->shape.rank == 0 && low->dtype == high->dtype;
    return !valid || !rk_scalar_less(low->dtype, rk_array_get(high, 0), rk_array_get(low, 0));
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)home;
    while (native->input_count < 3)
        rk_case_add_input(arena, native, NULL);
    return true;
}

/* An omitted limit is the greatest finite value in the spec's text, and no limit in its function body. */
static double bound(const rk_element *element) {
    return isinf(element->result) && !rk_case_input(element->item, element->result < 0 ? 1 : 2) ? INFINITY
                                                                                                : 0;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_clip = {
    .name = "clip",
    .op = "onnx::Clip",
    .opsets = {12, 13},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::ClipByValue", .rewrite = to_tf},
            {.op = "aten::clamp.Tensor", .rewrite = to_aten},
            {0},
        },
};
