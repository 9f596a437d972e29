#include "harnesses/families/networks.h"

#include "case/parts.h"
#include "harnesses/translation.h"

#include <float.h>
#include <math.h>

void rk_maybe_set_real(rk_draft *draft, const char *name) {
    if (rk_one_in(draft, 2))
        rk_case_set_real(draft->arena, draft->item, name, rk_pick_real(draft));
}

rk_call rk_call_of_case(rk_arena *arena, const rk_case *item) {
    rk_tensor *views = RK_NEW(arena, rk_tensor, item->input_count + 1);
    for (size_t i = 0; i < item->input_count; i++)
        if (item->inputs[i].kind == RK_VALUE_STRINGS)
            views[i] = rk_array_view(&rk_input_in_parts(arena, &item->inputs[i]).items[1]);
        else if (rk_case_input(item, i))
            views[i] = rk_array_view(rk_case_input(item, i));
    rk_case bare = rk_without_via(arena, item);
    return (rk_call){.inputs = views,
                     .input_count = item->input_count,
                     .attrs = bare.attrs,
                     .attr_count = bare.attr_count};
}

double rk_largest_magnitude(const rk_array *array) {
    double largest = 0;
    for (int64_t i = 0, count = array && rk_array_count(array) ? rk_array_stored(array) : 0; i < count; i++) {
        double value = rk_array_real(array, i);
        largest = fmax(largest, isnan(value) ? INFINITY : fabs(value));
    }
    return largest;
}

const char *rk_undefined_unless_finite(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    for (size_t i = 0; i < item->input_count; i++)
        if (isinf(rk_largest_magnitude(rk_case_input(item, i))))
            return "an input is not finite";
    for (size_t i = 0; i < item->attr_count; i++)
        if (!isfinite(rk_case_real(item, item->attrs[i].name, 0)))
            return "an attribute is not finite";
    return NULL;
}

void rk_tolerate_evenly(rk_tolerance *query, size_t output, double bound) {
    double *bounds = query->bounds.items[output].values;
    for (int64_t i = 0, count = rk_array_count(&query->bounds.items[output]); i < count; i++)
        bounds[i] = isnan(bound) ? INFINITY : bound;
}

double rk_gate_error(const rk_array *x, const rk_array *state, const rk_array *weights, const rk_array *bias,
                     double extra) {
    double inputs = (double)x->shape.dims[1], cells = (double)state->shape.dims[1];
    double row = inputs * rk_largest_magnitude(x) + cells * rk_largest_magnitude(state);
    double weight = rk_largest_magnitude(weights), size = row * weight + rk_largest_magnitude(bias) + extra;
    double flushed = (row + (inputs + cells) * weight) * rk_dtype_tiny(RK_FLOAT32);
    return size < rk_dtype_huge(x->dtype) / 2
               ? (inputs + cells + 4) * rk_dtype_epsilon(x->dtype) * size + flushed
               : INFINITY;
}

static bool has_denormal(const rk_array *array) {
    for (int64_t i = 0, count = array && rk_array_count(array) ? rk_array_stored(array) : 0; i < count; i++)
        if (rk_array_real(array, i) != 0 && fabs(rk_array_real(array, i)) < rk_dtype_tiny(array->dtype))
            return true;
    return false;
}

void rk_tolerate_products(rk_tolerance *query, double terms, double factor) {
    const rk_array *left = rk_case_input(query->item, 0), *right = rk_case_input(query->item, 1);
    rk_dtype dtype = left->dtype;
    double a = rk_largest_magnitude(left), b = rk_largest_magnitude(right),
           c = rk_largest_magnitude(rk_case_input(query->item, 2));
    double scale = fmax(factor, 1), greatest = scale * (terms * a * b + a + b + c + 1);
    /* Floats that are not scaled overflow element by element, which rk_tolerate_sums sees. */
    bool scaled = rk_case_attr(query->item, "alpha") || rk_case_attr(query->item, "beta");
    if (scaled || !rk_dtype_in(dtype, RK_FLOATS))
        rk_tolerate_evenly(query, 0, isinf(rk_sum_error(dtype, greatest, 8, 0)) ? INFINITY : 0);
    if (!rk_dtype_in(dtype, RK_FLOATS))
        return;
    rk_tolerate_sums(query, terms);
    /* That allows half precision four roundings; a short sum may have one for each term. */
    double stepwise = rk_accumulator_epsilon(dtype, terms) > FLT_EPSILON ? 1 + terms / 4 : 1;
    /* A flushed operand, factor or scaled operand is magnified by whatever multiplies it later. */
    double magnified = (has_denormal(left) ? b : 0) + (has_denormal(right) ? a : 0) + 1;
    double flushed =
        scale * terms * magnified * rk_dtype_tiny(dtype) +
        (scaled ? greatest * rk_dtype_tiny(dtype) * (dtype == RK_FLOAT16 ? rk_dtype_epsilon(dtype) : 1) : 0);
    double *bounds = query->bounds.items[0].values;
    for (int64_t i = 0, count = rk_array_count(query->reference->items); i < count; i++)
        bounds[i] = bounds[i] * stepwise + flushed;
}

int rk_spatial_rank_of(const char *op) {
    const char *digit = strpbrk(op, "123");
    return digit ? *digit - '0' : 2;
}

rk_array rk_channels_last(rk_arena *arena, const rk_array *array) {
    int order[RK_MAX_RANK] = {0}, rank = array->shape.rank;
    for (int axis = 1; axis < rank; axis++)
        order[axis] = axis + 1 < rank ? axis + 1 : 1;
    return rk_array_transposed(arena, array, order);
}

void rk_arrange_first_only(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)arena, (void)home, (void)bounds;
    outputs->count = 1;
}

void rk_arrange_channels_last(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    rk_arrange_first_only(arena, home, outputs, bounds);
    outputs->items[0] = rk_channels_last(arena, outputs->items);
}
