#include "harnesses/families/elementwise.h"
#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_dtypes allowed = RK_FLOATS | (RK_INTEGERS & ~RK_SHORT_INTEGERS);
    rk_dtype dtype = rk_pick_dtype_since(draft, allowed, RK_BFLOAT, 16);
    rk_shape shape = rk_pick_shape(draft, 0, 6), slope = rk_pick_broadcast(draft, &shape);
    if (shape.rank > 1 && rk_one_in(draft, 3)) {
        slope.rank = shape.rank - 1;
        for (int axis = 0; axis < slope.rank; axis++)
            slope.dims[axis] = axis == 0 ? shape.dims[1] : 1;
    }
    rk_add_array(draft, dtype, shape);
    rk_add_array(draft, dtype, slope);
}

/* aten::prelu takes one slope, or a vector of them along axis 1. */
static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *x = rk_case_input(home, 0), *slope = rk_case_input(home, 1);
    if (!x || !slope)
        return false;
    int64_t count = rk_array_count(slope);
    int channels = slope->shape.rank - x->shape.rank + 1;
    bool per_channel = channels >= 0 && channels < slope->shape.rank && slope->shape.dims[channels] == count;
    if (count > RK_DRAFT_ELEMENTS || (count != 1 && !per_channel))
        return false;
    if (slope->shape.rank > 1)
        *rk_case_input(native, 1) = rk_array_resized(arena, slope, RK_SHAPE(count));
    return true;
}

/* tf::LeakyRelu takes one slope, as a float32 attribute. */
static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *slope = rk_case_input(home, 1);
    return slope && rk_dtype_in(slope->dtype, RK_FLOATS & ~RK_ONLY(RK_FLOAT64)) &&
           rk_pass_scalar_as_attr(arena, native, "alpha", slope) && rk_keep_inputs(native, 1);
}

/* As max(x, 0) + slope min(x, 0), a slope that is not finite spoils the positive side too. */
static double bound(const rk_element *element) {
    if (!isfinite(element->y))
        return INFINITY;
    return element->x < 0 ? rk_rounding(element, element->x * element->y, 1) : 0;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_each(query, bound);
}

const rk_operator rk_op_prelu = {
    .name = "prelu",
    .op = "onnx::PRelu",
    .opsets = {9, 16},
    .traits = RK_ELEMENTWISE | RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::LeakyRelu", .rewrite = to_tf},
            {.op = "aten::prelu", .rewrite = to_aten},
            {0},
        },
};
