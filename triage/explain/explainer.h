/* Finds the nearest call that works, and says how a failing case differs from it. */
#ifndef RK_TRIAGE_EXPLAIN_EXPLAINER_H
#define RK_TRIAGE_EXPLAIN_EXPLAINER_H

#include "triage/explain/explanation.h"

/* Every part of the result rests on a variant that was run. */
rk_explanation rk_explain(rk_arena *arena, const rk_case *minimal, rk_attempts *attempts,
                          const rk_explainer_options *options);

#endif
