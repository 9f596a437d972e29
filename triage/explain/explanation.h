/* What a failure depends on. */
#ifndef RK_TRIAGE_EXPLAIN_EXPLANATION_H
#define RK_TRIAGE_EXPLAIN_EXPLANATION_H

#include "triage/minimise/attempts.h"

/* All of it lives in the arena. Any but the first may be NULL. */
typedef struct rk_explanation {
    rk_case failing; /* the case that the rest speaks of: the one given, or one nearer to a call that works */
    const char
        *text; /* "fails when X has rank 0; values don't matter", or NULL if no variant told anything */
    const rk_case *passing;  /* the nearest call that works; a trigger without one is less sure */
    const char *nearest;     /* how that one differs */
    const char *trigger;     /* "X has rank 0 (expected 4)" */
    const char *key;         /* a word for each need, the trigger's first: "rank:x dtype" */
    const char *cause_class; /* of rk_cause_classes; NULL for valid input, or where none fits */
    /* Of a graph: without the trigger the same passes rewrite it, and rightly. So that is what they overlook.
     */
    bool is_overlooked;
} rk_explanation;

/* An input by its position, or an attribute. */
typedef struct rk_argument_id {
    size_t input;
    const char *attr; /* NULL for an input */
} rk_argument_id;

/* How a failure shows, where that is a clue to its cause. */
typedef enum rk_failure_form {
    RK_FORM_OTHER,
    RK_FORM_BAD_ACCESS,
    RK_FORM_NULL_ACCESS,
    RK_FORM_DIVISION,
    RK_FORM_WRONG_VALUE,
} rk_failure_form;

/* The callbacks are optional, and their `context` is that of the attempts. */
typedef struct rk_explainer_options {
    /* Gives a call of the same operator for each number, or false. These are generated to be valid. */
    bool (*draw)(void *context, unsigned number, rk_case *item);
    /* The same for calls that the library has been seen to take, valid or not. */
    bool (*recall)(void *context, unsigned number, rk_case *item);
    /* False for a call that the specification forbids. */
    bool (*admits)(void *context, const rk_case *item);
    /* The library's name for an argument of `item`, or NULL. */
    const char *(*name)(void *context, const rk_case *item, rk_argument_id argument);
    /* Whether an input is one that only takes a result, as `out=` does. */
    bool (*is_result)(void *context, const rk_case *item, size_t input);
    /* Whether the passes that are to blame for a graph's failure change this one too. */
    bool (*is_rewritten)(void *context, const rk_case *item);
    const char *check; /* the condition of the check that failed, or NULL */
    rk_failure_form form;
    size_t most_outputs; /* of the operator; 0 if that is not known */
    bool is_valid;       /* the failing call is known to be, so nothing else is "expected" of it */
    bool is_large;       /* its variants take seconds, so only a small one is tried */
    bool is_wrong;       /* its result is at fault, rather than its end */
} rk_explainer_options;

#endif
