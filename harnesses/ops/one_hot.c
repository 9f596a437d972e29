#include "harnesses/families/shape.h"

#include <math.h>

/* Libraries implement few mixes of the three dtypes, and most of those have int64 in them. */
static rk_dtype pick_number_dtype(rk_draft *draft) {
    return rk_one_in(draft, 2) ? rk_pick_dtype(draft, RK_NUMBERS & ~RK_ONLY(RK_BFLOAT16)) : RK_INT64;
}

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 0, 5);
    int64_t depth = rk_pick_extent(draft, rk_shape_count(&shape) > 100 ? 4 : 33);
    depth += depth == 0;
    rk_dtype dtype = pick_number_dtype(draft);
    if (rk_one_in(draft, 6))
        rk_add_array(draft, dtype, shape);
    else if (rk_one_in(draft, 3))
        rk_add_between(draft, dtype, shape, -depth - 1, depth);
    else
        rk_add_between(draft, dtype, shape, 0, depth - 1);
    dtype = pick_number_dtype(draft);
    rk_add_ints(draft, dtype, rk_one_in(draft, 3) ? RK_SHAPE(1) : RK_SCALAR_SHAPE, &depth);
    dtype = rk_pick_dtype(draft, RK_REALS & ~RK_ONLY(RK_BFLOAT16));
    if (rk_one_in(draft, 2))
        rk_add_array(draft, dtype, RK_SHAPE(2));
    else
        rk_add_ints(draft, dtype, RK_SHAPE(2), (const int64_t[]){0, 1});
    if (rk_one_in(draft, 2))
        rk_draw_axis_attr(draft, shape.rank + 1, -1);
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    for (size_t input = 0; input < 2; input++) {
        const rk_array *array = rk_case_input(item, input);
        for (int64_t i = 0, count = rk_array_stored(array);
             !rk_dtype_in(array->dtype, RK_SIGNED) && i < count; i++)
            if (!(fabs(rk_array_real(array, i)) < 0x1p63))
                return "the cast to int64 is out of range";
    }
    return NULL;
}

/* Only ONNX counts indices in [-depth, 0) from the back. */
static bool read_plain_call(const rk_case *home, int64_t *depth) {
    const rk_array *indices = rk_case_input(home, 0), *classes = rk_case_input(home, 1),
                   *values = rk_case_input(home, 2);
    if (!indices || !classes || !values || rk_array_count(classes) != 1 || rk_array_count(values) != 2)
        return false;
    *depth = rk_array_int(classes, 0);
    for (int64_t i = 0, count = rk_array_stored(indices); *depth > 0 && i < count; i++)
        if (rk_array_int(indices, i) < 0 && rk_array_int(indices, i) >= -*depth)
            return false;
    return rk_dtype_in(indices->dtype, RK_INTEGERS);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    int64_t depth, axis = rk_case_int(home, "axis", -1);
    if (!read_plain_call(home, &depth) || depth < INT32_MIN || depth > INT32_MAX)
        return false;
    const rk_array *values = rk_case_input(home, 2);
    rk_array scalar = rk_array_of_ints(arena, RK_INT32, RK_SCALAR_SHAPE, &depth);
    rk_keep_inputs(native, 1);
    rk_case_add_input(arena, native, &scalar);
    for (int on = 1; on >= 0; on--) {
        scalar = rk_array_new(arena, values->dtype, RK_SCALAR_SHAPE);
        rk_array_set(&scalar, 0, rk_array_get(values, on));
        rk_case_add_input(arena, native, &scalar);
    }
    rk_case_set_int(arena, native, "axis", axis < -1 ? axis + rk_case_input(home, 0)->shape.rank + 1 : axis);
    return true;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    int64_t depth, axis = rk_case_int(home, "axis", -1);
    if (!read_plain_call(home, &depth) || (axis != -1 && axis != rk_case_input(home, 0)->shape.rank))
        return false;
    const rk_array *values = rk_case_input(home, 2);
    rk_case_set_int(arena, native, "num_classes", depth);
    *rk_case_input(native, 0) = rk_array_cast(arena, rk_case_input(home, 0), RK_INT64);
    return rk_array_real(values, 0) == 0 && rk_array_real(values, 1) == 1 && rk_keep_inputs(native, 1);
}

static void arrange_for_aten(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)home;
    if (!bounds)
        outputs->items[0] = rk_array_cast(arena, &outputs->items[0], RK_INT64);
}

const rk_operator rk_op_one_hot = {
    .name = "one_hot",
    .op = "onnx::OneHot",
    .opsets = {11},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::OneHot", .rewrite = to_tf},
            {.op = "aten::one_hot", .rewrite = to_aten, .arrange = arrange_for_aten},
            {0},
        },
};
