#include "harnesses/families/networks.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_ARITHMETIC, RK_BFLOAT, 13);
    rk_shape batch = {.rank = rk_one_in(draft, 2) ? (int)rk_pick(draft, 1, 3) : 0};
    for (int axis = 0; axis < batch.rank; axis++)
        batch.dims[axis] = rk_pick_extent(draft, 3);
    int64_t most = batch.rank ? 9 : 33, depth = rk_pick_extent(draft, batch.rank ? 17 : 130);
    for (int operand = 0; operand < 2; operand++) {
        rk_shape shape = rk_pick_broadcast(draft, &batch);
        shape.dims[shape.rank + operand] = rk_pick_extent(draft, most);
        shape.dims[shape.rank + 1 - operand] = depth;
        shape.rank += 2;
        rk_add_array(draft, dtype, rk_one_in(draft, 6) ? RK_SHAPE(depth) : shape);
    }
}

static void tolerance(rk_tolerance *query) {
    const rk_shape *shape = &rk_case_input(query->item, 0)->shape;
    rk_tolerate_products(query, (double)shape->dims[shape->rank - 1], 1);
}

static bool has_matrices(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    const rk_array *a = rk_case_input(home, 0), *b = rk_case_input(home, 1);
    return a && b && a->shape.rank != 1 && b->shape.rank != 1;
}

const rk_operator rk_op_matmul = {
    .name = "matmul",
    .op = "onnx::MatMul",
    .opsets = {9, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::BatchMatMulV2", .rewrite = has_matrices},
            {.op = "aten::matmul"},
            {0},
        },
};
