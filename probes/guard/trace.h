/* Finds the instruction that overwrites a canary. The pages that hold a watched block's canary are read-only.
 * Each write to them is let through for a single step, and the canary is checked after it. */
#ifndef RK_PROBES_GUARD_TRACE_H
#define RK_PROBES_GUARD_TRACE_H

#include "probes/guard/slots.h"

#include <ucontext.h>

/* The caller serialises these two. */
void rk_trace_watch(rk_slot *slot);
void rk_trace_release(rk_slot *slot);
/* From the handler of a write fault near the slot. True if watching caused it: the handler then returns. */
bool rk_trace_step(rk_slot *slot, const void *address, ucontext_t *context);

#endif
