/* A small overrun needs a checker to be seen. The same mistake, made much greater, crashes by itself. */
#ifndef RK_TRIAGE_REPRODUCE_MAGNIFY_H
#define RK_TRIAGE_REPRODUCE_MAGNIFY_H

#include "case/case.h"

/* Where `failing` differs from `passing` in the integers of one input or attribute, or has one axis that is
 * longer, this takes that difference much further in the same direction. False where it differs otherwise. */
bool rk_magnify(rk_arena *arena, const rk_case *failing, const rk_case *passing, rk_case *magnified);

#endif
