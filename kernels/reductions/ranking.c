/* The places of the greatest or least elements along one axis. NaN ranks above every number. */
#include "kernels/reductions/lanes.h"

#include <math.h>

static bool is_below(rk_dtype dtype, rk_scalar left, rk_scalar right) {
    if (rk_dtype_in(dtype, RK_FLOATS) && isnan(right.real))
        return !isnan(left.real);
    return rk_scalar_less(dtype, left, right);
}

typedef struct ranking {
    const rk_tensor *data;
    int64_t start, stride; /* of one lane */
    bool largest;
} ranking;

static int64_t offset_of(const ranking *lane, int64_t index) {
    return lane->start + index * lane->stride;
}

static bool outranks(const ranking *lane, int64_t index, int64_t other) {
    rk_scalar own = rk_get(lane->data, offset_of(lane, index)),
              rival = rk_get(lane->data, offset_of(lane, other));
    return lane->largest ? is_below(lane->data->dtype, rival, own) : is_below(lane->data->dtype, own, rival);
}

rk_status rk_kernel_arg_max(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 1, "axis keepdims select_last_index"));
    const rk_tensor *data = &call->inputs[0];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_NUMBERS));
    bool keepdims = true, last = false;
    RK_TRY(rk_attr_flag(call, "keepdims", &keepdims));
    RK_TRY(rk_attr_flag(call, "select_last_index", &last));
    rk_lanes lanes;
    int axis;
    RK_TRY(rk_lanes_of_axis(call, 0, &axis, &lanes));
    RK_REQUIRE(call, lanes.length > 0, "axis %d is empty, so it has no greatest element", axis);
    rk_tensor out;
    RK_TRY(rk_output(call, RK_INT64, rk_lanes_result_shape(&lanes, 1U << axis, keepdims), &out));
    RK_WALK (walk, &lanes.across, data) {
        ranking lane = {data, walk.at[0], data->strides[axis], true};
        int64_t best = 0;
        for (int64_t i = 1; i < lanes.length; i++)
            if (last ? !outranks(&lane, best, i) : outranks(&lane, i, best))
                best = i;
        rk_put(&out, walk.position, (rk_scalar){.sint = best});
    }
    return RK_OK;
}

/* A merge sort, because it is stable: of equal elements the lower index comes first. */
static void sort_indices(const ranking *lane, int64_t *indices, int64_t *spare, int64_t count) {
    if (count < 2)
        return;
    int64_t half = count / 2;
    sort_indices(lane, indices, spare, half);
    sort_indices(lane, indices + half, spare, count - half);
    memcpy(spare, indices, (size_t)half * sizeof *indices);
    for (int64_t left = 0, right = half, next = 0; left < half; next++)
        indices[next] =
            right < count && outranks(lane, indices[right], spare[left]) ? indices[right++] : spare[left++];
}

/* The results are in order even where `sorted` is 0. */
rk_status rk_kernel_top_k(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "axis largest sorted"));
    const rk_tensor *x = &call->inputs[0], *wanted = &call->inputs[1];
    RK_TRY(rk_expect_dtype(call, x, "X", RK_NUMBERS));
    RK_TRY(rk_expect_dtype(call, wanted, "K", RK_ONLY(RK_INT64)));
    RK_TRY(rk_expect_shape(call, wanted, "K", RK_SHAPE(1)));
    bool largest = true, sorted = true;
    RK_TRY(rk_attr_flag(call, "largest", &largest));
    RK_TRY(rk_attr_flag(call, "sorted", &sorted));
    rk_lanes lanes;
    int axis;
    RK_TRY(rk_lanes_of_axis(call, -1, &axis, &lanes));
    int64_t k = rk_get(wanted, 0).sint;
    RK_REQUIRE(call, k >= 0 && k <= lanes.length, "K is %" PRId64 "; it must be 0 to %" PRId64, k,
               lanes.length);

    rk_shape shape = x->shape;
    shape.dims[axis] = k;
    rk_tensor values, indices, scratch;
    RK_TRY(rk_output(call, x->dtype, shape, &values));
    RK_TRY(rk_output(call, RK_INT64, shape, &indices));
    if (rk_shape_count(&shape) == 0)
        return RK_OK;
    RK_TRY(rk_spend(call, rk_shape_count(&x->shape), ilogb((double)lanes.length)));
    RK_TRY(rk_scratch(call, RK_INT64, RK_SHAPE(2, lanes.length), &scratch));
    int64_t *order = scratch.data;
    RK_WALK (walk, &lanes.across, x, &values) {
        ranking lane = {x, walk.at[0], x->strides[axis], largest};
        for (int64_t i = 0; i < lanes.length; i++)
            order[i] = i;
        sort_indices(&lane, order, order + lanes.length, lanes.length);
        for (int64_t i = 0; i < k; i++) {
            int64_t to = walk.at[1] + i * values.strides[axis];
            rk_move(&values, to, x, offset_of(&lane, order[i]));
            rk_put(&indices, to, (rk_scalar){.sint = order[i]});
        }
    }
    return RK_OK;
}
