/* Scaled dot-product attention, with masks, grouped heads and a cache of keys and values. */
#include "kernels/networks/attention.h"

#include <math.h>

enum { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, LENGTHS, INPUTS };

static rk_status read_attrs(rk_call *call, rk_attention_plan *plan) {
    plan->scale = 1 / sqrt((double)plan->queries.shape.dims[3]);
    plan->precision = plan->queries.dtype;
    RK_TRY(rk_attr_flag(call, "is_causal", &plan->causal));
    RK_TRY(rk_attr_real(call, "scale", &plan->scale));
    RK_TRY(rk_attr_real(call, "softcap", &plan->softcap));
    RK_TRY(rk_attr_dtype(call, "softmax_precision", &plan->precision));
    RK_TRY(rk_attr_int(call, "qk_matmul_output_mode", &plan->shown));
    RK_REQUIRE(call, rk_dtype_in(plan->precision, RK_FLOATS), "softmax_precision is %s; it must be a float",
               rk_dtype_name(plan->precision));
    RK_REQUIRE(call, plan->shown >= 0 && plan->shown <= RK_SCORES_WEIGHTS,
               "qk_matmul_output_mode is %" PRId64 "; it must be 0 to 3", plan->shown);
    return RK_OK;
}

static rk_status read_heads(rk_call *call, rk_attention_plan *plan) {
    const rk_tensor *inputs = call->inputs;
    int64_t query_heads = 0, key_heads = 0;
    int rank = inputs[QUERY].shape.rank;
    RK_TRY(rk_attr_int(call, "q_num_heads", &query_heads));
    RK_TRY(rk_attr_int(call, "kv_num_heads", &key_heads));
    RK_TRY(rk_expect_dtype(call, &inputs[QUERY], "Q", RK_FLOATS));
    RK_TRY(rk_expect_dtype(call, &inputs[KEY], "K", RK_ONLY(inputs[QUERY].dtype)));
    RK_TRY(rk_expect_dtype(call, &inputs[VALUE], "V", RK_FLOATS));
    RK_TRY(rk_view_heads(call, &inputs[QUERY], "Q", query_heads, &plan->queries));
    RK_TRY(rk_expect_rank(call, &inputs[KEY], "K", rank, rank));
    RK_TRY(rk_expect_rank(call, &inputs[VALUE], "V", rank, rank));
    RK_TRY(rk_view_heads(call, &inputs[KEY], "K", key_heads, &plan->keys.fresh));
    RK_TRY(rk_view_heads(call, &inputs[VALUE], "V", key_heads, &plan->values.fresh));
    const int64_t *query = plan->queries.shape.dims, *key = plan->keys.fresh.shape.dims;
    RK_TRY(rk_expect_shape(call, &plan->keys.fresh, "K, by heads,",
                           RK_SHAPE(query[0], key[1], key[2], query[3])));
    RK_TRY(rk_expect_shape(call, &plan->values.fresh, "V, by heads,",
                           RK_SHAPE(key[0], key[1], key[2], plan->values.fresh.shape.dims[3])));
    RK_REQUIRE(call, key[1] > 0 && query[1] > 0 && query[1] % key[1] == 0,
               "Q has %" PRId64 " heads; it must be a positive multiple of K's %" PRId64, query[1], key[1]);
    plan->group = query[1] / key[1];
    plan->rows = RK_SHAPE(query[0], query[1], query[2]);
    return RK_OK;
}

static rk_status read_past(rk_call *call, size_t input, const char *role, int64_t steps, rk_cache *cache) {
    cache->past = rk_input_at(call, input);
    cache->shape = cache->fresh.shape;
    cache->shape.dims[2] = steps;
    RK_TRY(rk_expect_dtype(call, cache->past, role, RK_ONLY(cache->fresh.dtype)));
    RK_TRY(rk_expect_shape(call, cache->past, role, cache->shape));
    RK_REQUIRE(call, !__builtin_add_overflow(steps, cache->fresh.shape.dims[2], &cache->shape.dims[2]),
               "%s has %" PRId64 " steps, and the new ones overflow their count", role, steps);
    return RK_OK;
}

static rk_status read_caches(rk_call *call, rk_attention_plan *plan) {
    const rk_tensor *past = rk_input_at(call, PAST_KEY);
    RK_REQUIRE(call, !past == !rk_input_at(call, PAST_VALUE),
               "past_key and past_value must be given together");
    RK_TRY(rk_expect_rank(call, past, "past_key", 4, 4));
    plan->past = past ? past->shape.dims[2] : 0;
    RK_TRY(read_past(call, PAST_KEY, "past_key", plan->past, &plan->keys));
    RK_TRY(read_past(call, PAST_VALUE, "past_value", plan->past, &plan->values));
    plan->length = plan->keys.shape.dims[2];
    return RK_OK;
}

static rk_status read_mask(rk_call *call, rk_attention_plan *plan) {
    const rk_tensor *mask = rk_input_at(call, MASK);
    if (!mask)
        return RK_OK;
    if (mask->dtype != RK_BOOL && mask->dtype != plan->queries.dtype)
        return RK_FAIL(&call->message, RK_UNSUPPORTED,
                       "attn_mask is %s; the spec gives a meaning to bool and to Q's dtype",
                       rk_dtype_name(mask->dtype));
    rk_shape shape = plan->rows;
    int64_t covered = mask->shape.rank ? mask->shape.dims[mask->shape.rank - 1] : plan->length;
    shape.dims[shape.rank++] = covered < plan->length ? covered : plan->length;
    RK_TRY(rk_expect_broadcast(call, mask, "attn_mask", &shape));
    plan->mask = rk_view_broadcast(mask, shape);
    return RK_OK;
}

static rk_status read_lengths(rk_call *call, rk_attention_plan *plan) {
    const rk_tensor *lengths = plan->lengths = rk_input_at(call, LENGTHS);
    if (!lengths)
        return RK_OK;
    RK_REQUIRE(call, !plan->keys.past && call->wanted_outputs <= 1,
               "nonpad_kv_seqlen must not be used with past or present keys");
    RK_TRY(rk_expect_dtype(call, lengths, "nonpad_kv_seqlen", RK_ONLY(RK_INT64)));
    RK_TRY(rk_expect_shape(call, lengths, "nonpad_kv_seqlen", RK_SHAPE(plan->rows.dims[0])));
    int64_t most = plan->mask.dtype ? plan->mask.shape.dims[3] : plan->length;
    RK_WALK (walk, &lengths->shape, lengths) {
        int64_t length = rk_get(lengths, walk.at[0]).sint;
        RK_REQUIRE(call, length >= 0 && length <= most,
                   "nonpad_kv_seqlen holds %" PRId64 "; it must be 0 to %" PRId64, length, most);
    }
    return RK_OK;
}

rk_status rk_attention_read(rk_call *call, rk_attention_plan *plan) {
    *plan = (rk_attention_plan){0};
    RK_TRY(rk_expect(
        call, 3, INPUTS,
        "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision"));
    RK_REQUIRE(call, call->wanted_outputs <= 4, "%zu outputs are wanted; there are 4", call->wanted_outputs);
    RK_TRY(read_heads(call, plan));
    RK_TRY(read_attrs(call, plan));
    RK_TRY(read_caches(call, plan));
    RK_TRY(read_mask(call, plan));
    return read_lengths(call, plan);
}

static double cached(const rk_cache *cache, int64_t item, int64_t head, int64_t step, int64_t feature) {
    int64_t past = cache->past ? cache->past->shape.dims[2] : 0;
    return cache->past && step < past ? RK_REAL_AT(cache->past, item, head, step, feature)
                                      : RK_REAL_AT(&cache->fresh, item, head, step - past, feature);
}

double rk_attention_item(const rk_attention_plan *plan, const rk_cache *cache, const int64_t *row,
                         int64_t step, int64_t feature) {
    return cached(cache, row[0], row[1] / plan->group, step, feature);
}

double rk_attention_bias(const rk_attention_plan *plan, const int64_t *row, int64_t step) {
    if ((plan->causal && step - plan->past > row[2]) ||
        (plan->lengths && (double)step >= RK_REAL_AT(plan->lengths, row[0])))
        return -INFINITY;
    if (plan->mask.dtype == RK_NO_DTYPE)
        return 0;
    if (step >= plan->mask.shape.dims[3])
        return -INFINITY;
    double value = RK_REAL_AT(&plan->mask, row[0], row[1], row[2], step);
    return plan->mask.dtype != RK_BOOL ? value : value != 0 ? 0 : -INFINITY;
}

/* Fills `weights` for one row, and `shown`, which may be NULL, from `start` on. */
static void weigh(const rk_attention_plan *plan, const int64_t *row, double *weights, const rk_tensor *shown,
                  int64_t start) {
    double peak = -INFINITY, sum = 0;
    for (int64_t step = 0; step < plan->length; step++) {
        double stages[RK_SCORES_WEIGHTS], dot = 0;
        for (int64_t i = 0; i < plan->queries.shape.dims[3]; i++)
            dot += RK_REAL_AT(&plan->queries, row[0], row[1], row[2], i) *
                   rk_attention_item(plan, &plan->keys, row, step, i);
        double score = stages[RK_SCORES_SCALED] = dot * plan->scale;
        stages[RK_SCORES_CAPPED] = plan->softcap > 0 ? plan->softcap * tanh(score / plan->softcap) : score;
        weights[step] = stages[RK_SCORES_MASKED] =
            stages[RK_SCORES_CAPPED] + rk_attention_bias(plan, row, step);
        peak = fmax(peak, weights[step]);
        if (shown && plan->shown != RK_SCORES_WEIGHTS)
            rk_put_real(shown, start + step, stages[plan->shown]);
    }
    for (int64_t step = 0; step < plan->length; step++)
        sum += weights[step] = exp(weights[step] - peak);
    for (int64_t step = 0; step < plan->length; step++) {
        weights[step] /= sum;
        if (shown && plan->shown == RK_SCORES_WEIGHTS)
            rk_put_real(shown, start + step, weights[step]);
    }
}

static rk_status add_present(rk_call *call, const rk_cache *cache) {
    rk_tensor out;
    RK_TRY(rk_output(call, cache->fresh.dtype, cache->shape, &out));
    RK_WALK (walk, &out.shape, &out)
        rk_put_real(&out, walk.position,
                    cached(cache, walk.index[0], walk.index[1], walk.index[2], walk.index[3]));
    return RK_OK;
}

/* The result has the form of Q; `by_heads` views it as the queries are viewed. */
static rk_status add_result(rk_call *call, const rk_attention_plan *plan, rk_tensor *by_heads) {
    const int64_t *rows = plan->rows.dims, size = plan->values.shape.dims[3];
    rk_shape shape = call->inputs[QUERY].shape.rank == 4
                         ? RK_SHAPE(rows[0], rows[1], rows[2], size)
                         : RK_SHAPE(rows[0], rows[2], rk_shape_count(&RK_SHAPE(rows[1], size)));
    rk_tensor out;
    RK_TRY(rk_output(call, plan->queries.dtype, shape, &out));
    return rk_view_heads(call, &out, "Y", rows[1], by_heads);
}

rk_status rk_kernel_attention(rk_call *call) {
    rk_attention_plan plan;
    RK_TRY(rk_attention_read(call, &plan));
    rk_shape scores = plan.rows;
    scores.dims[scores.rank++] = plan.length;
    RK_TRY(rk_spend(call, rk_shape_count(&plan.rows), 1));
    RK_TRY(rk_spend(call, rk_shape_count(&scores), 1));
    RK_TRY(rk_spend(call, rk_shape_count(&scores), plan.keys.shape.dims[3]));
    RK_TRY(rk_spend(call, rk_shape_count(&scores), plan.values.shape.dims[3]));

    rk_tensor out, shown, scratch;
    RK_TRY(add_result(call, &plan, &out));
    for (size_t i = 1; i < 3 && i < call->wanted_outputs; i++)
        RK_TRY(add_present(call, i == 1 ? &plan.keys : &plan.values));
    if (call->wanted_outputs == 4)
        RK_TRY(rk_output(call, out.dtype, scores, &shown));
    RK_TRY(rk_scratch(call, RK_FLOAT64, RK_SHAPE(plan.length), &scratch));
    double *weights = scratch.data;
    RK_WALK (walk, &plan.rows, NULL) {
        const int64_t *row = walk.index;
        weigh(&plan, row, weights, call->wanted_outputs == 4 ? &shown : NULL, walk.position * plan.length);
        for (int64_t i = 0; i < out.shape.dims[3]; i++) {
            double sum = 0;
            for (int64_t step = 0; step < plan.length; step++)
                sum += weights[step] * rk_attention_item(&plan, &plan.values, row, step, i);
            rk_put_real(&out, RK_OFFSET_AT(&out, row[0], row[1], row[2], i), sum);
        }
    }
    return RK_OK;
}
