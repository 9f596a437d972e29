/* What the body of a kernel uses. A body is `rk_status rk_kernel_NAME(rk_call *)`: it validates, allocates
 * through the call, then computes. The call owns every allocation, so a body may return at any point. */
#ifndef RK_KERNELS_KERNEL_H
#define RK_KERNELS_KERNEL_H

#include "kernels/core/walk.h"

#include <rankle/call.h>

#include <inttypes.h>

#define RK_KERNEL(name, op, since) rk_status rk_kernel_##name(rk_call *call);
#include <rankle/kernel_list.def>
#undef RK_KERNEL

#endif
