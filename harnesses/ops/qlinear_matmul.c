#include "harnesses/families/integer_products.h"

enum { A, A_SCALE, A_ZERO, B, B_SCALE, B_ZERO, Y_SCALE, Y_ZERO };

static const size_t scales[] = {A_SCALE, B_SCALE, Y_SCALE};

/* Powers of two give exact ties. */
static void add_scale(rk_draft *draft, rk_dtype dtype, rk_shape shape, bool exact, int exponent) {
    if (rk_one_in(draft, 16))
        rk_add_array(draft, dtype, shape);
    else
        rk_add_multiples(draft, dtype, shape, 1, exact ? 2 : 100, ldexp(exact ? 1 : 0.03, exponent));
}

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_one_in(draft, 8) ? rk_pick_dtype_since(draft, RK_FLOATS & ~RK_ONLY(RK_FLOAT64),
                                                               ~RK_ONLY(RK_FLOAT32), 21)
                                         : RK_FLOAT32;
    rk_factor factors[2];
    rk_pick_factors(draft, factors);
    bool exact = rk_one_in(draft, 3);
    for (size_t side = 0; side < 2; side++) {
        rk_add_bytes(draft, factors[side].dtype, factors[side].shape);
        add_scale(draft, dtype, factors[side].parameters, exact, -4);
        rk_add_bytes(draft, factors[side].dtype, factors[side].parameters);
    }
    add_scale(draft, dtype, RK_SCALAR_SHAPE, exact, (int)rk_pick(draft, -7, 2));
    rk_add_bytes(draft, factors[rk_one_in(draft, 8)].dtype, RK_SCALAR_SHAPE);
}

static int64_t depth_of(const rk_case *item) {
    const rk_shape *shape = &rk_case_input(item, A)->shape;
    return shape->dims[shape->rank - 1];
}

static bool all_scales(const rk_case *item, bool (*test)(double scale)) {
    for (size_t k = 0; k < RK_COUNT(scales); k++) {
        const rk_array *array = rk_case_input(item, scales[k]);
        for (int64_t i = 0, count = rk_array_count(array); i < count; i++)
            if (!test(rk_array_real(array, i)))
                return false;
    }
    return true;
}

static bool is_usual(double scale) {
    return scale > 0x1p-30 && scale < 0x1p30;
}

static bool is_power_of_two(double scale) {
    return frexp(scale, &(int){0}) == 0.5;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    if (!all_scales(item, is_usual))
        return "a scale is not positive, or the three together may overflow";
    return depth_of(item) > INT32_MAX / (255 * 255) ? "the sum may overflow" : NULL;
}

/* The results if the three scales together were `factor` times smaller. NULL if over budget. */
static const rk_array *rescaled(rk_tolerance *query, double factor) {
    rk_case item = rk_case_copy(query->arena, query->item);
    for (size_t k = 0; k < RK_COUNT(scales); k++)
        *rk_case_input(&item, scales[k]) =
            rk_array_cast(query->arena, rk_case_input(&item, scales[k]), RK_FLOAT32);
    rk_array *scale = rk_case_input(&item, Y_SCALE);
    *scale = rk_array_filled(query->arena, RK_FLOAT32, scale->shape,
                             (rk_scalar){.real = rk_array_real(scale, 0) * factor});
    rk_arrays outputs;
    return rk_reference_run(query->arena, &item, 0, &outputs, NULL) == RK_OK ? outputs.items : NULL;
}

/* Only a result that lies next to a tie may differ, and by just the steps that rounding the scales explains.
 */
static void tolerance(rk_tolerance *query) {
    rk_dtype dtype = rk_case_input(query->item, Y_SCALE)->dtype;
    if (dtype == RK_FLOAT32 && depth_of(query->item) <= (1 << 24) / (255 * 255) &&
        all_scales(query->item, is_power_of_two))
        return;
    double drift = 4 * rk_dtype_epsilon(dtype), *bounds = query->bounds.items->values;
    const rk_array *one = rescaled(query, 1 - drift), *other = rescaled(query, 1 + drift);
    for (int64_t i = 0, count = rk_array_count(query->bounds.items); i < count; i++)
        bounds[i] = one && other ? fabs(rk_array_real(one, i) - rk_array_real(other, i)) : INFINITY;
}

const rk_operator rk_op_qlinear_matmul = {
    .name = "qlinear_matmul",
    .op = "onnx::QLinearMatMul",
    .opsets = {10, 21},
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
};
