/* Changes to a case that must keep its result. */
#ifndef RK_HARNESSES_TRANSFORMATIONS_H
#define RK_HARNESSES_TRANSFORMATIONS_H

#include "harnesses/oracles/judge.h"

/* Turns results of `item` without its transformations into those to expect with them. That serves for error
 * bounds too. False if they do not have the shapes for that, or no transformation applies. */
bool rk_follow_transformations(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                               rk_arrays *results);
/* Whether one of the case's transformations rests on a trait of the described operator. */
bool rk_relies_on_traits(const rk_case *item);

#endif
