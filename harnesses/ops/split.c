#include "harnesses/families/shape.h"

static int64_t usual_length(int64_t extent, int64_t count) {
    return extent / count + (extent % count != 0);
}

static void generate(rk_draft *draft) {
    enum { MOST_PARTS = 6 };
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_add_movable(draft, shape);
    int64_t left = shape.dims[rk_draw_axis_attr(draft, shape.rank, 0)], count = rk_pick(draft, 1, MOST_PARTS);
    if (!rk_one_in(draft, 3)) {
        int64_t lengths[MOST_PARTS];
        for (int64_t i = 0; i < count; left -= lengths[i++])
            lengths[i] = i + 1 < count ? rk_pick_extent(draft, left) : left;
        rk_add_ints(draft, RK_INT64, RK_SHAPE(count), lengths);
    } else if (draft->item->opset < 18) {
        while (left % count != 0)
            count--;
    } else {
        while (usual_length(left, count) * (count - 1) > left)
            count--;
        rk_case_set_int(draft->arena, draft->item, "num_outputs", count);
    }
    draft->item->outputs = (size_t)count;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    const rk_array *last = &reference->items[reference->count - 1];
    bool vanishes = rk_array_count(last) == 0 && !rk_shape_equal(&last->shape, &reference->items[0].shape);
    return vanishes && !rk_case_input(item, 1)
               ? "the spec lets the last part be smaller, but does not say empty"
               : NULL;
}

static bool read_lengths(const rk_case *home, rk_ints *lengths) {
    if (rk_case_input(home, 1))
        return rk_input_ints(home, 1, lengths);
    const rk_array *input = rk_case_input(home, 0);
    int64_t axis = rk_case_int(home, "axis", 0),
            count = rk_case_int(home, "num_outputs", (int64_t)home->outputs);
    if (!input || axis < -input->shape.rank || axis >= input->shape.rank || count < 1 ||
        count > (int64_t)RK_COUNT(lengths->items))
        return false;
    int64_t left = input->shape.dims[axis < 0 ? axis + input->shape.rank : axis],
            usual = usual_length(left, count);
    for (lengths->count = 0; lengths->count < count; left -= lengths->items[lengths->count++])
        lengths->items[lengths->count] = lengths->count + 1 < count ? usual : left;
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints lengths;
    int64_t axis = rk_case_int(home, "axis", 0);
    if (axis < INT32_MIN || axis > INT32_MAX || !read_lengths(home, &lengths) || !rk_keep_inputs(native, 1))
        return false;
    rk_append_ints(arena, native, &lengths);
    rk_array narrow_axis = rk_array_of_ints(arena, RK_INT32, RK_SCALAR_SHAPE, &axis);
    rk_case_add_input(arena, native, &narrow_axis);
    rk_case_set_int(arena, native, "num_split", lengths.count);
    native->outputs = 0;
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints lengths;
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", 0));
    native->outputs = 0;
    return read_lengths(home, &lengths) && rk_pass_ints_as_attr(arena, native, "split_sizes", &lengths);
}

const rk_operator rk_op_split = {
    .name = "split",
    .op = "onnx::Split",
    .opsets = {13, 18},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::SplitV", .rewrite = to_tf},
            {.op = "aten::split_with_sizes", .rewrite = to_aten},
            {0},
        },
};
