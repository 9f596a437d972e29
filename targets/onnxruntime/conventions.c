/* What ONNX Runtime does its own way. Its operators' style and classes are ONNX's, which Rankle knows. */
#include "conventions.h"

#include <rankle/names.h>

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

static const rk_library_exclusion exclusions[] = {
    {"far-end", "by design, an end of INT_MAX is the far end in either direction", RK_STOPS_VALUES, "Slice",
     .applies = slices_backward_to_int_max},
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
