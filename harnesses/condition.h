/* A condition on a case, such as "rank(1) < 2 and dtype(0) == float16". docs/triage.md has the syntax. */
#ifndef RK_HARNESSES_CONDITION_H
#define RK_HARNESSES_CONDITION_H

#include "harnesses/term.h"

typedef struct rk_condition rk_condition;

/* The condition lives in `arena`, and does not point into `text`. */
rk_status rk_condition_parse(rk_arena *arena, const char *text, const rk_condition **condition,
                             rk_message *message);
/* Quick: it runs before every case. */
bool rk_condition_holds(const rk_condition *condition, const rk_case *item);

typedef enum rk_relation {
    RK_EQUAL,
    RK_UNEQUAL,
    RK_AT_MOST,
    RK_AT_LEAST,
    RK_BELOW,
    RK_ABOVE,
    RK_RELATION_END
} rk_relation;

/* "<=" */
const char *rk_relation_sign(rk_relation relation);
/* False if either side is NaN, for RK_UNEQUAL too. */
bool rk_relation_holds(rk_relation relation, double left, double right);

#endif
