/* Axes in another order; reversed, unless `perm` says otherwise. */
#include "kernels/shape/dims.h"

rk_status rk_kernel_transpose(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, "perm"));
    const rk_tensor *data = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_REALS));
    int rank = data->shape.rank;
    rk_ints perm = {.count = rank};
    for (int axis = 0; axis < rank; axis++)
        perm.items[axis] = rank - 1 - axis;
    RK_TRY(rk_attr_ints(call, "perm", &perm));
    RK_REQUIRE(call, perm.count == rank, "perm has %d items; data has rank %d", perm.count, rank);

    rk_tensor view = *data;
    bool seen[RK_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int64_t from = perm.items[axis];
        RK_REQUIRE(call, from >= 0 && from < rank, "perm holds %" PRId64 ", which is outside [0, %d)", from,
                   rank);
        RK_REQUIRE(call, !seen[from], "perm holds %" PRId64 " twice", from);
        seen[from] = true;
        view.shape.dims[axis] = data->shape.dims[from];
        view.strides[axis] = data->strides[from];
    }
    return rk_output_copy(call, &view);
}
