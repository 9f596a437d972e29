#include "harnesses/families/moments.h"

static void generate(rk_draft *draft) {
    rk_case_set_int(draft->arena, draft->item, "num_groups", rk_add_channels(draft, 2, 21));
    if (rk_one_in(draft, 8))
        rk_case_set_int(draft->arena, draft->item, "stash_type", rk_pick_dtype(draft, RK_FLOATS));
}

static void tolerance(rk_tolerance *query) {
    rk_tolerate_groups(query, rk_case_int(query->item, "num_groups", 1));
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "num_groups", rk_case_int(home, "num_groups", 0));
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    return true;
}

/* The public operator makes each tensor dense for its kernel. */
static bool to_aten_kernel(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *x = rk_case_input(home, 0);
    if (!x || x->shape.rank < 2)
        return false;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(native, arrays); i < count; i++)
        arrays[i]->has_strides = false;
    rk_case_set_int(arena, native, "N", x->shape.dims[0]);
    rk_case_set_int(arena, native, "C", x->shape.dims[1]);
    rk_case_set_int(arena, native, "HxW", rk_shape_product(&x->shape, 2, x->shape.rank));
    rk_case_set_int(arena, native, "group", rk_case_int(home, "num_groups", 0));
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    return true;
}

const rk_operator rk_op_group_norm = {
    .name = "group_norm",
    .op = "onnx::GroupNormalization",
    .opsets = {21},
    .traits = RK_BATCHED,
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::group_norm", .rewrite = to_aten},
            {.op = "aten::native_group_norm", .rewrite = to_aten_kernel},
            {0},
        },
};
