#include "harnesses/families/reductions.h"

#include <math.h>

static void generate(rk_draft *draft) {
    const rk_array *x = rk_add_lanes(draft, RK_ARITHMETIC, 1, 14);
    if (x->dtype == RK_FLOAT16)
        draft->item->opset = 14;
    int64_t axis = rk_pick_axis(draft, x->shape.rank);
    rk_add_ints(draft, rk_pick_dtype(draft, RK_INDICES), RK_SCALAR_SHAPE, &axis);
    rk_maybe_set_flag(draft, "exclusive");
    rk_maybe_set_flag(draft, "reverse");
}

/* Each sum may be built on the one stored before it, so steps round in the dtype itself. */
static void tolerance(rk_tolerance *query) {
    const rk_array *x = rk_case_input(query->item, 0);
    int64_t axis = rk_array_int(rk_case_input(query->item, 1), 0);
    const double *sizes = rk_run_mapped(query, query->item->op, rk_finite_magnitude);
    double *bounds = query->bounds.items[0].values,
           terms = (double)x->shape.dims[axis < 0 ? axis + x->shape.rank : axis];
    for (int64_t i = 0, count = rk_array_count(x); i < count; i++)
        bounds[i] = rk_sum_error(x->dtype, sizes ? sizes[i] : INFINITY, terms, rk_dtype_epsilon(x->dtype));
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_bool(arena, native, "exclusive", rk_case_int(home, "exclusive", 0));
    rk_case_set_bool(arena, native, "reverse", rk_case_int(home, "reverse", 0));
    return home->input_count == 2;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *axis = rk_case_input(home, 1);
    if (!axis || rk_array_count(axis) != 1)
        return false;
    native->input_count = 1;
    rk_case_set_int(arena, native, "dim", rk_array_int(axis, 0));
    rk_keep_integer_dtype(arena, native);
    return !rk_case_int(home, "exclusive", 0) && !rk_case_int(home, "reverse", 0);
}

const rk_operator rk_op_cum_sum = {
    .name = "cum_sum",
    .op = "onnx::CumSum",
    .opsets = {11, 14},
    .traits = RK_WIDENS,
    .generate = generate,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Cumsum", .rewrite = to_tf},
            {.op = "aten::cumsum", .rewrite = to_aten},
            {0},
        },
};
