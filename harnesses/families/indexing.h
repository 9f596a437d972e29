/* What the gathers and the scatters share. Input 0 is the data, 1 the indices, and 2 a scatter's updates. */
#ifndef RK_HARNESSES_FAMILIES_INDEXING_H
#define RK_HARNESSES_FAMILIES_INDEXING_H

#include "harnesses/families/shape.h"

/* Appends indices into an axis of `extent` items; sometimes with negative ones. */
void rk_add_indices(rk_draft *draft, rk_shape shape, int64_t extent);
/* Draws data, `axis` and indices as GatherElements takes them. With `distinct`, no element is named twice. */
void rk_draw_element_indexing(rk_draft *draft, bool distinct);
/* Appends indices into `data` as GatherND takes them, and returns the shape of what they select. With
 * `distinct`, no tuple comes twice. */
rk_shape rk_add_index_tuples(rk_draft *draft, const rk_shape *data, int batch, bool distinct);
/* Draws a scatter's `reduction`. True if the indices must then be distinct. */
bool rk_draw_scatter_reduction(rk_draft *draft);

/* True for a valid case that counts an index from the back, which only ONNX does. */
bool rk_relies_on_negative_indices(rk_arena *arena, const rk_case *home);
/* The rewrite for an aten:: operator that takes `axis` as `dim`, and int64 indices. */
bool rk_indexing_to_aten(rk_arena *arena, const rk_case *home, rk_case *native);
/* Turns input 1, tuples of indices along its last axis, into aten::index's list with a tensor for each axis.
 */
bool rk_split_index_tuples(rk_arena *arena, rk_case *native);

bool rk_scatter_reduces_by(const rk_case *item, const char *reduction);
const char *rk_scatter_undefined(const rk_case *item, const rk_arrays *reference);
void rk_scatter_tolerance(rk_tolerance *query);

#endif
