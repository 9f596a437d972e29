/* The arguments of scaled dot-product attention, for its kernel and for its error bounds. */
#ifndef RK_KERNELS_ATTENTION_H
#define RK_KERNELS_ATTENTION_H

#include "kernels/networks/views.h"

/* The values of qk_matmul_output_mode: the step after which the scores are shown. */
enum { RK_SCORES_SCALED, RK_SCORES_CAPPED, RK_SCORES_MASKED, RK_SCORES_WEIGHTS };

/* Keys or values: those of earlier steps, which may be NULL, and then the new ones. */
typedef struct rk_cache {
    const rk_tensor *past;
    rk_tensor fresh;
    rk_shape shape; /* of both together */
} rk_cache;

/* Queries, keys and values are [batch, heads, sequence, size]. */
typedef struct rk_attention_plan {
    rk_tensor queries;
    rk_cache keys, values;
    rk_shape rows;            /* [batch, heads, sequence] of the queries */
    int64_t past, length;     /* how many keys are old, and how many there are in all */
    int64_t group;            /* how many heads of queries share one of keys */
    rk_tensor mask;           /* `rows` and up to `length` keys; RK_NO_DTYPE if there is none */
    const rk_tensor *lengths; /* for each batch item, the keys that are no padding; or NULL */
    bool causal;
    double scale, softcap;
    rk_dtype precision; /* of the softmax */
    int64_t shown;
} rk_attention_plan;

/* Validates the call, and allocates nothing. */
rk_status rk_attention_read(rk_call *call, rk_attention_plan *plan);

/* `row` is an index into `rows`. */

/* One feature of the key or the value at `step` that this row attends to. */
double rk_attention_item(const rk_attention_plan *plan, const rk_cache *cache, const int64_t *row,
                         int64_t step, int64_t feature);
/* What the masks add to a score: minus infinity hides the key. */
double rk_attention_bias(const rk_attention_plan *plan, const int64_t *row, int64_t step);

#endif
