/* The upper or lower triangle of each matrix, from diagonal k, with zeros elsewhere. */
#include "kernels/shape/dims.h"

rk_status rk_kernel_trilu(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 2, "upper"));
    const rk_tensor *input = &call->inputs[0], *k = rk_input_at(call, 1);
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    RK_TRY(rk_expect_rank(call, input, "input", 2, RK_MAX_RANK));
    RK_TRY(rk_expect_single(call, k, "k", RK_ONLY(RK_INT64)));
    bool upper = true;
    RK_TRY(rk_attr_flag(call, "upper", &upper));
    int64_t border = k ? rk_get(k, 0).sint : 0;

    rk_tensor out;
    RK_TRY(rk_output(call, input->dtype, input->shape, &out));
    RK_WALK (walk, &out.shape, input) {
        int64_t diagonal = walk.index[out.shape.rank - 1] - walk.index[out.shape.rank - 2];
        if (upper ? diagonal >= border : diagonal <= border)
            rk_move(&out, walk.position, input, walk.at[0]);
        else
            rk_put_real(&out, walk.position, 0);
    }
    return RK_OK;
}
