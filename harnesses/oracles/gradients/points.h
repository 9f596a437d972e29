/* The points at which derivatives are compared. */
#ifndef RK_HARNESSES_ORACLES_GRADIENTS_POINTS_H
#define RK_HARNESSES_ORACLES_GRADIENTS_POINTS_H

#include "harnesses/executor.h"
#include "harnesses/generate/choices.h"

/* An oracle's `vary`. Most fuzzed cases have integers, ties or extreme values, so it gives them floats, and
 * moves them to where the function is more likely smooth, or to zeros and singular matrices. */
bool rk_move_to_differentiate(const rk_executor *executor, rk_arena *arena, rk_case *item,
                              rk_choices *choices);

/* Gives each element of a float tensor memory of its own, so that it can move alone. */
void rk_separate_elements(rk_case *item);
/* Makes every float tensor float64, and every complex one complex128. False if they all were. */
bool rk_widen_tensors(rk_arena *arena, rk_case *item);
/* Lengthens every axis of extent 0 to 1. False if there is none. */
bool rk_fill_empty_tensors(rk_arena *arena, rk_case *item);

#endif
