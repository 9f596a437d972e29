/* The least of the slices of data that share a segment id. A negative id drops its
 * slice, and each segment starts from the dtype's greatest finite value, so no result is +inf. NaN wins. */
#include "kernels/shape/dims.h"

#include <math.h>

static void reduce(const rk_tensor *out, const rk_tensor *data, const rk_tensor *ids) {
    bool real = rk_dtype_in(out->dtype, RK_FLOATS);
    rk_scalar start = real ? (rk_scalar){.real = rk_dtype_huge(out->dtype)} : rk_scalar_highest(out->dtype);
    for (int64_t i = 0, count = rk_shape_count(&out->shape); i < count; i++)
        rk_put(out, i, start);
    int64_t width = rk_shape_product(&out->shape, 1, out->shape.rank);
    RK_WALK (walk, &data->shape, data) {
        int64_t id = rk_get(ids, rk_offset(ids, walk.index)).sint;
        if (id < 0)
            continue;
        int64_t at = id * width + walk.position % width;
        rk_scalar value = rk_get(data, walk.at[0]);
        if ((real && isnan(value.real)) || rk_scalar_less(out->dtype, value, rk_get(out, at)))
            rk_put(out, at, value);
    }
}

rk_status rk_kernel_unsorted_segment_min(rk_call *call) {
    RK_TRY(rk_expect(call, 3, 3, ""));
    const rk_tensor *data = &call->inputs[0], *ids = &call->inputs[1], *segments = &call->inputs[2];
    RK_TRY(rk_expect_dtype(call, data, "data", RK_NUMBERS));
    RK_TRY(rk_expect_dtype(call, ids, "segment_ids", RK_INDICES));
    RK_TRY(rk_expect_rank(call, ids, "segment_ids", 0, data->shape.rank));
    rk_shape prefix = data->shape;
    prefix.rank = ids->shape.rank;
    RK_TRY(rk_expect_shape(call, ids, "segment_ids", prefix));
    RK_TRY(rk_expect_dtype(call, segments, "num_segments", RK_INDICES));
    RK_TRY(rk_expect_rank(call, segments, "num_segments", 0, 0));
    int64_t count = rk_get(segments, 0).sint;
    RK_REQUIRE(call, count >= 0, "num_segments is %" PRId64 "; it must not be negative", count);
    RK_TRY(rk_spend(call, rk_shape_count(&ids->shape), 1));
    RK_WALK (walk, &ids->shape, ids) {
        int64_t id = rk_get(ids, walk.at[0]).sint;
        RK_REQUIRE(call, id < count, "segment id %" PRId64 " is not below num_segments, %" PRId64, id, count);
    }

    rk_shape shape = RK_SHAPE(count);
    RK_TRY(rk_append_dims(call, &shape, data->shape.dims, ids->shape.rank, data->shape.rank));
    RK_TRY(rk_spend(call, rk_shape_count(&data->shape), 1));
    rk_tensor out;
    RK_TRY(rk_output(call, data->dtype, shape, &out));
    reduce(&out, data, ids);
    return RK_OK;
}
