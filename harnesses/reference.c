#include "harnesses/reference.h"

#include "case/parts.h"
#include "harnesses/translation.h"

#include <rankle/kernels.h>

#include <math.h>

rk_status rk_reference_run(rk_arena *arena, const rk_case *item, size_t budget, rk_arrays *outputs,
                           rk_message *message) {
    const rk_kernel *kernel = rk_kernel_find(item->op);
    if (!kernel || (item->opset && item->opset < kernel->since))
        return RK_FAIL(message, RK_UNSUPPORTED, "there is no kernel for %s at this opset", item->op);
    if (!rk_case_is_dense(item))
        return RK_FAIL(message, RK_UNSUPPORTED, "the kernels take only dense tensors");
    rk_case bare = rk_without_via(arena, item);
    rk_tensor *inputs = RK_NEW(arena, rk_tensor, item->input_count);
    for (size_t i = 0; i < item->input_count; i++) {
        if (item->inputs[i].is_list)
            return RK_FAIL(message, RK_INVALID, "input %zu is a list; it must be a tensor", i);
        if (item->inputs[i].count)
            inputs[i] = rk_array_view(item->inputs[i].items);
    }
    rk_call call = {.inputs = inputs,
                    .input_count = item->input_count,
                    .attrs = bare.attrs,
                    .attr_count = bare.attr_count,
                    .wanted_outputs = item->outputs,
                    .budget = budget};
    rk_status status = kernel->run(&call);
    *outputs = (rk_arrays){RK_NEW(arena, rk_array, call.output_count), call.output_count};
    for (size_t i = 0; i < call.output_count; i++)
        outputs->items[i] = rk_array_of_tensor(arena, &call.outputs[i]);
    rk_call_release(&call);
    if (status != RK_OK && message)
        *message = call.message;
    return status;
}

void rk_tolerate_ulps(rk_tolerance *query, double ulps, double floor) {
    for (size_t output = 0; output < query->reference->count; output++) {
        const rk_array *result = &query->reference->items[output];
        double *bounds = query->bounds.items[output].values, unit = ulps * rk_dtype_epsilon(result->dtype);
        for (int64_t i = 0, count = rk_array_count(result); unit > 0 && i < count; i++)
            if (isfinite(rk_array_real(result, i)))
                bounds[i] += unit * (fabs(rk_array_real(result, i)) + floor);
    }
}

static rk_case magnitudes_of(rk_arena *arena, const rk_case *item) {
    rk_case copy = rk_case_copy(arena, item);
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(&copy, arrays); k < count; k++) {
        if (!rk_dtype_in(arrays[k]->dtype, RK_FLOATS))
            continue;
        rk_array wide = rk_array_cast(arena, arrays[k], RK_FLOAT64);
        *arrays[k] = rk_array_unshared(arena, &wide);
        double *values = arrays[k]->values;
        for (int64_t i = 0, size = rk_array_count(arrays[k]); i < size; i++)
            values[i] = fabs(values[i]);
    }
    for (size_t i = 0; i < copy.attr_count; i++)
        if (copy.attrs[i].kind == RK_ATTR_FLOAT && !copy.attrs[i].is_list)
            rk_case_set_real(arena, &copy, copy.attrs[i].name, fabs(copy.attrs[i].floats[0]));
    return copy;
}

void rk_tolerate_sums(rk_tolerance *query, double terms) {
    rk_case magnitudes = magnitudes_of(query->arena, query->item);
    rk_arrays sizes = {0};
    bool known = rk_reference_run(query->arena, &magnitudes, 0, &sizes, NULL) == RK_OK &&
                 sizes.count == query->reference->count;
    for (size_t output = 0; output < query->reference->count; output++) {
        const rk_array *result = &query->reference->items[output];
        if (!rk_dtype_in(result->dtype, RK_FLOATS))
            continue;
        double *bounds = query->bounds.items[output].values;
        /* Half-precision sums are expected to be kept in float32, and rounded at the end. */
        double unit =
            rk_counted_terms(terms) * fmin(rk_dtype_epsilon(result->dtype), rk_dtype_epsilon(RK_FLOAT32)) +
            2 * rk_dtype_epsilon(result->dtype);
        for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
            double size = known ? rk_array_real(&sizes.items[output], i) : NAN;
            bounds[i] += size < rk_dtype_huge(result->dtype) / 2
                             ? unit * size + terms * rk_dtype_tiny(result->dtype)
                             : INFINITY;
        }
    }
}
