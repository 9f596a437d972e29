#include "kernels/indexing/locate.h"

#include "kernels/shape/dims.h"

/* In row-major order, the indices take turns among the `count` extents. */
static rk_status check_indices(rk_call *call, const rk_tensor *indices, const int64_t *extents, int count) {
    RK_TRY(rk_spend(call, rk_shape_count(&indices->shape), 1));
    RK_WALK (walk, &indices->shape, indices) {
        int64_t index = rk_get(indices, walk.at[0]).sint, extent = extents[walk.position % count];
        RK_REQUIRE(call, index >= -extent && index < extent,
                   "index %" PRId64 " is outside [%" PRId64 ", %" PRId64 ")", index, -extent, extent);
    }
    return RK_OK;
}

static int64_t coordinate(const rk_tensor *indices, const int64_t *at, int64_t extent) {
    int64_t index = rk_get(indices, rk_offset(indices, at)).sint;
    return index < 0 ? index + extent : index;
}

static rk_scalar position_of(const rk_shape *shape, const int64_t *where) {
    int64_t position = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        position = position * shape->dims[axis] + where[axis];
    return (rk_scalar){.sint = position};
}

rk_status rk_locate_slices(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t axis,
                           rk_tensor *positions) {
    const int64_t *dims = data->shape.dims;
    int rank = data->shape.rank, along;
    RK_TRY(rk_expect_dtype(call, indices, "indices", RK_INDICES));
    RK_TRY(rk_resolve_axis(call, axis, rank, &along));
    RK_TRY(check_indices(call, indices, &dims[along], 1));
    rk_shape shape = data->shape;
    shape.rank = along;
    RK_TRY(rk_append_dims(call, &shape, indices->shape.dims, 0, indices->shape.rank));
    RK_TRY(rk_append_dims(call, &shape, dims, along + 1, rank));

    RK_TRY(rk_scratch(call, RK_INT64, shape, positions));
    RK_WALK (walk, &shape, NULL) {
        int64_t where[RK_MAX_RANK] = {0};
        for (int i = 0; i < rank; i++)
            where[i] = i == along ? coordinate(indices, &walk.index[along], dims[i])
                                  : walk.index[i < along ? i : i + shape.rank - rank];
        rk_put(positions, walk.position, position_of(&data->shape, where));
    }
    return RK_OK;
}

rk_status rk_locate_elements(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t axis,
                             rk_tensor *positions) {
    const int64_t *dims = data->shape.dims;
    int rank = data->shape.rank, along;
    RK_TRY(rk_expect_dtype(call, indices, "indices", RK_INDICES));
    RK_TRY(rk_expect_rank(call, indices, "indices", rank, rank));
    RK_TRY(rk_resolve_axis(call, axis, rank, &along));
    for (int i = 0; i < rank; i++)
        RK_REQUIRE(call, i == along || indices->shape.dims[i] <= dims[i],
                   "indices has %" PRId64 " items on axis %d; data has only %" PRId64, indices->shape.dims[i],
                   i, dims[i]);
    RK_TRY(check_indices(call, indices, &dims[along], 1));

    RK_TRY(rk_scratch(call, RK_INT64, indices->shape, positions));
    RK_WALK (walk, &indices->shape, NULL) {
        int64_t where[RK_MAX_RANK];
        memcpy(where, walk.index, sizeof where);
        where[along] = coordinate(indices, walk.index, dims[along]);
        rk_put(positions, walk.position, position_of(&data->shape, where));
    }
    return RK_OK;
}

rk_status rk_locate_tuples(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t batch_dims,
                           rk_tensor *positions) {
    const int64_t *dims = data->shape.dims;
    int rank = data->shape.rank, last = indices->shape.rank - 1;
    RK_TRY(rk_expect_dtype(call, indices, "indices", RK_ONLY(RK_INT64)));
    RK_REQUIRE(call, batch_dims >= 0 && batch_dims < rank && batch_dims <= last,
               "data has rank %d and indices %d; both must exceed the %" PRId64 " batch axes", rank, last + 1,
               batch_dims);
    int batch = (int)batch_dims;
    for (int i = 0; i < batch; i++)
        RK_REQUIRE(call, indices->shape.dims[i] == dims[i],
                   "batch axis %d has %" PRId64 " items in indices and %" PRId64 " in data", i,
                   indices->shape.dims[i], dims[i]);
    RK_REQUIRE(call, indices->shape.dims[last] >= 1 && indices->shape.dims[last] <= rank - batch,
               "indices holds tuples of %" PRId64 "; they must have 1 to %d items", indices->shape.dims[last],
               rank - batch);
    int end = batch + (int)indices->shape.dims[last];
    RK_TRY(check_indices(call, indices, &dims[batch], end - batch));
    rk_shape shape = indices->shape;
    shape.rank = last;
    RK_TRY(rk_append_dims(call, &shape, dims, end, rank));

    RK_TRY(rk_scratch(call, RK_INT64, shape, positions));
    RK_WALK (walk, &shape, NULL) {
        int64_t at[RK_MAX_RANK], where[RK_MAX_RANK];
        memcpy(at, walk.index, sizeof at);
        memcpy(where, walk.index, sizeof where);
        for (int i = batch; i < rank; i++) {
            at[last] = i - batch;
            where[i] = i < end ? coordinate(indices, at, dims[i]) : walk.index[last + i - end];
        }
        rk_put(positions, walk.position, position_of(&data->shape, where));
    }
    return RK_OK;
}
