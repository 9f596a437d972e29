/* Changes to a case that must keep its result. */
#ifndef RK_HARNESSES_TRANSFORMATIONS_H
#define RK_HARNESSES_TRANSFORMATIONS_H

#include "harnesses/oracles/judgement.h"

/* The case with its transformations applied, in order; one that no longer applies is skipped. It has none
 * left but a derivative (see harnesses/derivative.h), and has passed the gate. */
rk_case rk_transformed(const rk_executor *executor, rk_arena *arena, const rk_case *item);
/* Appends to `item` a transformation that applies to it and means something on this target. False if none
 * does. */
bool rk_add_transformation(const rk_executor *executor, rk_arena *arena, rk_case *item, rk_choices *choices);

/* Turns results of `item` without its transformations into those to expect with them. That serves for error
 * bounds too. False if they do not have the shapes for that, or no transformation applies. */
bool rk_follow_transformations(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                               rk_arrays *results);
/* Whether one of the case's transformations rests on a trait of the described operator. */
bool rk_relies_on_traits(const rk_case *item);

#endif
