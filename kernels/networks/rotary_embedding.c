/* Rotary position embedding: pairs of each head's features are turned by angles that follow the position. */
#include "kernels/networks/views.h"

enum { X, COSINES, SINES, POSITIONS, INPUTS };

/* `x` is viewed by heads, and each head has `pairs` pairs to turn. */
static rk_status check_angles(rk_call *call, const rk_tensor *x, int64_t pairs) {
    const rk_tensor *cosines = &call->inputs[COSINES], *positions = rk_input_at(call, POSITIONS);
    int64_t batch = x->shape.dims[0], steps = x->shape.dims[2];
    int64_t known = cosines->shape.rank ? cosines->shape.dims[0] : 0;
    for (int i = COSINES; i <= SINES; i++) {
        const char *role = i == COSINES ? "cos_cache" : "sin_cache";
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], role, RK_ONLY(x->dtype)));
        RK_TRY(rk_expect_shape(call, &call->inputs[i], role,
                               positions ? RK_SHAPE(known, pairs) : RK_SHAPE(batch, steps, pairs)));
    }
    if (!positions)
        return RK_OK;
    RK_TRY(rk_expect_dtype(call, positions, "position_ids", RK_ONLY(RK_INT64)));
    RK_TRY(rk_expect_shape(call, positions, "position_ids", RK_SHAPE(batch, steps)));
    RK_TRY(rk_spend(call, batch, steps));
    RK_WALK (walk, &positions->shape, positions) {
        int64_t position = rk_get(positions, walk.at[0]).sint;
        RK_REQUIRE(call, position >= 0 && position < known,
                   "position %" PRId64 " is outside [0, %" PRId64 ")", position, known);
    }
    return RK_OK;
}

static double angle_part(const rk_call *call, int input, int64_t item, int64_t step, int64_t pair) {
    const rk_tensor *positions = rk_input_at(call, POSITIONS), *cache = &call->inputs[input];
    return positions ? RK_REAL_AT(cache, rk_get(positions, RK_OFFSET_AT(positions, item, step)).sint, pair)
                     : RK_REAL_AT(cache, item, step, pair);
}

rk_status rk_kernel_rotary_embedding(rk_call *call) {
    RK_TRY(rk_expect(call, 3, INPUTS, "interleaved num_heads rotary_embedding_dim"));
    bool interleaved = false;
    int64_t heads = 0, turned = 0;
    rk_tensor x, result, out;
    RK_TRY(rk_attr_flag(call, "interleaved", &interleaved));
    RK_TRY(rk_attr_int(call, "num_heads", &heads));
    RK_TRY(rk_attr_int(call, "rotary_embedding_dim", &turned));
    RK_TRY(rk_expect_dtype(call, &call->inputs[X], "X", RK_FLOATS & ~RK_ONLY(RK_FLOAT64)));
    RK_TRY(rk_view_heads(call, &call->inputs[X], "X", heads, &x));
    int64_t size = x.shape.dims[3];
    turned = turned ? turned : size;
    RK_REQUIRE(call, size % 2 == 0 && turned % 2 == 0 && turned >= 0 && turned <= size,
               "%" PRId64 " of a head's %" PRId64
               " features are to be turned; both must be even, and the first no greater",
               turned, size);
    int64_t pairs = turned / 2;
    RK_TRY(check_angles(call, &x, pairs));

    RK_TRY(rk_output(call, x.dtype, call->inputs[X].shape, &result));
    RK_TRY(rk_view_heads(call, &result, "Y", heads, &out));
    RK_WALK (walk, &x.shape, &x, &out) {
        int64_t item = walk.index[0], step = walk.index[2], feature = walk.index[3];
        if (feature >= turned) {
            rk_move(&out, walk.at[1], &x, walk.at[0]);
            continue;
        }
        bool second = interleaved ? feature % 2 == 1 : feature >= pairs;
        int64_t pair = interleaved ? feature / 2 : feature - second * pairs, apart = interleaved ? 1 : pairs;
        double other = RK_REAL_AT(&x, item, walk.index[1], step, second ? feature - apart : feature + apart);
        rk_put_real(&out, walk.at[1],
                    rk_get_real(&x, walk.at[0]) * angle_part(call, COSINES, item, step, pair) +
                        (second ? other : -other) * angle_part(call, SINES, item, step, pair));
    }
    return RK_OK;
}
