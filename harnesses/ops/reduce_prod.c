#include "harnesses/families/reductions.h"

#include <math.h>

static double growth(double value) {
    return fmax(rk_finite_magnitude(value), 1);
}

static double shrinkage(double value) {
    return value == 0 || !isfinite(value) ? 1 : fmin(fabs(value), 1);
}

/* A result is compared only if no order of its factors overflows or underflows on the way. */
static void tolerance(rk_tolerance *query) {
    const rk_array *result = query->reference->items;
    const double *highs = rk_run_mapped(query, query->item->op, growth);
    const double *lows = rk_run_mapped(query, query->item->op, shrinkage);
    double *bounds = query->bounds.items[0].values, factors = rk_reduced_count(query);
    double drift = expm1((factors + 1) * rk_dtype_epsilon(result->dtype));
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        bool fits = highs && lows && drift < 1 &&
                    isfinite(rk_sum_error(result->dtype, highs[i], factors, 0)) &&
                    lows[i] > 2 * rk_dtype_tiny(result->dtype);
        bounds[i] = fits ? drift * rk_finite_magnitude(rk_array_real(result, i)) : INFINITY;
    }
}

static bool along_one_axis(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!rk_reduction_to_aten(arena, home, native) || rk_case_attr(native, "dim")->count != 1)
        return false;
    rk_case_set_int(arena, native, "dim", rk_case_attr(native, "dim")->ints[0]);
    rk_keep_integer_dtype(arena, native);
    return true;
}

const rk_operator rk_op_reduce_prod = {
    .name = "reduce_prod",
    .op = "onnx::ReduceProd",
    .opsets = {11, 13, 18},
    .traits = RK_WIDENS,
    .generate = rk_generate_arithmetic_reduction,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Prod", .rewrite = rk_reduction_to_tf},
            {.op = "aten::prod.dim_int", .rewrite = along_one_axis},
            {0},
        },
};
