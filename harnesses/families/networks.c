#include "harnesses/families/networks.h"

#include <math.h>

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
