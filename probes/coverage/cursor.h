/* One decoded instruction, which can be moved back through those that ran before it. */
#ifndef RK_PROBES_COVERAGE_CURSOR_H
#define RK_PROBES_COVERAGE_CURSOR_H

#include "probes/coverage/code.h"

#include <ucontext.h>

typedef struct rk_cursor {
    const rk_region *region;
    uint8_t *at;
    unsigned steps;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} rk_cursor;

bool rk_cursor_move(rk_cursor *cursor, uint8_t *address);
/* To the instruction that falls through to this one. False after a few dozen steps, and at a call, though the
 * cursor is then on the call. */
bool rk_cursor_back(rk_cursor *cursor);

bool rk_cursor_is(const rk_cursor *cursor, ZydisMnemonic mnemonic);
/* Whether it writes any part of that register. */
bool rk_cursor_writes(const rk_cursor *cursor, ZydisRegister wanted);
bool rk_cursor_sets_flags(const rk_cursor *cursor);

/* rax for al. */
ZydisRegister rk_whole_register(ZydisRegister part);
/* 0 unless it is a whole general register. */
uint64_t rk_register_value(const mcontext_t *machine, ZydisRegister name);

#endif
