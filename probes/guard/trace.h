/* Finds the instruction that overwrites a canary. The pages that hold a watched block's canary are read-only.
 * Each write to them is let through for a single step, and the canary is checked after it. To find a read,
 * they are closed altogether. */
#ifndef RK_PROBES_GUARD_TRACE_H
#define RK_PROBES_GUARD_TRACE_H

#include "probes/guard/slots.h"

#include <ucontext.h>

/* The caller serialises these two. */
void rk_trace_watch(rk_slot *slot, bool reads);
void rk_trace_release(rk_slot *slot);
/* From the handler of a fault near the slot. True if watching caused it, and it is no read outside the block:
 * the handler then returns. */
bool rk_trace_step(rk_slot *slot, const void *address, bool write, ucontext_t *context);

#endif
