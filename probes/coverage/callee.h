/* Where a call leads, through the tables of the dynamic linker too. */
#ifndef RK_PROBES_COVERAGE_CALLEE_H
#define RK_PROBES_COVERAGE_CALLEE_H

#include "probes/coverage/code.h"

/* Looks up the runtime's functions that never return. It may allocate. */
void rk_callee_prepare(void);
/* Where the call or jump at `address` is certain to lead, or NULL. It may lie in any object. */
uint8_t *rk_callee_of(const rk_region *region, const ZydisDecodedInstruction *instruction, uint8_t *address);
bool rk_callee_never_returns(const uint8_t *callee);

#endif
