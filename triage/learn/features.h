/* The terms that the learner may use, each with its value for every sample. */
#ifndef RK_TRIAGE_LEARN_FEATURES_H
#define RK_TRIAGE_LEARN_FEATURES_H

#include "case/case.h"
#include "harnesses/term.h"

#include <glib.h>

typedef enum rk_label {
    RK_MUST_SKIP,   /* it failed in fuzzing */
    RK_SHOULD_SKIP, /* a variant that failed: these resemble each other, so each counts for less */
    RK_SHOULD_RUN,  /* little is lost if it is skipped: it is refused, or has a fault that is known too */
    RK_MUST_RUN,
} rk_label;

typedef struct rk_sample {
    rk_case item;
    rk_label label;
} rk_sample;

/* Two terms are compared with each other only if they share one of these. */
enum { RK_LIKE_DIM = 1, RK_LIKE_RANK = 2, RK_LIKE_COUNT = 4, RK_LIKE_DTYPE = 8 };

typedef struct rk_feature {
    rk_term term;
    unsigned likeness;
    double trust; /* up to 1: how seldom such a term fits by chance */
    double *values;
} rk_feature;

/* An array of the features that `seed` has. Their values live in the arena. */
GArray *rk_features_of(rk_arena *arena, const rk_case *seed, const rk_sample *samples, size_t count);
void rk_term_print(const rk_term *term, GString *text);
/* Whether a condition can hold this name or word, in quotes. */
bool rk_is_quotable(const char *word);

#endif
