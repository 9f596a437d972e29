/* A small Case that a target accepts, found by trial. */
#ifndef RK_HOST_EXAMPLE_H
#define RK_HOST_EXAMPLE_H

#include "host/worker.h"

/* Lives in the arena. */
typedef struct rk_example {
    bool is_found;
    rk_case item;        /* as the library gets it */
    const char *refusal; /* where none is found: the library's commonest reason, or NULL */
} rk_example;

/* `name` is an operator's short or native name. The same target always gives the same example. */
bool rk_find_example(rk_worker *worker, rk_arena *arena, const char *name, rk_example *example,
                     GError **error);

#endif
