/* Questions that the gate's table asks about the call that the library gets. */
#ifndef RK_HARNESSES_HAZARDS_H
#define RK_HARNESSES_HAZARDS_H

#include "harnesses/oracles/trial.h"

bool rk_has_nan(const rk_trial *trial);
bool rk_has_denormals(const rk_trial *trial);
/* An infinity, or a float whose square overflows or vanishes, in an input or an attribute. */
bool rk_has_extremes(const rk_trial *trial);
/* A NaN, or two equal values in one input. */
bool rk_has_ties(const rk_trial *trial);
/* An empty input or result, or a window, with an extent that a float32 cannot hold. */
bool rk_has_vast_extents(const rk_trial *trial);
/* False only if no two integers among the inputs are equal, and none counts from the end. */
bool rk_may_repeat_index(const rk_trial *trial);
/* Whether the floats among the inputs differ in sign, or are not all finite. */
bool rk_may_cancel(const rk_trial *trial);
bool rk_writes_to_overlap(const rk_trial *trial);
/* Whether an in-place operator's first input came back with another number of elements or, if there are
 * more inputs, another shape. */
bool rk_resizes_in_place(const rk_trial *trial);

/* Whether the operator writes to that input. `schema` may be NULL. */
bool rk_is_written(const rk_schema *schema, size_t input);
bool rk_has_zero_stride(const rk_array *array);

#endif
