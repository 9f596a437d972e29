#include "harnesses/families/shape.h"

/* The same count, with dimensions shuffled, halved, merged and added. */
static rk_shape regrouped(rk_draft *draft, const rk_shape *from) {
    int64_t order[RK_MAX_RANK];
    rk_pick_order(draft, order, from->rank);
    rk_shape shape = RK_SCALAR_SHAPE;
    for (int i = 0; i < from->rank; i++) {
        int64_t extent = from->dims[order[i]];
        if (extent % 2 == 0 && rk_one_in(draft, 3)) {
            shape.dims[shape.rank++] = 2;
            extent /= 2;
        }
        if ((shape.rank > 0 || extent == 1) && rk_one_in(draft, 3))
            shape.dims[shape.rank ? shape.rank - 1 : 0] *= extent;
        else
            shape.dims[shape.rank++] = extent;
    }
    if (rk_one_in(draft, 4))
        shape.dims[shape.rank++] = 1;
    return shape;
}

static void generate(rk_draft *draft) {
    rk_shape from = rk_pick_shape(draft, 0, 6);
    rk_add_movable(draft, from);
    rk_shape shape = regrouped(draft, &from);
    bool empty = rk_shape_count(&from) == 0, allow_zero = empty || rk_one_in(draft, 6);
    if (allow_zero || rk_one_in(draft, 8)) {
        rk_need_opset(draft, 14);
        rk_case_set_int(draft->arena, draft->item, "allowzero", allow_zero);
    }
    for (int axis = 0; !allow_zero && axis < shape.rank && axis < from.rank; axis++)
        if (shape.dims[axis] == from.dims[axis] && rk_one_in(draft, 3))
            shape.dims[axis] = 0;
    if (!empty && shape.rank > 0 && rk_one_in(draft, 3))
        shape.dims[rk_pick(draft, 0, shape.rank - 1)] = -1;
    rk_add_ints(draft, RK_INT64, RK_SHAPE(shape.rank), shape.dims);
}

/* Outside ONNX a zero is always a zero. */
static bool literal_shape(const rk_case *home, rk_ints *shape) {
    const rk_array *data = rk_case_input(home, 0);
    if (!data || !rk_input_ints(home, 1, shape))
        return false;
    for (int axis = 0; axis < shape->count && axis < data->shape.rank; axis++)
        if (shape->items[axis] == 0 && !rk_case_int(home, "allowzero", 0))
            shape->items[axis] = data->shape.dims[axis];
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints shape;
    if (!literal_shape(home, &shape) || !rk_keep_inputs(native, 1))
        return false;
    rk_append_ints(arena, native, &shape);
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints shape;
    return literal_shape(home, &shape) && rk_pass_ints_as_attr(arena, native, "shape", &shape);
}

const rk_operator rk_op_reshape = {
    .name = "reshape",
    .op = "onnx::Reshape",
    .opsets = {7, 13, 14, 21},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Reshape", .rewrite = to_tf},
            {.op = "aten::reshape", .rewrite = to_aten},
            {0},
        },
};
