/* The graph optimiser of a worker's target. */
#ifndef RK_HOST_PASSES_H
#define RK_HOST_PASSES_H

#include "host/worker.h"

/* A target with no optimiser has no passes. The result lives in `arena`, and has no `patterns`. */
bool rk_worker_passes(rk_worker *worker, rk_arena *arena, rk_optimizer *optimizer, GError **error);
/* Whether the target runs a graph as one model, and has the schemas to grow one from. */
bool rk_worker_takes_graphs(rk_worker *worker);
/* Whether one of these passes, whose names end in NULL, changes the case's model. False also where the
 * library does not say. */
bool rk_worker_rewrites(rk_worker *worker, const rk_case *item, const char *const *passes,
                        unsigned milliseconds);

#endif
