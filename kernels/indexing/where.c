/* X where the condition holds and Y elsewhere, all three broadcast together. */
#include "kernels/core/kernel.h"

rk_status rk_kernel_where(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, ""));
    const rk_tensor *condition = &call->inputs[0], *x = &call->inputs[1], *y = &call->inputs[2];
    RK_TRY(rk_expect_dtype(call, condition, "condition", RK_ONLY(RK_BOOL)));
    RK_TRY(rk_expect_dtype(call, x, "X", RK_REALS));
    RK_TRY(rk_expect_dtype(call, y, "Y", RK_ONLY(x->dtype)));
    rk_shape shape = condition->shape;
    RK_TRY(rk_join_shape(call, x, &shape));
    RK_TRY(rk_join_shape(call, y, &shape));

    rk_tensor out;
    RK_TRY(rk_output(call, x->dtype, shape, &out));
    RK_WALK (walk, &shape, condition, x, y) {
        bool holds = rk_get(condition, walk.at[0]).uint;
        rk_move(&out, walk.position, holds ? x : y, walk.at[holds ? 1 : 2]);
    }
    return RK_OK;
}
