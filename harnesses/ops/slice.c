#include "harnesses/families/shape.h"

/* Any integer is a valid bound, and any but 0 a valid step. */
static int64_t pick_far(rk_draft *draft, rk_dtype dtype) {
    int64_t edge = rk_pick_edge(draft), most = rk_scalar_highest(dtype).sint;
    return edge > most ? most : edge < -most - 1 ? -most - 1 : edge;
}

/* Mostly a way to write `place`, which is in [-1, extent]; sometimes any bound. */
static int64_t pick_bound(rk_draft *draft, rk_dtype dtype, int64_t extent, int64_t place) {
    if (rk_one_in(draft, 8))
        return rk_one_in(draft, 2) ? pick_far(draft, dtype) : rk_pick(draft, -extent - 2, extent + 2);
    return place < 0 || (place < extent && rk_one_in(draft, 3)) ? place - extent : place;
}

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_add_movable(draft, shape);
    rk_dtype dtype = rk_pick_dtype(draft, RK_INDICES);
    bool has_axes = !rk_one_in(draft, 4), has_steps = !rk_one_in(draft, 4);
    int count = has_axes ? (int)rk_pick(draft, 1, shape.rank) : shape.rank;
    int64_t axes[RK_MAX_RANK], written[RK_MAX_RANK], starts[RK_MAX_RANK], ends[RK_MAX_RANK],
        steps[RK_MAX_RANK];
    rk_draw_distinct_axes(draft, shape.rank, count, axes, written);
    for (int i = 0; i < count; i++) {
        int64_t extent = shape.dims[has_axes ? axes[i] : i];
        int64_t step = !has_steps ? 1 : rk_one_in(draft, 12) ? pick_far(draft, dtype) : rk_pick(draft, -3, 3);
        steps[i] = step ? step : 1;
        int64_t first = rk_pick(draft, 0, (extent - 1) / 2);
        int64_t last = extent - 1 - rk_pick(draft, 0, extent / 2);
        starts[i] = pick_bound(draft, dtype, extent, step < 0 ? last : first);
        ends[i] = pick_bound(draft, dtype, extent, step < 0 ? first - 1 : last + 1);
    }
    rk_add_ints(draft, dtype, RK_SHAPE(count), starts);
    rk_add_ints(draft, dtype, RK_SHAPE(count), ends);
    if (has_axes)
        rk_add_ints(draft, dtype, RK_SHAPE(count), written);
    else if (has_steps)
        rk_add_omitted(draft);
    if (has_steps)
        rk_add_ints(draft, dtype, RK_SHAPE(count), steps);
}

typedef struct cuts {
    rk_ints starts, ends, axes, steps;
} cuts;

static bool read_cuts(const rk_case *item, cuts *cut) {
    if (!rk_input_ints(item, 1, &cut->starts) || !rk_input_ints(item, 2, &cut->ends))
        return false;
    int count = cut->steps.count = cut->starts.count;
    for (int i = 0; i < count; i++)
        cut->steps.items[i] = 1;
    return rk_input_axes(item, 3, count, &cut->axes) &&
           (!rk_case_input(item, 4) || rk_input_ints(item, 4, &cut->steps)) && cut->ends.count == count &&
           cut->steps.count == count;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    cuts cut;
    int count = read_cuts(item, &cut) ? cut.axes.count : 0;
    for (int i = 0; i < count; i++) {
        if (cut.steps.items[i] > 0)
            continue;
        if (cut.starts.items[i] < -rk_case_input(item, 0)->shape.dims[cut.axes.items[i]])
            return "the spec and NumPy, which it cites, differ on a backward start before the axis";
    }
    return NULL;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    cuts cut;
    if (!read_cuts(home, &cut) || !rk_keep_inputs(native, 1))
        return false;
    const rk_shape *shape = &rk_case_input(home, 0)->shape;
    rk_ints begin = {.count = shape->rank}, end = begin, strides = begin;
    for (int axis = 0; axis < shape->rank; axis++) {
        end.items[axis] = shape->dims[axis];
        strides.items[axis] = 1;
    }
    for (int i = 0; i < cut.axes.count; i++) {
        int64_t axis = cut.axes.items[i];
        begin.items[axis] = cut.starts.items[i];
        end.items[axis] = cut.ends.items[i];
        strides.items[axis] = cut.steps.items[i];
    }
    rk_append_ints(arena, native, &begin);
    rk_append_ints(arena, native, &end);
    rk_append_ints(arena, native, &strides);
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    cuts cut;
    if (!read_cuts(home, &cut) || cut.axes.count != 1 || cut.steps.items[0] < 0)
        return false;
    rk_case_set_int(arena, native, "dim", cut.axes.items[0]);
    rk_case_set_int(arena, native, "start", cut.starts.items[0]);
    rk_case_set_int(arena, native, "end", cut.ends.items[0]);
    rk_case_set_int(arena, native, "step", cut.steps.items[0]);
    return rk_keep_inputs(native, 1);
}

const rk_operator rk_op_slice = {
    .name = "slice",
    .op = "onnx::Slice",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::StridedSlice", .rewrite = to_tf},
            {.op = "aten::slice.Tensor", .rewrite = to_aten},
            {0},
        },
};
