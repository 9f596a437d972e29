/* Checked ways to build shapes, axes and views from a kernel's arguments. */
#ifndef RK_KERNELS_SHAPE_DIMS_H
#define RK_KERNELS_SHAPE_DIMS_H

#include "kernels/core/kernel.h"

/* Appends dims [first, end) of `from`. RK_UNSUPPORTED beyond RK_MAX_RANK. */
rk_status rk_append_dims(rk_call *call, rk_shape *shape, const int64_t *from, int first, int end);
/* Reads a 1-d int64 tensor with no item below `least`. */
rk_status rk_read_shape(rk_call *call, const rk_tensor *tensor, const char *role, int64_t least,
                        rk_shape *shape);
/* Reads distinct axes in [-rank, rank), and takes them to [0, rank). A NULL tensor gives 0 to `preset` - 1.
 */
rk_status rk_read_axes(rk_call *call, const rk_tensor *tensor, int rank, int preset, rk_ints *axes);
/* A scalar, which exporters also write as a 1-d tensor of one element. Passes a NULL tensor. */
rk_status rk_expect_single(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed);
/* Each changes `extent`, or fails if that overflows. */
rk_status rk_add_extent(rk_call *call, int64_t *extent, int64_t more);
rk_status rk_scale_extent(rk_call *call, int64_t *extent, int64_t times);
/* A view of `length` items from `start` along one axis. They must be within the tensor. */
rk_tensor rk_narrow(const rk_tensor *tensor, int axis, int64_t start, int64_t length);
/* Appends an output that is a copy of `view`. */
rk_status rk_output_copy(rk_call *call, const rk_tensor *view);

#endif
