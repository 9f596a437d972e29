#include "harnesses/families/quantization.h"

static void generate(rk_draft *draft) {
    rk_dtype x = rk_pick_dtype_since(draft, RK_SCALE_DTYPES, ~RK_ONLY(RK_FLOAT32), 19), scale = x;
    if (rk_one_in(draft, 8)) {
        x = rk_pick_dtype(draft, RK_SCALE_DTYPES | RK_ONLY(RK_INT32));
        scale = rk_pick_dtype(draft, RK_SCALE_DTYPES | RK_ONLY(RK_INT32));
        rk_need_opset(draft, 23);
    }
    rk_dtype y = rk_pick_quantized_dtype(draft, RK_SHORT_INTEGERS);
    bool has_zero_point = !rk_one_in(draft, 4);
    rk_add_quantization(draft, x, scale, has_zero_point ? y : RK_NO_DTYPE);
    if (has_zero_point ? rk_one_in(draft, 8) : y != RK_UINT8) {
        rk_need_opset(draft, 21);
        rk_case_set_int(draft->arena, draft->item, "output_dtype", y);
    }
    if (rk_one_in(draft, 12)) {
        rk_need_opset(draft, 19);
        rk_case_set_int(draft->arena, draft->item, "saturate", rk_pick(draft, 0, 1));
    }
    if (rk_one_in(draft, 12)) {
        rk_need_opset(draft, 23);
        rk_case_set_int(draft->arena, draft->item, "precision", rk_pick_dtype(draft, RK_FLOATS));
    }
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    return rk_case_input(item, 1)->dtype == RK_INT32 ? "the spec does not say how a division in int32 rounds"
                                                     : NULL;
}

/* The range and the precision that all the dtypes in which a library might divide have in common. */
typedef struct arithmetic {
    double epsilon, tiny, huge;
} arithmetic;

static arithmetic arithmetic_of(const rk_element *element) {
    rk_dtype precision = rk_dtype_parse(rk_case_string(element->item, "precision", ""));
    const rk_dtype dtypes[] = {RK_FLOAT32, element->x_dtype, rk_case_input(element->item, 1)->dtype,
                               (rk_dtype)rk_case_int(element->item, "precision", precision)};
    arithmetic common = {.huge = INFINITY};
    for (size_t i = 0; i < RK_COUNT(dtypes); i++)
        if (rk_dtype_in(dtypes[i], RK_FLOATS)) {
            common.epsilon = fmax(common.epsilon, rk_dtype_epsilon(dtypes[i]));
            common.tiny = fmax(common.tiny, rk_dtype_tiny(dtypes[i]));
            common.huge = fmin(common.huge, rk_dtype_huge(dtypes[i]));
        }
    return common;
}

static bool is_exact(double value, const arithmetic *common) {
    double digits = 2 * frexp(value, &(int){0}) / common->epsilon;
    return digits == trunc(digits);
}

/* An element is compared where every sound division rounds to the same step. */
static double bound(const rk_element *element) {
    arithmetic common = arithmetic_of(element);
    double size = fabs(element->x), scale = fabs(element->y), steps = size / scale;
    bool odd_x = isnan(size) || (size != 0 && size < common.tiny) || (isfinite(size) && size > common.huge);
    if (odd_x || !(scale >= common.tiny && scale <= 1 / common.tiny))
        return INFINITY;
    if (steps > ldexp(2, 8 * (int)rk_dtype_size(element->dtype)))
        return 0; /* saturated, whatever the zero point */
    /* A division of exact numbers gives an exact half exactly, and the spec sends that to the even step. */
    if (2 * steps == trunc(2 * steps) && steps * common.epsilon < 0.5 && fma(steps, scale, -size) == 0 &&
        is_exact(size, &common) && is_exact(scale, &common))
        return 0;
    double error = 3 * common.epsilon * steps;
    return floor(steps - error + 0.5) == floor(steps + error + 0.5) ? 0 : INFINITY;
}

static void tolerance(rk_tolerance *query) {
    rk_bound_by_scale(query, bound);
}

const rk_operator rk_op_quantize_linear = {
    .name = "quantize_linear",
    .op = "onnx::QuantizeLinear",
    .opsets = {10, 13, 19, 21},
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
};
