/* Makes a failing case small and plain. */
#ifndef RK_TRIAGE_MINIMISE_MINIMISER_H
#define RK_TRIAGE_MINIMISE_MINIMISER_H

#include "triage/minimise/shrinker.h"

/* Edits `item`, which fails, until no edit gives RK_FAILS_ALIKE or the attempts are spent. The result lives
 * in `arena`, and has no `expected`. */
rk_case rk_minimise(rk_arena *arena, const rk_case *item, rk_attempts *attempts,
                    const rk_minimiser_options *options);

#endif
