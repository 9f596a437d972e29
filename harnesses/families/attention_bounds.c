/* Error bounds for attention. Each score's error gives an interval for its weight, and those bound the
 * result. */
#include "harnesses/families/attention_bounds.h"

#include "kernels/networks/attention.h"

#include <float.h>

/* The keys of one row. A key that is hidden has a score of minus infinity, and no error. */
typedef struct row_errors {
    const rk_attention_plan *plan;
    const int64_t *row;
    rk_precision precision;
    double *scores, *weights;
    double *errors[RK_SCORES_WEIGHTS + 1]; /* after each step */
} row_errors;

static void bound_score(const row_errors *at, int64_t step) {
    const rk_attention_plan *plan = at->plan;
    double dot = 0, size = 0, operands = 0, epsilon = at->precision.epsilon;
    int64_t terms = plan->queries.shape.dims[3];
    for (int64_t i = 0; i < terms; i++) {
        double query = RK_REAL_AT(&plan->queries, at->row[0], at->row[1], at->row[2], i),
               key = rk_attention_item(plan, &plan->keys, at->row, step, i);
        dot += query * key;
        size += fabs(query * key);
        operands += fabs(query) + fabs(key);
    }
    /* The scale is a float32, and may be applied to either operand, to both or to their product. */
    double growth = fmax(plan->scale, 1), score = dot * plan->scale;
    double error = plan->scale * (rk_dot_error(at->precision, size, (double)terms) + 4 * FLT_EPSILON * size) +
                   growth * (operands + (double)terms) * at->precision.tiny;
    if (!(growth * (size + operands) < at->precision.huge / 2))
        error = INFINITY;
    at->errors[RK_SCORES_SCALED][step] = error;
    if (plan->softcap > 0) {
        score = plan->softcap * tanh(score / plan->softcap);
        error += 16 * fmax(epsilon, FLT_EPSILON) * plan->softcap;
    }
    at->errors[RK_SCORES_CAPPED][step] = error;
    double bias = rk_attention_bias(plan, at->row, step);
    at->scores[step] = score + bias;
    /* An overflow spoils the row even if its key is hidden: infinity less infinity is NaN. */
    at->errors[RK_SCORES_MASKED][step] =
        bias == -INFINITY && isfinite(error) ? 0 : error + epsilon * fabs(score + bias);
}

/* False where the weights are not defined, as when every key is hidden. */
static bool bound_weights(const row_errors *at) {
    int64_t length = at->plan->length;
    double peak = -INFINITY, least = 0, sum = 0, most = 0, *slack = at->errors[RK_SCORES_WEIGHTS];
    bool finite = true;
    for (int64_t step = 0; step < length; step++) {
        peak = fmax(peak, at->scores[step]);
        finite &= isfinite(at->errors[RK_SCORES_MASKED][step]);
    }
    if (!finite || !(fabs(peak) < at->precision.huge / 4))
        return false;
    for (int64_t step = 0; step < length; step++) {
        double depth = peak - at->scores[step];
        slack[step] =
            isinf(depth) ? 0 : at->errors[RK_SCORES_MASKED][step] + at->precision.epsilon * (2 * depth + 24);
        least += exp(-depth - slack[step]);
        sum += exp(-depth);
        most += exp(-depth + slack[step]);
    }
    for (int64_t step = 0; step < length; step++) {
        double depth = peak - at->scores[step], weight = at->weights[step] = exp(-depth) / sum;
        double above = fmin(exp(-depth + slack[step]) / least, 1), below = exp(-depth - slack[step]) / most;
        slack[step] =
            fmax(above - weight, weight - below) + rk_dot_error(at->precision, above, (double)length);
    }
    return least > 0 && isfinite(most);
}

static double bound_result(const row_errors *at, int64_t feature) {
    double error = 0, size = 0, unweighted = 0;
    for (int64_t step = 0; step < at->plan->length; step++) {
        double value = fabs(rk_attention_item(at->plan, &at->plan->values, at->row, step, feature));
        error += at->errors[RK_SCORES_WEIGHTS][step] * value;
        size += at->weights[step] * value;
        unweighted += value;
    }
    /* A fused kernel sums the values before it divides by the sum of their weights. */
    return unweighted < at->precision.huge / 2
               ? error + rk_dot_error(at->precision, size + error, (double)at->plan->length)
               : INFINITY;
}

/* Releases of the spec exchange the meanings of modes 1 and 2, and libraries hide a key with any low number.
 */
static double bound_shown(const row_errors *at, int64_t step, bool defined) {
    const rk_attention_plan *plan = at->plan;
    bool changes = plan->softcap > 0 || rk_attention_bias(plan, at->row, step) != 0;
    if (plan->shown == RK_SCORES_WEIGHTS  ? !defined
        : plan->shown == RK_SCORES_SCALED ? plan->softcap > 0
                                          : changes)
        return INFINITY;
    return at->errors[plan->shown][step];
}

void rk_tolerate_attention(rk_tolerance *query) {
    rk_attention_plan plan;
    rk_call call = rk_call_of_case(query->arena, query->item);
    rk_tensor all = rk_array_view(query->bounds.items), bounds;
    if (rk_attention_read(&call, &plan) != RK_OK ||
        rk_view_heads(&call, &all, "Y", plan.rows.dims[1], &bounds) != RK_OK)
        return;
    row_errors at = {.plan = &plan,
                     .scores = RK_NEW(query->arena, double, (size_t)plan.length),
                     .weights = RK_NEW(query->arena, double, (size_t)plan.length)};
    const rk_dtype dtypes[] = {plan.queries.dtype, plan.values.fresh.dtype, plan.precision};
    for (size_t i = 0; i < RK_COUNT(dtypes); i++)
        at.precision = rk_limited_by(at.precision, dtypes[i]);
    for (size_t i = 0; i < RK_COUNT(at.errors); i++)
        at.errors[i] = RK_NEW(query->arena, double, (size_t)plan.length);
    double *shown = query->bounds.count == 4 ? query->bounds.items[3].values : NULL;
    RK_WALK (walk, &plan.rows, NULL) {
        const int64_t *row = at.row = walk.index;
        for (int64_t step = 0; step < plan.length; step++)
            bound_score(&at, step);
        bool defined = bound_weights(&at);
        for (int64_t i = 0; i < bounds.shape.dims[3]; i++)
            rk_put_real(&bounds, RK_OFFSET_AT(&bounds, row[0], row[1], row[2], i),
                        defined ? bound_result(&at, i) : INFINITY);
        for (int64_t step = 0; shown && step < plan.length; step++)
            shown[walk.position * plan.length + step] = bound_shown(&at, step, defined);
    }
}
