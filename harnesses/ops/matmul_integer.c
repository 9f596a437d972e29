#include "harnesses/families/integer_products.h"

static void generate(rk_draft *draft) {
    rk_factor factors[2];
    rk_pick_factors(draft, factors);
    for (size_t side = 0; side < 2; side++)
        rk_add_bytes(draft, factors[side].dtype, factors[side].shape);
    for (size_t side = 0; side < 2; side++)
        if (rk_one_in(draft, 2)) {
            rk_omit_up_to(draft, 2 + side);
            rk_add_bytes(draft, factors[side].dtype, factors[side].parameters);
        }
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    const rk_shape *shape = &rk_case_input(item, 0)->shape;
    return shape->dims[shape->rank - 1] > INT32_MAX / (255 * 255) ? "the sum may overflow" : NULL;
}

static bool has_plain_matrices(const rk_case *home, int most_rank) {
    for (size_t i = 0; i < 2; i++)
        if (!rk_case_input(home, i) || rk_case_input(home, i)->shape.rank < 2 ||
            rk_case_input(home, i)->shape.rank > most_rank)
            return false;
    return home->input_count == 2;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_string(arena, native, "Tout", "int32");
    return has_plain_matrices(home, RK_MAX_RANK);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    return has_plain_matrices(home, 2);
}

const rk_operator rk_op_matmul_integer = {
    .name = "matmul_integer",
    .op = "onnx::MatMulInteger",
    .opsets = {10},
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::BatchMatMulV3", .rewrite = to_tf},
            {.op = "aten::_int_mm", .rewrite = to_aten},
            {0},
        },
};
