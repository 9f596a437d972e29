/* What a bad access has done to a guarded block, and its report. */
#ifndef RK_PROBES_GUARD_DAMAGE_H
#define RK_PROBES_GUARD_DAMAGE_H

#include "probes/guard/slots.h"

#define RK_BLOCK_FRONT ((size_t)64)

/* The first overwritten byte of the canary, or NULL. */
const uint8_t *rk_block_damage(const rk_slot *slot);
/* Reports an `access` ("read", "write") to `address`, in or near the slot's block. */
_Noreturn void rk_block_report(int signal_number, const rk_slot *slot, const void *address,
                               const char *access);

#endif
