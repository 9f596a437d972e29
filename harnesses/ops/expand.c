#include "harnesses/families/shape.h"

#include <string.h>

static void generate(rk_draft *draft) {
    rk_shape whole = rk_pick_shape(draft, 0, 6), from = rk_pick_broadcast(draft, &whole);
    if (from.rank > 0 && !rk_one_in(draft, 4))
        from.dims[rk_pick(draft, 0, from.rank - 1)] = 1;
    rk_add_movable(draft, from);
    rk_shape shape = rk_pick_broadcast(draft, &whole);
    rk_add_ints(draft, RK_INT64, RK_SHAPE(shape.rank), shape.dims);
}

/* Only ONNX lets the input widen the requested shape. One that does not fit stays as it is. */
static bool result_shape(const rk_case *home, rk_ints *dims) {
    const rk_array *input = rk_case_input(home, 0);
    if (!input || !rk_input_ints(home, 1, dims) || dims->count > RK_MAX_RANK)
        return false;
    rk_shape shape = {.rank = dims->count};
    memcpy(shape.dims, dims->items, (size_t)shape.rank * sizeof *shape.dims);
    rk_shape_broadcast(&shape, &input->shape, &shape);
    dims->count = shape.rank;
    memcpy(dims->items, shape.dims, sizeof shape.dims);
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints dims;
    if (!result_shape(home, &dims) || !rk_keep_inputs(native, 1))
        return false;
    rk_append_ints(arena, native, &dims);
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints dims;
    return result_shape(home, &dims) && rk_pass_ints_as_attr(arena, native, "size", &dims);
}

const rk_operator rk_op_expand = {
    .name = "expand",
    .op = "onnx::Expand",
    .opsets = {8, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::BroadcastTo", .rewrite = to_tf},
            {.op = "aten::expand", .rewrite = to_aten},
            {0},
        },
};
