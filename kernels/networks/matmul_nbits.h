/* Weights of a few bits each, packed in blocks: for the kernel and for its error bounds and translations. */
#ifndef RK_KERNELS_MATMUL_NBITS_H
#define RK_KERNELS_MATMUL_NBITS_H

#include "kernels/core/kernel.h"

typedef struct rk_packed_matrix {
    int64_t depth, columns; /* K and N */
    int64_t bits, block_size, blocks;
    const rk_tensor *levels, *scales;
    const rk_tensor *zero_points, *bias; /* each may be NULL */
} rk_packed_matrix;

/* It stands for (level - zero_point) x scale. */
typedef struct rk_packed_weight {
    double level, zero_point, scale;
} rk_packed_weight;

/* Validates the call, and allocates nothing. */
rk_status rk_packed_matrix_read(rk_call *call, rk_packed_matrix *matrix);
rk_packed_weight rk_packed_matrix_item(const rk_packed_matrix *matrix, int64_t row, int64_t column);

#endif
