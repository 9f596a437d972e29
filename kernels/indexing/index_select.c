/* index_select: indices are never negative, and a 0-d tensor acts as one element. */
#include "kernels/core/kernel.h"

rk_status rk_kernel_index_select(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "dim"));
    const rk_tensor *self = &call->inputs[0], *index = &call->inputs[1];
    RK_TRY(rk_expect_dtype(call, self, "self", RK_REALS));
    RK_TRY(rk_expect_dtype(call, index, "index", RK_INDICES));
    RK_TRY(rk_expect_rank(call, index, "index", 0, 1));
    RK_REQUIRE(call, rk_has_attr(call, "dim"), "dim is required");
    int64_t dim = 0, count = rk_shape_count(&index->shape);
    RK_TRY(rk_attr_int(call, "dim", &dim));

    bool scalar = self->shape.rank == 0;
    RK_REQUIRE(call, !scalar || count == 1, "index has %" PRId64 " items; a 0-d tensor takes one", count);
    rk_tensor source = scalar ? rk_tensor_dense(self->dtype, RK_SHAPE(1), self->data) : *self;
    int axis;
    RK_TRY(rk_resolve_axis(call, dim, source.shape.rank, &axis));
    RK_TRY(rk_spend(call, count, 1));
    RK_WALK (walk, &index->shape, index) {
        int64_t chosen = rk_get(index, walk.at[0]).sint;
        RK_REQUIRE(call, chosen >= 0 && chosen < source.shape.dims[axis],
                   "index %" PRId64 " is outside [0, %" PRId64 ")", chosen, source.shape.dims[axis]);
    }

    rk_shape shape = source.shape;
    shape.dims[axis] = count;
    rk_tensor out;
    RK_TRY(rk_output(call, self->dtype, scalar ? self->shape : shape, &out));
    RK_WALK (walk, &shape, NULL) {
        int64_t chosen = rk_get(index, rk_offset_of_position(index, walk.index[axis])).sint;
        int64_t where[RK_MAX_RANK];
        memcpy(where, walk.index, sizeof where);
        where[axis] = chosen;
        rk_move(&out, walk.position, &source, rk_offset(&source, where));
    }
    return RK_OK;
}
