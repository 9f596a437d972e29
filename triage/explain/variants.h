/* What the parts of the explainer share. */
#ifndef RK_TRIAGE_EXPLAIN_VARIANTS_H
#define RK_TRIAGE_EXPLAIN_VARIANTS_H

#include "triage/explain/explanation.h"
#include "triage/minimise/edits.h"

typedef struct rk_variants {
    rk_arena *arena;
    const rk_case *minimal;
    rk_attempts *attempts;
    rk_case draft;
    /* Phrases. A change that is refused may only have broken another rule, so it gives just a hint. */
    GPtrArray *needs, *hints, *remarks;
    rk_explanation explanation;
} rk_variants;

/* Makes the draft a copy of the minimal case. */
rk_case *rk_variants_draft(rk_variants *variants);
__attribute__((format(printf, 2, 3))) const char *rk_variants_text(rk_variants *variants, const char *format,
                                                                   ...);
/* Runs the draft. RK_FAILS_WEAKLY comes back as RK_FAILS_ALIKE. */
rk_attempt rk_variants_try(rk_variants *variants);
/* Runs the draft, which has made `change` and so lacks `need`, and notes the need if the failure is gone. */
rk_attempt rk_variants_test(rk_variants *variants, const char *need, const char *change);
/* Tests a draft that differs in the shape of one tensor. */
rk_attempt rk_variants_test_shape(rk_variants *variants, size_t field, const char *need);

/* Unless it is there. */
void rk_add_phrase(GPtrArray *phrases, const char *phrase);
/* "a, b", then `last`, then "c". */
const char *rk_variants_listed(rk_variants *variants, const GPtrArray *phrases, const char *last);

void rk_explain_shapes(rk_variants *variants);
void rk_explain_values(rk_variants *variants);
void rk_explain_attrs(rk_variants *variants);
void rk_explain_by_contrast(rk_variants *variants, rk_case_source *source);

#endif
