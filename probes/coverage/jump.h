/* Indirect jumps. One that may go through a table is watched: it traps, and its real target is read. */
#ifndef RK_PROBES_COVERAGE_JUMP_H
#define RK_PROBES_COVERAGE_JUMP_H

#include "probes/coverage/region.h"

#include <ucontext.h>

/* False for a tail call through a pointer, whose target has a breakpoint of its own. */
bool rk_jump_may_use_table(const rk_region *region, uint8_t *jump);

/* At a watched jump: enters its target in the journal, and the whole table if a check proves its length.
 * Returns where to go on: the target, or the jump itself once it is retired. */
uint8_t *rk_jump_take(const rk_region *region, uint8_t *jump, const mcontext_t *machine);

#endif
