#include "harnesses/families/reductions.h"

#include <math.h>

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    bool empty = rk_array_count(rk_case_input(item, 0)) == 0 && rk_array_count(reference->items) > 0;
    return empty ? "the mean of no elements" : NULL;
}

static double itself(double value) {
    return value;
}

static void tolerance(rk_tolerance *query) {
    rk_tolerate_reduced_sum(query, rk_reduced_count(query));
    if (!rk_dtype_in(query->reference->items[0].dtype, RK_SIGNED))
        return;
    /* The spec does not say which way a negative fraction goes. */
    const double *means = rk_run_mapped(query, "onnx::ReduceMean", itself);
    double *bounds = query->bounds.items[0].values;
    for (int64_t i = 0, count = rk_array_count(query->reference->items); i < count; i++)
        if (!means || (means[i] < 0 && (means[i] != trunc(means[i]) || means[i] < -0x1p32)))
            bounds[i] = INFINITY;
}

const rk_operator rk_op_reduce_mean = {
    .name = "reduce_mean",
    .op = "onnx::ReduceMean",
    .opsets = {11, 13, 18},
    .traits = RK_WIDENS,
    .generate = rk_generate_arithmetic_reduction,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Mean", .rewrite = rk_reduction_to_tf},
            {.op = "aten::mean.dim", .rewrite = rk_reduction_to_aten},
            {0},
        },
};
