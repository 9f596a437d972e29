/* Views that the network kernels share. */
#ifndef RK_KERNELS_VIEWS_H
#define RK_KERNELS_VIEWS_H

#include "kernels/core/kernel.h"

/* Each takes an index for every axis. */
#define RK_OFFSET_AT(tensor, ...) rk_offset(tensor, (const int64_t[]){__VA_ARGS__})
#define RK_REAL_AT(tensor, ...) rk_get_real(tensor, RK_OFFSET_AT(tensor, __VA_ARGS__))

/* Views a tensor as [batch, heads, sequence, size]: it has that shape, or [batch, sequence, heads x size].
 * `heads` is 0 where it is not given, which only the first form allows. */
rk_status rk_view_heads(rk_call *call, const rk_tensor *tensor, const char *role, int64_t heads,
                        rk_tensor *view);
/* The same elements, with two axes exchanged. */
rk_tensor rk_view_swapped(rk_tensor tensor, int first, int second);
/* The same elements, repeated to fill `shape`, to which they broadcast. */
rk_tensor rk_view_broadcast(const rk_tensor *tensor, rk_shape shape);

#endif
