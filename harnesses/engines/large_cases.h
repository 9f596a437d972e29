/* The ration of large cases in fuzzing, and their own limits. One that runs out of time or memory has shown
 * nothing, and is dropped. */
#ifndef RK_HARNESSES_ENGINES_LARGE_CASES_H
#define RK_HARNESSES_ENGINES_LARGE_CASES_H

#include "harnesses/engines/loop.h"

/* After a step: if one is due, runs and judges a large form of that step's case. */
void rk_try_large_case(rk_loop *loop, const rk_case *item);

#endif
