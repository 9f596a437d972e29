/* Conversion between dtypes. A float truncates and saturates towards an integer; an integer wraps. */
#include "kernels/core/kernel.h"

/* An integer as a double that a narrower float rounds as it would round the integer. Past 53 bits, the lowest
 * ones are replaced by a single bit that says whether any was set. */
static double real_for_narrowing(rk_dtype dtype, rk_scalar value) {
    const uint64_t low_bits = (1U << 11) - 1;
    bool negative = rk_dtype_in(dtype, RK_SIGNED) && value.sint < 0;
    uint64_t size = negative ? -value.uint : value.uint;
    if (size >> 53 && size & low_bits)
        size = (size & ~low_bits) | (low_bits + 1);
    return negative ? -(double)size : (double)size;
}

static rk_scalar convert(rk_dtype from, rk_dtype to, rk_scalar value) {
    if (rk_dtype_in(from, RK_FLOATS))
        return rk_scalar_from_real(to, value.real);
    if (!rk_dtype_in(to, RK_FLOATS))
        return value;
    return (rk_scalar){.real = to == RK_FLOAT64 ? rk_scalar_to_real(from, value)
                                                : real_for_narrowing(from, value)};
}

rk_status rk_kernel_cast(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, "to saturate round_mode"));
    const rk_tensor *input = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    RK_REQUIRE(call, rk_has_attr(call, "to"), "attribute to is absent, but is required");
    rk_dtype to = RK_NO_DTYPE;
    RK_TRY(rk_attr_dtype(call, "to", &to));
    /* These two matter only to 8-bit floats. */
    RK_TRY(rk_attr_flag(call, "saturate", &(bool){true}));
    RK_TRY(rk_attr_word(call, "round_mode", "up down nearest", &(int){0}));
    rk_tensor out;
    RK_TRY(rk_output(call, to, input->shape, &out));
    RK_WALK (walk, &out.shape, input)
        rk_put(&out, walk.position, convert(input->dtype, to, rk_get(input, walk.at[0])));
    return RK_OK;
}
