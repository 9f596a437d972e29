/* Other sizes for a call or a graph, changed in step so that it is likely to stay valid. */
#ifndef RK_TRIAGE_GRAPHS_SIZES_H
#define RK_TRIAGE_GRAPHS_SIZES_H

#include "case/case.h"

/* Each size that is a multiple of `from` becomes that multiple of `to`: in shapes, in short lists of integers
 * and in attributes. Indices wrap. The result shares with `item`, and may fail the gate. */
rk_case rk_resized(rk_arena *arena, const rk_case *item, int64_t from, int64_t to);
/* The greatest size in its tensors' shapes and short lists that is below `limit`; or 0. */
int64_t rk_size_below(const rk_case *item, int64_t limit);
/* One of at most `largest`, a power of 2, to take the place of a greater size. */
int64_t rk_small_size(int64_t size, int64_t largest);

#endif
