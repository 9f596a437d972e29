/* What the oracles are asked, and what they answer. */
#ifndef RK_HARNESSES_ORACLES_JUDGEMENT_H
#define RK_HARNESSES_ORACLES_JUDGEMENT_H

#include "harnesses/executor.h"
#include "harnesses/kind.h"

enum {
#define RK_ORACLE(bit, name) RK_ROW_OF_##bit,
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE
    RK_ORACLE_COUNT
};

/* A set of oracles has the bit 1 << row for each. */
enum {
#define RK_ORACLE(bit, name) RK_ORACLE_##bit = 1 << RK_ROW_OF_##bit,
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE
    RK_ALL_ORACLES = (1 << RK_ORACLE_COUNT) - 1
};

enum { RK_MOST_REFERENCES = 32 };

typedef struct rk_judge {
    const rk_executor *executor;
    unsigned oracles;
    /* Runs a case on the second target, or is NULL. False unless that target accepted it. */
    bool (*against)(void *context, rk_arena *arena, const rk_case *item, rk_arrays *outputs);
    void *context;
    unsigned spared; /* references that are not asked this time, as the bit 1 << row for each */
    const struct rk_reference_row *references; /* NULL for rk_references */
} rk_judge;

/* A call that must give the same result as the one that was judged. */
typedef struct rk_second_call {
    const rk_case *item;  /* NULL if there is none. Its result has the same position among the outputs */
    bool on_other_target; /* then it is the same call */
    bool through_plugins; /* for a reproducer: the two targets cannot run the same script */
    int64_t element;      /* its own position of the element that differs */
    /* Or NULL. Python that defines second_opinion(call), which makes the same call in another way. */
    const char *opinion;
    const char *opinion_title; /* with an `opinion`: "onnx.reference" */
} rk_second_call;

/* Strings are static, or live in the arena. */
typedef struct rk_wrong {
    rk_kind kind;           /* RK_NO_KIND when nothing is wrong */
    const char *oracle;     /* its name in oracles.def */
    const char *difference; /* "shape", "dtype", "value", "non-finite" or "missing" */
    const char *signature;  /* the library's operator, the oracle, the class of dtype and the difference */
    const char *summary;    /* with the expected and the actual value */
    size_t output;
    int64_t element; /* -1 unless it is a value that differs */
    double tolerance;
    /* As the library's own operator should return them. None unless they are known to be right. */
    rk_arrays expected;
    /* What a Case that is stored should expect: every correct result meets it. It leaves out an output that
     * has an element with no bound. */
    rk_arrays promised;
    rk_closeness closeness;
    /* Only where there is no `expected`; or a call with the derivative that `expected` is of. */
    rk_second_call second;
} rk_wrong;

typedef struct rk_judgement {
    bool compared;       /* some oracle got past the gate */
    bool lenient;        /* the library accepted a case that the spec forbids */
    unsigned references; /* those that compared, as the bit 1 << row for each */
    const char *note;  /* or NULL: a sentence on a second call that the reference shows to be the wrong one */
    uint64_t excluded; /* the rows of the gate that stopped an oracle, as the bit 1 << row for each */
    bool second_answered, second_silent;    /* the second target was asked, and gave a result or none */
    bool differentiated, gradient_compared; /* the library gave a derivative; and it could be checked */
    rk_wrong wrong;
} rk_judgement;

#endif
