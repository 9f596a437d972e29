#include "harnesses/families/quantization.h"

static void generate(rk_draft *draft) {
    rk_dtype x = rk_pick_quantized_dtype(draft, RK_SHORT_INTEGERS | RK_ONLY(RK_INT32));
    rk_dtype scale = rk_pick_dtype_since(draft, RK_SCALE_DTYPES, ~RK_ONLY(RK_FLOAT32), 19);
    rk_add_quantization(draft, x, scale, rk_one_in(draft, 4) ? RK_NO_DTYPE : x);
    if (rk_one_in(draft, 8)) {
        rk_need_opset(draft, 23);
        rk_case_set_int(draft->arena, draft->item, "output_dtype", rk_pick_dtype(draft, RK_SCALE_DTYPES));
    }
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    const rk_array *zero_point = rk_case_input(item, 2);
    for (int64_t i = 0; zero_point && zero_point->dtype == RK_INT32 && i < rk_array_stored(zero_point); i++)
        if (rk_array_int(zero_point, i) != 0)
            return "the zero point of an int32 input is not 0";
    return NULL;
}

/* Both factors may be cast to the result's dtype first, where either can leave the range. */
static double bound(const rk_element *element) {
    double scale = fabs(element->y), half_range = rk_dtype_huge(element->dtype) / 2;
    if (!(scale >= rk_dtype_tiny(element->dtype) && scale <= half_range) ||
        fabs(element->result) > half_range * fmin(scale, 1))
        return INFINITY;
    return rk_ulps(element, 3, 0);
}

static void tolerance(rk_tolerance *query) {
    rk_bound_by_scale(query, bound);
}

const rk_operator rk_op_dequantize_linear = {
    .name = "dequantize_linear",
    .op = "onnx::DequantizeLinear",
    .opsets = {10, 13, 19, 21},
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
};
