/* The elements that indices select. */
#include "kernels/indexing/locate.h"

typedef rk_status locator(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t setting,
                          rk_tensor *positions);

static rk_status gather(rk_call *call, const char *attr, locator *locate) {
    RK_TRY(rk_expect(call, 2, 2, attr));
    const rk_tensor *data = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_REALS));
    int64_t setting = 0;
    RK_TRY(rk_attr_int(call, attr, &setting));
    rk_tensor positions, out;
    RK_TRY(locate(call, data, &call->inputs[1], setting, &positions));
    RK_TRY(rk_output(call, data->dtype, positions.shape, &out));
    for (int64_t i = 0, count = rk_shape_count(&out.shape); i < count; i++)
        rk_move(&out, i, data, rk_offset_of_position(data, rk_get(&positions, i).sint));
    return RK_OK;
}

rk_status rk_kernel_gather(rk_call *call) {
    return gather(call, "axis", rk_locate_slices);
}

rk_status rk_kernel_gather_elements(rk_call *call) {
    return gather(call, "axis", rk_locate_elements);
}

rk_status rk_kernel_gather_nd(rk_call *call) {
    return gather(call, "batch_dims", rk_locate_tuples);
}
