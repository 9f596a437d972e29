#include "triage/workload.h"

#include "harnesses/term.h"

#include <math.h>

enum {
    MOST_ELEMENTS = 1 << 14,
    MOST_STEPS = 1 << 22,
    MOST_NODES = 64,
    NESTED_LOOPS = 3,
    LONGEST_PARAMETER = 8 /* a longer tensor is data */
};

/* Keeps the greatest factors, in falling order. */
static void note(double *factors, double factor) {
    for (int i = 0; i < NESTED_LOOPS && isfinite(factor); i++) {
        double lesser = fmin(factors[i], factor);
        factors[i] = fmax(factors[i], factor);
        factor = lesser;
    }
}

static void note_values(double *factors, const rk_array *array) {
    int64_t count = rk_array_count(array);
    bool is_parameter = count <= LONGEST_PARAMETER, is_integer = rk_dtype_in(array->dtype, RK_INTEGERS);
    double greatest = 0, product = 1;
    for (int64_t i = 0; i < count && (is_parameter || is_integer); i++) {
        double size = fabs(rk_array_real(array, i));
        greatest = fmax(greatest, size);
        product *= fmax(size, 1);
        /* A lone small float may be the step of a range. */
        if (is_parameter)
            note(factors, count == 1 && size < 1 ? 1 / size : size);
    }
    if (!is_parameter)
        note(factors, greatest);
    /* A list may be the shape of the result, with more axes than there are factors. */
    if (is_integer && (is_parameter || array->shape.rank == 1) && product > MOST_STEPS)
        note(factors, product);
}

static void note_attrs(double *factors, const rk_attr *attrs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        rk_array numbers = rk_attr_numbers(&attrs[i]);
        /* A small float attribute is an epsilon far more often than a step. */
        bool is_epsilon = numbers.dtype == RK_FLOAT64 && rk_array_count(&numbers) == 1 &&
                          fabs(rk_array_real(&numbers, 0)) < 1;
        if (numbers.dtype != RK_NO_DTYPE && !is_epsilon)
            note_values(factors, &numbers);
    }
}

bool rk_case_is_huge_work(const rk_case *item) {
    if (rk_case_elements(item) > MOST_ELEMENTS || (item->graph && item->graph->node_count > MOST_NODES))
        return true;
    double factors[NESTED_LOOPS] = {1, 1, 1};
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        for (int axis = 0; axis < arrays[i]->shape.rank; axis++)
            note(factors, (double)arrays[i]->shape.dims[axis]);
        note_values(factors, arrays[i]);
    }
    note_attrs(factors, item->attrs, item->attr_count);
    for (size_t i = 0; item->graph && i < item->graph->node_count; i++)
        note_attrs(factors, item->graph->nodes[i].attrs, item->graph->nodes[i].attr_count);
    return factors[0] * factors[1] * factors[2] > MOST_STEPS;
}

bool rk_case_may_run_long(const rk_case *item) {
    if (rk_case_is_huge_work(item))
        return true;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++)
        for (int64_t k = 0, stored = rk_array_stored(arrays[i]); k < stored; k++) {
            double size = fabs(rk_array_real(arrays[i], k));
            if (isfinite(size) && size > MOST_STEPS)
                return true;
        }
    return false;
}
