/* Finds the optimiser's passes that a failure needs, by turning passes off. */
#ifndef RK_TRIAGE_GRAPHS_BLAME_H
#define RK_TRIAGE_GRAPHS_BLAME_H

#include "case/case.h"

#include <rankle/optimizer.h>

/* Whether the failure is gone without these passes, whose names end in NULL. */
typedef bool rk_cure_test(void *context, const char *const *passes);

typedef struct rk_blame {
    const char *passes[RK_MOST_PASSES + 1]; /* in the order in which they run, and then NULL */
    size_t count;                           /* 0 if it fails whatever is turned off */
    bool each_cures;                        /* otherwise all must be turned off */
} rk_blame;

/* Every pass without which it does not fail; or else a set of which none can be spared. A group is named only
 * where none of its rules will do. The names are the optimizer's own. */
rk_blame rk_blame_passes(const rk_optimizer *optimizer, rk_cure_test *is_cured, void *context);

/* The part of a blame that has a pass for one pattern, or none. Other passes, such as constant folding, have
 * code of their own for each operator, and beside such a pass only prepare the graph for it. */
rk_blame rk_blame_narrowed(const rk_blame *blame);

/* The same case with those passes turned off too. */
rk_case rk_without_passes(rk_arena *arena, const rk_case *item, const char *const *passes);
/* "ConstantFolding and FuseReluClip", with `conjunction` for the word. */
const char *rk_blame_text(rk_arena *arena, const rk_blame *blame, const char *conjunction);

#endif
