/* An Einstein summation as a walk: each label of the equation is an axis, and the result's come first. */
#ifndef RK_KERNELS_EINSUM_H
#define RK_KERNELS_EINSUM_H

#include "kernels/core/kernel.h"

typedef struct rk_summation {
    rk_tensor operands[RK_WALK_OPERANDS]; /* each broadcasts to all the axes */
    rk_shape kept, summed;                /* of one rank; each is 1 on the other's axes */
    int result_rank;
} rk_summation;

/* Validates the call, and allocates nothing. */
rk_status rk_summation_read(rk_call *call, rk_summation *plan);

#endif
