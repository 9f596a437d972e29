/* Varies each field of a minimal case, and says what its failure depends on. */
#ifndef RK_TRIAGE_EXPLAIN_EXPLAINER_H
#define RK_TRIAGE_EXPLAIN_EXPLAINER_H

#include "triage/explain/explanation.h"

/* Every part of the text rests on a variant that was run. Where no one change makes the case pass, it is set
 * against a case from `source`, which may be NULL. */
rk_explanation rk_explain(rk_arena *arena, const rk_case *minimal, rk_attempts *attempts,
                          rk_case_source *source);

#endif
