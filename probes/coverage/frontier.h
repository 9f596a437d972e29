/* The branches that have one side unreached. Its caller holds the lock of the trap handler. */
#ifndef RK_PROBES_COVERAGE_FRONTIER_H
#define RK_PROBES_COVERAGE_FRONTIER_H

#include "probes/comparisons.h"
#include "probes/coverage/region.h"

#include <ucontext.h>

/* A conditional branch of a reached block, and its two sides. */
void rk_frontier_add(const rk_region *region, const uint8_t *branch, const uint8_t *target,
                     const uint8_t *after);
void rk_frontier_clear(void);

/* As rk_comparisons_begin and rk_comparisons_end. */
size_t rk_frontier_arm(rk_comparison *log, size_t capacity);
size_t rk_frontier_disarm(void);
/* At the breakpoint of a branch: logs its comparison, and returns where to go on. */
uint8_t *rk_frontier_take(const rk_region *region, uint8_t *branch, const mcontext_t *machine);

#endif
