/* What the kernels need of a window, beyond its geometry. */
#ifndef RK_KERNELS_WINDOW_H
#define RK_KERNELS_WINDOW_H

#include "kernels/core/kernel.h"

#include <rankle/window.h>

/* Finds the input element that `tap` of the kernel joins to the output element at `place`. All three are
 * spatial indices. False if there is none; for a window that is not transposed, `source` then lies outside.
 */
bool rk_window_source(const rk_window *window, const int64_t *place, const int64_t *tap, int64_t *source);

#endif
