/* ONNX's three ways to index a tensor, which gathers and scatters share. Each checks the shapes and every
 * index, then gives an int64 scratch tensor with the shape of the selection. Its elements are row-major
 * positions in `data`. Negative indices count from the back. */
#ifndef RK_KERNELS_INDEXING_LOCATE_H
#define RK_KERNELS_INDEXING_LOCATE_H

#include "kernels/core/kernel.h"

/* Each index names a slice across `axis`. */
rk_status rk_locate_slices(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t axis,
                           rk_tensor *positions);
/* Each index replaces its own coordinate on `axis`. */
rk_status rk_locate_elements(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t axis,
                             rk_tensor *positions);
/* The last axis of `indices` holds coordinates for the axes of `data` that follow the `batch_dims` shared
 * ones. */
rk_status rk_locate_tuples(rk_call *call, const rk_tensor *data, const rk_tensor *indices, int64_t batch_dims,
                           rk_tensor *positions);

#endif
