/* What sparse and quantised values mean as dense tensors, and when they mean anything. */
#ifndef RK_CASE_MEANING_H
#define RK_CASE_MEANING_H

#include "case/parts.h"

/* Whether every sparse input has its indices in range and in order, and every quantised one a scale and a
 * zero point that make sense. On a failure, `input` is the first that does not, and the message names the
 * part. */
rk_status rk_case_check_invariants(const rk_case *item, size_t *input, rk_message *message);
/* Makes a sparse input dense, and a quantised one float32. False, with `input` as it was, for any other kind
 * but dense, for integers that float32 may not hold, and where rk_sparse_densify is. */
bool rk_input_densify(rk_arena *arena, rk_input *input);
/* Makes a sparse value that is in parts an outline, which has each entry once, in order, and none that is
 * zero. False, with `input` as it was, for any other input, and where rk_sparse_densify is. */
bool rk_input_tidy(rk_arena *arena, rk_input *input);

#endif
