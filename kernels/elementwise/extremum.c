/* The elementwise least and greatest of tensors, and clipping, which is one of each. NaN wins. */
#include "kernels/core/kernel.h"

#include <math.h>

typedef enum side { LEAST, GREATEST } side;

static bool replaces(side wanted, rk_dtype dtype, rk_scalar value, rk_scalar best) {
    if (rk_dtype_in(dtype, RK_FLOATS) && isnan(value.real))
        return true;
    return wanted == LEAST ? rk_scalar_less(dtype, value, best) : rk_scalar_less(dtype, best, value);
}

static void start_from(const rk_tensor *out, const rk_tensor *input) {
    RK_WALK (walk, &out->shape, input)
        rk_move(out, walk.position, input, walk.at[0]);
}

static void fold_in(const rk_tensor *out, const rk_tensor *input, side wanted) {
    RK_WALK (walk, &out->shape, input) {
        rk_scalar value = rk_get(input, walk.at[0]);
        if (replaces(wanted, out->dtype, value, rk_get(out, walk.position)))
            rk_put(out, walk.position, value);
    }
}

static rk_status extremum(rk_call *call, side wanted) {
    RK_TRY(rk_expect(call, call->input_count ? call->input_count : 1, RK_MAX_INPUTS, ""));
    rk_dtype dtype = call->inputs[0].dtype;
    rk_shape shape = RK_SCALAR_SHAPE;
    for (size_t i = 0; i < call->input_count; i++) {
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], "data", i ? RK_ONLY(dtype) : RK_NUMBERS));
        RK_TRY(rk_join_shape(call, &call->inputs[i], &shape));
    }
    RK_TRY(rk_spend(call, rk_shape_count(&shape), (int64_t)call->input_count - 1));
    rk_tensor out;
    RK_TRY(rk_output(call, dtype, shape, &out));
    start_from(&out, &call->inputs[0]);
    for (size_t i = 1; i < call->input_count; i++)
        fold_in(&out, &call->inputs[i], wanted);
    return RK_OK;
}

rk_status rk_kernel_min(rk_call *call) {
    return extremum(call, LEAST);
}

rk_status rk_kernel_max(rk_call *call) {
    return extremum(call, GREATEST);
}

rk_status rk_kernel_clip(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 3, ""));
    const rk_tensor *input = &call->inputs[0], *low = rk_input_at(call, 1), *high = rk_input_at(call, 2);
    RK_TRY(rk_expect_dtype(call, input, "input", RK_NUMBERS));
    RK_TRY(rk_expect_dtype(call, low, "min", RK_ONLY(input->dtype)));
    RK_TRY(rk_expect_dtype(call, high, "max", RK_ONLY(input->dtype)));
    RK_TRY(rk_expect_shape(call, low, "min", RK_SCALAR_SHAPE));
    RK_TRY(rk_expect_shape(call, high, "max", RK_SCALAR_SHAPE));
    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, input->shape, &out));
    start_from(&out, input);
    /* In this order, max wins where the bounds cross. */
    if (low)
        fold_in(&out, low, GREATEST);
    if (high)
        fold_in(&out, high, LEAST);
    return RK_OK;
}
