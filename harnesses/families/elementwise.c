#include "harnesses/families/elementwise.h"

rk_dtype rk_pick_dtype_since(rk_draft *draft, rk_dtypes allowed, rk_dtypes newer, int64_t opset) {
    rk_dtype dtype = rk_pick_dtype(draft, allowed);
    if (rk_dtype_in(dtype, newer))
        rk_need_opset(draft, opset);
    return dtype;
}

void rk_add_operands(rk_draft *draft, rk_dtype dtype, int64_t count) {
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    for (int64_t i = 0; i < count; i++)
        rk_add_array(draft, dtype, count == 1 ? shape : rk_pick_broadcast(draft, &shape));
}

void rk_add_division(rk_draft *draft, rk_dtype dtype) {
    rk_add_operands(draft, dtype, 2);
    rk_array *divisor = rk_case_input(draft->item, 1);
    for (int64_t i = 0; rk_dtype_in(dtype, RK_INTEGERS) && i < rk_array_stored(divisor); i++)
        if (rk_array_get(divisor, i).uint == 0)
            rk_array_set(divisor, i, (rk_scalar){.uint = 1});
}

void rk_generate_float_function(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_FLOATS, RK_BFLOAT, 13), 1);
}

void rk_generate_number_function(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 13), 1);
}

void rk_generate_arithmetic(rk_draft *draft) {
    rk_add_operands(draft, rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT | RK_SHORT_INTEGERS, 14), 2);
}

void rk_generate_extremum(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_NUMBERS, RK_BFLOAT, 13);
    rk_add_operands(draft, dtype, rk_one_in(draft, 4) ? rk_pick(draft, 1, 5) : 2);
}

bool rk_has_two_inputs(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    return home->input_count == 2;
}

bool rk_is_denormal(rk_dtype dtype, double value) {
    return rk_dtype_in(dtype, RK_FLOATS & ~RK_ONLY(RK_FLOAT16)) && value != 0 &&
           fabs(value) < rk_dtype_tiny(dtype);
}

void rk_bound_pairs(rk_tolerance *query, const rk_array *second, double (*bound)(const rk_element *element)) {
    const rk_array *result = &query->reference->items[0];
    rk_array x = rk_array_expanded(query->arena, rk_case_input(query->item, 0), result->shape);
    rk_array y = second ? rk_array_expanded(query->arena, second, result->shape) : (rk_array){0};
    rk_element element = {
        .item = query->item, .x_dtype = x.dtype, .y_dtype = y.dtype, .dtype = result->dtype};
    double *bounds = query->bounds.items[0].values;
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        element.x = rk_array_real(&x, i);
        element.y = second ? rk_array_real(&y, i) : 0;
        element.result = rk_array_real(result, i);
        bounds[i] = rk_is_denormal(x.dtype, element.x) || rk_is_denormal(y.dtype, element.y)
                        ? INFINITY
                        : bound(&element);
    }
}

void rk_bound_each(rk_tolerance *query, double (*bound)(const rk_element *element)) {
    rk_bound_pairs(query, rk_case_input(query->item, 1), bound);
}

double rk_ulps(const rk_element *element, double ulps, double floor) {
    if (!isfinite(element->result))
        return 0;
    double unit =
        (rk_dtype_size(element->dtype) == 2 ? fmin(ulps, 4) : ulps) * rk_dtype_epsilon(element->dtype);
    return unit * fabs(element->result) + unit * floor;
}

double rk_rounding(const rk_element *element, double exact, double ulps) {
    rk_dtype dtype = element->dtype;
    if (rk_dtype_in(dtype, RK_FLOATS)) {
        bool at_edge = fabs(fabs(exact) / rk_dtype_huge(dtype) - 1) <= ulps * rk_dtype_epsilon(dtype);
        return at_edge ? INFINITY : rk_ulps(element, ulps, 0);
    }
    /* Wrapping moves a result by the whole range or more, which dwarfs the error in `exact`. */
    bool wrapped = fabs(exact - element->result) > rk_scalar_to_real(dtype, rk_scalar_highest(dtype));
    return wrapped && rk_dtype_in(dtype, RK_SIGNED) ? INFINITY : 0;
}

static double exactly(const rk_element *element) {
    (void)element;
    return 0;
}

void rk_tolerate_denormals(rk_tolerance *query) {
    rk_bound_each(query, exactly);
}

static double approximately(const rk_element *element) {
    return rk_ulps(element, 16, 0.5);
}

void rk_tolerate_approximation(rk_tolerance *query) {
    rk_bound_each(query, approximately);
}
