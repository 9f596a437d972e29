#include "probes/coverage/cursor.h"

enum { MAX_STEPS = 32 };

bool rk_cursor_move(rk_cursor *cursor, uint8_t *address) {
    cursor->at = address;
    return rk_code_decode(cursor->region, address, &cursor->instruction, cursor->operands);
}

bool rk_cursor_back(rk_cursor *cursor) {
    uint8_t *after = cursor->at;
    if (++cursor->steps > MAX_STEPS)
        return false;
    for (uint8_t *at = after - 1; after - at <= ZYDIS_MAX_INSTRUCTION_LENGTH && at >= cursor->region->start;
         at--)
        if (rk_region_marks(cursor->region, at) & RK_MARK_RAN)
            return rk_cursor_move(cursor, at) && at + cursor->instruction.length == after &&
                   !rk_cursor_is(cursor, ZYDIS_MNEMONIC_JMP) && !rk_cursor_is(cursor, ZYDIS_MNEMONIC_RET) &&
                   !rk_cursor_is(cursor, ZYDIS_MNEMONIC_CALL);
    return false;
}

bool rk_cursor_is(const rk_cursor *cursor, ZydisMnemonic mnemonic) {
    return cursor->instruction.mnemonic == mnemonic;
}

bool rk_cursor_writes(const rk_cursor *cursor, ZydisRegister wanted) {
    for (size_t i = 0; wanted && i < cursor->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &cursor->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            rk_whole_register(operand->reg.value) == rk_whole_register(wanted))
            return true;
    }
    return false;
}

bool rk_cursor_sets_flags(const rk_cursor *cursor) {
    const ZydisAccessedFlags *flags = cursor->instruction.cpu_flags;
    return flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
}

ZydisRegister rk_whole_register(ZydisRegister part) {
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

uint64_t rk_register_value(const mcontext_t *machine, ZydisRegister name) {
    static const int slots[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    bool general = name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15;
    return general ? (uint64_t)machine->gregs[slots[name - ZYDIS_REGISTER_RAX]] : 0;
}
