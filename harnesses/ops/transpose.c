#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 0, 8);
    rk_add_movable(draft, shape);
    if (shape.rank == 0 || rk_one_in(draft, 5))
        return;
    int64_t perm[RK_MAX_RANK];
    rk_pick_order(draft, perm, shape.rank);
    rk_case_set_ints(draft->arena, draft->item, "perm", perm, (size_t)shape.rank);
}

static bool read_perm(const rk_case *home, rk_ints *perm) {
    const rk_array *data = rk_case_input(home, 0);
    const rk_attr *attr = rk_case_attr(home, "perm");
    if (!data || home->input_count != 1 ||
        (attr && (attr->kind != RK_ATTR_INT || attr->count > RK_COUNT(perm->items))))
        return false;
    perm->count = attr ? (int)attr->count : data->shape.rank;
    for (int i = 0; i < perm->count; i++)
        perm->items[i] = attr ? attr->ints[i] : perm->count - 1 - i;
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints perm;
    if (!read_perm(home, &perm))
        return false;
    rk_append_ints(arena, native, &perm);
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints perm;
    return read_perm(home, &perm) && rk_pass_ints_as_attr(arena, native, "dims", &perm);
}

const rk_operator rk_op_transpose = {
    .name = "transpose",
    .op = "onnx::Transpose",
    .opsets = {7, 13, 21},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Transpose", .rewrite = to_tf},
            {.op = "aten::permute", .rewrite = to_aten},
            {0},
        },
};
