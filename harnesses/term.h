/* The numbers that a condition can read off a case. docs/triage.md lists them. */
#ifndef RK_HARNESSES_TERM_H
#define RK_HARNESSES_TERM_H

#include "case/case.h"

typedef enum rk_measure {
    RK_LITERAL,
    /* Of the whole case. */
    RK_INPUTS,
    RK_OUTPUTS,
    RK_OPSET,
    RK_THREADS,
    RK_STATIC_SHAPES,
    RK_UNOPTIMIZED,
    RK_TRANSFORMATIONS,
    RK_OMISSIONS,
    RK_EMPTIES,
    RK_SCALARS,
    /* Of an input or an attribute. */
    RK_OMITTED,
    RK_LENGTH,
    RK_WORD,
    RK_DTYPE,
    RK_RANK,
    RK_COUNT,
    RK_STRIDED,
    RK_CONSTANT,
    RK_LEAST,
    RK_GREATEST,
    RK_MAGNITUDE,
    RK_NANS,
    /* Of one of its axes or values. */
    RK_DIM,
    RK_VALUE,
    RK_MEASURE_END
} rk_measure;

typedef struct rk_term {
    rk_measure measure;
    bool negated;
    double literal;
    const char *attr;       /* NULL for an input */
    size_t input, member;   /* `member` picks from a tensor list */
    int64_t index;          /* from the end if it is negative */
    const char *index_attr; /* the attribute that gives the index instead, or NULL */
} rk_term;

/* "rank"; NULL for a literal. */
const char *rk_measure_name(rk_measure measure);
/* NaN where the case has no such input, attribute, axis or value. */
double rk_term_value(const rk_term *term, const rk_case *item);
/* What stands for a word: the same number in any letter case, and for a dtype's names the dtype. */
double rk_word_value(const char *word);
/* An attribute's numbers, which the array shares; RK_NO_DTYPE for strings and None. */
rk_array rk_attr_numbers(const rk_attr *attr);

#endif
