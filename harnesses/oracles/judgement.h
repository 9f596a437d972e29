/* What the oracles are asked, and what they answer. */
#ifndef RK_HARNESSES_ORACLES_JUDGEMENT_H
#define RK_HARNESSES_ORACLES_JUDGEMENT_H

#include "harnesses/executor.h"
#include "harnesses/kind.h"

enum {
    RK_ORACLE_REFERENCE = 1 << 0,
    RK_ORACLE_TRANSFORM = 1 << 1,
    RK_ORACLE_POISON = 1 << 2,
    RK_ORACLE_AGAINST = 1 << 3,
    RK_ORACLE_EXPECTED = 1 << 4, /* the Case's own `expected` */
    RK_ALL_ORACLES = (1 << 5) - 1,
};

typedef struct rk_judge {
    const rk_executor *executor;
    unsigned oracles;
    /* Runs a case on the second target, or is NULL. False unless that target accepted it. */
    bool (*against)(void *context, rk_arena *arena, const rk_case *item, rk_arrays *outputs);
    void *context;
} rk_judge;

/* Strings are static, or live in the arena. */
typedef struct rk_wrong {
    rk_kind kind;           /* RK_NO_KIND when nothing is wrong */
    const char *oracle;     /* "reference", "transform", "poison", "against" or "expected" */
    const char *difference; /* "shape", "dtype", "value" or "non-finite" */
    const char *signature;  /* the library's operator, the oracle, the class of dtype and the difference */
    const char *summary;    /* one sentence, with the expected and the actual value */
    size_t output;
    int64_t element; /* -1 for a shape or a dtype */
    double tolerance;
    rk_arrays expected; /* as the library's own operator should return them; none for "uninitialized" */
} rk_wrong;

typedef struct rk_judgement {
    bool compared; /* some oracle got past the gate */
    bool lenient;  /* the library accepted a case that the spec forbids */
    rk_wrong wrong;
} rk_judgement;

#endif
