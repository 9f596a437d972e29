#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_REALS), index_dtype = rk_pick_dtype(draft, RK_INDICES);
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    int64_t dim = rk_pick_axis(draft, shape.rank ? shape.rank : 1);
    int64_t extent = shape.rank ? shape.dims[dim < 0 ? dim + shape.rank : dim] : 1;
    int64_t count = shape.rank == 0 ? 1 : rk_pick_extent(draft, extent ? 40 : 0);
    rk_shape index_shape = count == 1 && rk_one_in(draft, 3) ? RK_SCALAR_SHAPE : RK_SHAPE(count);
    rk_add_array(draft, dtype, shape);
    rk_add_between(draft, index_dtype, index_shape, 0, extent - 1);
    rk_case_set_int(draft->arena, draft->item, "dim", dim);
}

/* A gather is the same for a 1-d index into a tensor that has an axis. */
static bool is_gather(const rk_case *home) {
    const rk_array *self = rk_case_input(home, 0), *index = rk_case_input(home, 1);
    return home->input_count == 2 && self && index && self->shape.rank > 0 && index->shape.rank == 1;
}

static bool to_onnx(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "axis", rk_case_int(home, "dim", 0));
    return is_gather(home);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!is_gather(home))
        return false;
    rk_append_int(arena, native, rk_case_int(home, "dim", 0));
    return true;
}

const rk_operator rk_op_index_select = {
    .name = "index_select",
    .op = "aten::index_select",
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "onnx::Gather", .opset = 13, .rewrite = to_onnx},
            {.op = "tf::GatherV2", .rewrite = to_tf},
            {0},
        },
};
