/* What the oracles know about the case that they judge. */
#ifndef RK_HARNESSES_TRIAL_H
#define RK_HARNESSES_TRIAL_H

#include "harnesses/oracles/judgement.h"

/* A case and the kernels' answer to it. */
typedef struct rk_solved {
    rk_case item;
    /* RK_INVALID: the spec forbids the case. RK_UNSUPPORTED: only the library's schema is known. */
    rk_status status;
    const rk_operator *described; /* NULL unless the status is RK_OK */
    rk_arrays reference;
} rk_solved;

typedef struct rk_trial {
    const rk_executor *executor;
    rk_arena *arena;
    const rk_case *item;
    rk_solved shown; /* with its transformations applied */
    const rk_outcome *outcome;
    rk_judgement *judgement;
    unsigned asked, admitted; /* the oracles that the gate has answered, and those that it let through */
    const rk_judge *judge;
    bool settled; /* a reference that is trusted has compared the result */
} rk_trial;

rk_solved rk_solve(const rk_executor *executor, rk_arena *arena, rk_case item);

#endif
