/* What the operators that only move elements share, in the shape and indexing families. */
#ifndef RK_HARNESSES_FAMILIES_SHAPE_H
#define RK_HARNESSES_FAMILIES_SHAPE_H

#include "harnesses/operator.h"

#include <rankle/call.h>

/* Appends a tensor of any bool, integer or real dtype, and returns the dtype. bfloat16 needs opset 13. */
rk_dtype rk_add_movable(rk_draft *draft, rk_shape shape);
/* Draws an axis, and returns it in [0, rank). It becomes the attribute `axis`, unless `preset` says the same.
 */
int rk_draw_axis_attr(rk_draft *draft, int rank, int64_t preset);
/* Draws `count` distinct axes: `axes` in [0, rank), and `written` with some counted from the back. */
void rk_draw_distinct_axes(rk_draft *draft, int rank, int count, int64_t *axes, int64_t *written);

/* False unless that input is a 1-d tensor of indices that fits in `list`. */
bool rk_input_ints(const rk_case *item, size_t index, rk_ints *list);
/* Reads `count` axes of input 0 from that input, and takes them to [0, rank); an omitted input gives the
 * first `count`. False if the number differs, or an axis is out of range. */
bool rk_input_axes(const rk_case *item, size_t index, int count, rk_ints *axes);

/* Drops all inputs after the first `count`. False if there are fewer. */
bool rk_keep_inputs(rk_case *native, size_t count);
/* Each appends an int64 input. */
void rk_append_int(rk_arena *arena, rk_case *native, int64_t value);
void rk_append_ints(rk_arena *arena, rk_case *native, const rk_ints *list);
/* Leaves input 0 alone in `native`, and makes `list` its attribute `name`. False without that input. */
bool rk_pass_ints_as_attr(rk_arena *arena, rk_case *native, const char *name, const rk_ints *list);
/* Makes the one element of `value` an attribute. False if there are more, or no attribute can hold it. */
bool rk_pass_scalar_as_attr(rk_arena *arena, rk_case *native, const char *name, const rk_array *value);

#endif
