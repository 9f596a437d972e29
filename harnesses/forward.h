/* The forward call X that a call of X_backward belongs to. Their arguments are matched by name. */
#ifndef RK_HARNESSES_FORWARD_H
#define RK_HARNESSES_FORWARD_H

#include "harnesses/executor.h"

/* Both make the forward call, and are false for any other operator or where the library refuses that call. */

/* Whether the gradient has the form of the forward result, and the saved results are the forward call's. */
bool rk_follows_forward(const rk_executor *executor, rk_arena *arena, const rk_case *backward);
/* A copy for which that holds. False too if it held already. */
bool rk_fit_to_forward(const rk_executor *executor, rk_arena *arena, const rk_case *backward,
                       rk_case *fitted);

#endif
