#include "harnesses/families/reductions.h"

#include <math.h>

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)item;
    return rk_dtype_in(reference->items[0].dtype, RK_FLOATS) ? NULL
                                                             : "the spec does not say how integers round";
}

static void tolerance(rk_tolerance *query) {
    rk_dtype dtype = query->reference->items[0].dtype;
    double terms = rk_reduced_count(query);
    if (rk_dtype_in(dtype, RK_FLOATS))
        rk_tolerate_ulps(query, 4,
                         4 + log1p(terms) +
                             rk_counted_terms(terms) * rk_accumulator_epsilon(dtype, terms) /
                                 rk_dtype_epsilon(dtype));
}

const rk_operator rk_op_reduce_log_sum_exp = {
    .name = "reduce_log_sum_exp",
    .op = "onnx::ReduceLogSumExp",
    .opsets = {11, 13, 18},
    .traits = RK_WIDENS,
    .generate = rk_generate_arithmetic_reduction,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::logsumexp", .rewrite = rk_reduction_to_aten},
            {0},
        },
};
