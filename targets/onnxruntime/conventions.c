/* What ONNX Runtime does its own way. Its operators' style and classes are ONNX's, which Rankle knows. */
#include "conventions.h"

#include <rankle/names.h>

#include <stdlib.h>

static bool slices_backward_to_int_max(rk_call *call) {
    rk_ints ends = {0}, steps = {0};
    if (rk_read_ints(call, rk_input_at(call, 2), "ends", RK_INTEGERS, &ends) != RK_OK ||
        rk_read_ints(call, rk_input_at(call, 4), "steps", RK_INTEGERS, &steps) != RK_OK)
        return false;
    for (int i = 0; i < ends.count && i < steps.count; i++)
        if (steps.items[i] < 0 && (ends.items[i] == INT32_MAX || ends.items[i] == INT64_MAX))
            return true;
    return false;
}

static int64_t greatest_magnitude(const rk_tensor *bytes) {
    int64_t greatest = 0;
    for (int64_t i = 0, count = rk_shape_count(&bytes->shape); i < count; i++) {
        int64_t offset = 0, rest = i;
        for (int axis = bytes->shape.rank; axis-- > 0; rest /= bytes->shape.dims[axis])
            offset += rest % bytes->shape.dims[axis] * bytes->strides[axis];
        int64_t size = llabs(rk_load(bytes->dtype, bytes->data, offset).sint);
        greatest = size > greatest ? size : greatest;
    }
    return greatest;
}

/* B is input 1 of MatMulInteger, which has up to four, and input 3 of QLinearMatMul. */
static bool may_saturate_pairs(rk_call *call) {
    const rk_tensor *a = rk_input_at(call, 0), *b = rk_input_at(call, call->input_count > 4 ? 3 : 1);
    return a && b && a->dtype == RK_UINT8 && b->dtype == RK_INT8 &&
           2 * greatest_magnitude(a) * greatest_magnitude(b) > INT16_MAX;
}

static const rk_library_exclusion exclusions[] = {
    {"far-end", "by design, an end of INT_MAX is the far end in either direction", RK_STOPS_VALUES, "Slice",
     .applies = slices_backward_to_int_max},
    {"saturated-pairs", "by design, x86 without VNNI adds two products of uint8 and int8 in 16 bits",
     RK_STOPS_VALUES, "MatMulInteger QLinearMatMul", .applies = may_saturate_pairs},
    {0},
};

/* Without its third input, training_mode, Dropout copies its data. */
static bool draws_nothing(const char *op, rk_call *call) {
    return rk_name_in("onnx::Dropout", op) && !rk_input_at(call, 2);
}

const rk_conventions rk_ort_conventions = {

    .exclusions = exclusions,
    .draws_nothing = draws_nothing,
    /* An installation without Python has no schemas. Any domain may be registered, but not these dialects. */
    .unlisted = "* !tf::* !aten::*",
};
