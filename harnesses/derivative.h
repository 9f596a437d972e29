/* A call that takes a derivative is a Case whose last transformation names the mode, such as "reverse-mode".
 * The low 24 bits of its `choice` are rk_derivative's `inputs`, where 0 means all, and the rest its `layout`.
 */
#ifndef RK_HARNESSES_DERIVATIVE_H
#define RK_HARNESSES_DERIVATIVE_H

#include "case/case.h"

#include <rankle/derivative.h>

/* The mode is RK_NO_DERIVATIVE if the case names none, or has no tensor for it. */
rk_derivative rk_derivative_of(const rk_case *item);
/* The call with that derivative as its one transformation. It shares all else with `item`. */
rk_case rk_with_derivative(rk_arena *arena, const rk_case *item, rk_derivative derivative);
/* As rk_derivative's `inputs`: all the tensors that can be differentiated. */
uint32_t rk_inexact_tensors(const rk_case *item);
/* As in a Case. */
const char *rk_derivative_name(rk_derivative_mode mode);

#endif
