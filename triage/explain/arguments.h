/* A call as a set of arguments, each of which can be taken from another call. */
#ifndef RK_TRIAGE_EXPLAIN_ARGUMENTS_H
#define RK_TRIAGE_EXPLAIN_ARGUMENTS_H

#include "triage/explain/explanation.h"

typedef struct rk_argument_ids {
    rk_argument_id *items;
    size_t count;
} rk_argument_ids;

/* Those that the two calls do not have alike, inputs first. */
rk_argument_ids rk_arguments_differing(rk_arena *arena, const rk_case *left, const rk_case *right);
/* False if it is absent, omitted or None. */
bool rk_argument_is_given(const rk_case *item, rk_argument_id argument);
/* Makes it what it is in `from`, where it may be absent. `item` is a copy. */
void rk_argument_take(rk_arena *arena, rk_case *item, const rk_case *from, rk_argument_id argument);

/* The argument that holds a field. Unless `member` is NULL, it gets the field's place in a list of tensors.
 */
rk_argument_id rk_argument_of_field(const rk_case *item, size_t field, size_t *member);
bool rk_argument_equal(rk_argument_id left, rk_argument_id right);

#endif
