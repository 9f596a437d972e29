/* Breakpoints in this process's copy of the code, and reading the instructions beneath them. */
#ifndef RK_PROBES_COVERAGE_CODE_H
#define RK_PROBES_COVERAGE_CODE_H

#include "probes/coverage/region.h"

#include <Zydis/Zydis.h>

enum { RK_BREAKPOINT = 0xcc };

/* Puts a breakpoint on each function of a writable region. */
void rk_code_arm_functions(const rk_region *region);
/* Gives the marks and puts a breakpoint there. Unless RK_MARK_LEADER or RK_MARK_WATCHED is among them, it is
 * a branch that has run. */
void rk_code_arm(const rk_region *region, uint8_t *address, unsigned marks);
void rk_code_restore(const rk_region *region, uint8_t *address);
/* Whether the breakpoint of a block or of a watched jump is there, or was. */
bool rk_code_is_site(const rk_region *region, const uint8_t *address);
/* Whether some process has called rk_code_arm for it. */
bool rk_code_was_armed(const rk_region *region, const uint8_t *address);
/* The byte that the library has there. */
uint8_t rk_code_original(const rk_region *region, const uint8_t *address);

/* False if the bytes are no instruction. Without `operands`, which has room for ZYDIS_MAX_OPERAND_COUNT, it
 * is quicker, and gives only the mnemonic, the length and the raw fields. */
bool rk_code_decode(const rk_region *region, const uint8_t *address, ZydisDecodedInstruction *instruction,
                    ZydisDecodedOperand *operands);
/* Where a direct branch or call leads, or NULL. */
uint8_t *rk_code_target(const ZydisDecodedInstruction *instruction, uint8_t *address);
/* The address of an operand that is relative to the instruction pointer, or NULL. */
uint8_t *rk_code_reference(const ZydisDecodedInstruction *instruction, uint8_t *address);

#endif
