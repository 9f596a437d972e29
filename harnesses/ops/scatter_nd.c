#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    bool distinct = rk_draw_scatter_reduction(draft);
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_dtype dtype = rk_add_movable(draft, shape);
    rk_add_array(draft, dtype, rk_add_index_tuples(draft, &shape, 0, distinct));
}

/* A tf:: operator reads 1-d indices as many tuples of one item, where ONNX reads one tuple. */
static bool fits_tf(rk_arena *arena, const rk_case *home, const char *reduction) {
    const rk_array *indices = rk_case_input(home, 1);
    return rk_scatter_reduces_by(home, reduction) && indices && indices->shape.rank != 1 &&
           !rk_relies_on_negative_indices(arena, home);
}

static bool to_update(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)native;
    return fits_tf(arena, home, "none");
}

static bool to_add(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)native;
    return fits_tf(arena, home, "add");
}

static bool to_max(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)native;
    return fits_tf(arena, home, "max");
}

static bool to_min(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)native;
    return fits_tf(arena, home, "min");
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    bool adds = rk_scatter_reduces_by(home, "add");
    rk_case_set_bool(arena, native, "accumulate", adds);
    return (adds || rk_scatter_reduces_by(home, "none")) && rk_split_index_tuples(arena, native);
}

const rk_operator rk_op_scatter_nd = {
    .name = "scatter_nd",
    .op = "onnx::ScatterND",
    .opsets = {11, 13, 16, 18},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = rk_scatter_undefined,
    .tolerance = rk_scatter_tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::TensorScatterUpdate", .rewrite = to_update},
            {.op = "tf::TensorScatterAdd", .rewrite = to_add},
            {.op = "tf::TensorScatterMax", .rewrite = to_max},
            {.op = "tf::TensorScatterMin", .rewrite = to_min},
            {.op = "aten::index_put", .rewrite = to_aten},
            {0},
        },
};
