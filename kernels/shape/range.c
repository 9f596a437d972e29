/* start, start + delta, and so on, short of limit. */
#include "kernels/shape/dims.h"

#include <math.h>

/* Both counts saturate at INT64_MAX, which is over any budget. */

static int64_t count_integers(int64_t start, int64_t limit, int64_t delta) {
    if (delta > 0 ? start >= limit : start <= limit)
        return 0;
    uint64_t span = delta > 0 ? (uint64_t)limit - (uint64_t)start : (uint64_t)start - (uint64_t)limit;
    uint64_t count = (span - 1) / (delta > 0 ? (uint64_t)delta : -(uint64_t)delta) + 1;
    return count > INT64_MAX ? INT64_MAX : (int64_t)count;
}

static int64_t count_reals(double start, double limit, double delta) {
    if (delta > 0 ? start >= limit : start <= limit)
        return 0;
    double span = limit - start, steps = isfinite(span) ? span / delta : limit / delta - start / delta;
    /* The quotient may underflow, but start itself is in the range. */
    return rk_scalar_from_real(RK_INT64, fmax(ceil(steps), 1)).sint;
}

rk_status rk_kernel_range(rk_call *call) {
    static const char *const roles[] = {"start", "limit", "delta"};
    RK_TRY(rk_expect(call, 3, 3, "stash_type"));
    rk_dtype dtype = call->inputs[0].dtype, stash = RK_FLOAT32;
    bool real = rk_dtype_in(dtype, RK_FLOATS);
    for (size_t i = 0; i < 3; i++) {
        const rk_tensor *input = &call->inputs[i];
        RK_TRY(rk_expect_single(call, input, roles[i],
                                i ? RK_ONLY(dtype) : RK_FLOATS | RK_INDICES | RK_ONLY(RK_INT16)));
        RK_REQUIRE(call, isfinite(rk_get_real(input, 0)), "%s is %g; it must be finite", roles[i],
                   rk_get_real(input, 0));
    }
    RK_REQUIRE(call, rk_get_real(&call->inputs[2], 0) != 0, "delta is 0");
    RK_TRY(rk_attr_dtype(call, "stash_type", &stash));
    RK_REQUIRE(call, stash == RK_FLOAT32 || stash == RK_FLOAT64,
               "stash_type is %s; it must be float32 or float64", rk_dtype_name(stash));

    rk_scalar start = rk_get(&call->inputs[0], 0), limit = rk_get(&call->inputs[1], 0),
              delta = rk_get(&call->inputs[2], 0);
    int64_t count = real ? count_reals(start.real, limit.real, delta.real)
                         : count_integers(start.sint, limit.sint, delta.sint);
    rk_tensor out;
    RK_TRY(rk_output(call, dtype, RK_SHAPE(count), &out));
    for (int64_t i = 0; i < count; i++)
        rk_put(&out, i,
               real ? (rk_scalar){.real = fma((double)i, delta.real, start.real)}
                    : (rk_scalar){.uint = start.uint + (uint64_t)i * delta.uint});
    return RK_OK;
}
