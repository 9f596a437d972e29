/* Sparse layouts: their invariants, and the way to and from a dense tensor. `parts` are those of one value of
 * that kind, which has passed the gate. */
#ifndef RK_CASE_SPARSE_H
#define RK_CASE_SPARSE_H

#include "case/case.h"

/* How a dense tensor is stored as a sparse one, which has an entry wherever it is not zero. */
typedef struct rk_sparsity {
    int dense_rank;   /* the last so many axes are dense within an entry */
    int64_t block[2]; /* of a blocked layout; 1 is taken for a size that does not divide its axis */
    rk_dtype indices;
} rk_sparsity;

/* Of a tensor that a sparse value is made dense as. */
enum { RK_MOST_DENSIFIED = 1 << 16 };

/* Whether the shapes of the parts fit each other and the dense shape. */
rk_status rk_sparse_fits(rk_value_kind kind, const rk_array *parts, rk_message *message);
/* That, and whether the indices are in range and, in a compressed layout, in order. */
rk_status rk_sparse_check(rk_value_kind kind, const rk_array *parts, rk_message *message);

rk_sparsity rk_sparsity_of(rk_value_kind kind, const rk_array *parts);
/* An upper bound of the bytes in the parts that rk_sparse_store gives. */
double rk_sparse_bytes(rk_value_kind kind, const rk_sparsity *sparsity, const rk_array *dense);
/* Entries come in order. In a compressed layout, every batch has an entry where any is not zero. */
void rk_sparse_store(rk_arena *arena, rk_value_kind kind, const rk_sparsity *sparsity, const rk_array *dense,
                     rk_array *parts);
/* Entries with the same index are added. False if an invariant is broken, the tensor is too large, or such a
 * sum rounds, wraps or cancels, so that its order could matter. */
bool rk_sparse_densify(rk_arena *arena, rk_value_kind kind, const rk_array *parts, rk_array *dense);
/* The same, but false too unless rk_sparse_store gives these parts back. */
bool rk_sparse_outline(rk_arena *arena, rk_value_kind kind, const rk_sparsity *sparsity,
                       const rk_array *parts, rk_array *dense);

#endif
