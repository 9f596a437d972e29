#include "probes/coverage/jump.h"

#include "probes/coverage/cursor.h"

#include <string.h>

enum {
    MAX_ENTRIES = 4096,
    PATIENCE = 255, /* traps in a row with no new target, after which a jump is retired */
};

/* To the last instruction that wrote `wanted`, if none since wrote `kept`. */
static bool step_to_writer(rk_cursor *back, ZydisRegister wanted, ZydisRegister kept) {
    while (rk_cursor_back(back) && !rk_cursor_writes(back, kept))
        if (rk_cursor_writes(back, wanted))
            return true;
    return false;
}

bool rk_jump_may_use_table(const rk_region *region, uint8_t *jump) {
    rk_cursor back = {.region = region};
    if (!rk_cursor_move(&back, jump))
        return false;
    const ZydisDecodedOperand *source = &back.operands[0];
    if (source->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        if (!step_to_writer(&back, source->reg.value, ZYDIS_REGISTER_NONE) ||
            !rk_cursor_is(&back, ZYDIS_MNEMONIC_MOV))
            return true;
        source = &back.operands[1];
    }
    return source->type == ZYDIS_OPERAND_TYPE_REGISTER ||
           (source->type == ZYDIS_OPERAND_TYPE_MEMORY && source->mem.index != ZYDIS_REGISTER_NONE);
}

/* Where a value is kept: in the register `base`, or in memory, `shift` bits further left. */
typedef struct location {
    bool in_memory;
    ZydisRegister base, index;
    int64_t scale, displacement;
    uint64_t shift;
} location;

static location locate(const rk_cursor *back, const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (location){.base = rk_whole_register(operand->reg.value)};
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        return (location){true, .displacement = (int64_t)rk_code_reference(&back->instruction, back->at)};
    return (location){
        true, operand->mem.base, operand->mem.index, operand->mem.scale, operand->mem.disp.value, 0};
}

static bool same(location a, location b) {
    return a.in_memory == b.in_memory && a.base == b.base && a.index == b.index && a.scale == b.scale &&
           a.displacement == b.displacement;
}

/* Moves `value` to where it was before this instruction. False if the instruction computed it. */
static bool trace(const rk_cursor *back, location *value) {
    if (!rk_cursor_writes(back, value->base) && !rk_cursor_writes(back, value->index))
        return true;
    bool copies = rk_cursor_is(back, ZYDIS_MNEMONIC_MOV) || rk_cursor_is(back, ZYDIS_MNEMONIC_MOVZX) ||
                  rk_cursor_is(back, ZYDIS_MNEMONIC_MOVSXD);
    bool constant = back->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    uint64_t shift = value->shift;
    if (value->in_memory)
        return false;
    if (copies && !constant)
        *value = locate(back, &back->operands[1]);
    else if (rk_cursor_is(back, ZYDIS_MNEMONIC_SHR) && constant)
        shift += back->operands[1].imm.value.u;
    else
        return false;
    value->shift = shift;
    return shift < 64;
}

/* To the branch that ran and leads here if its comparison came out below, or equal. */
static bool step_to_branch(rk_cursor *back) {
    const rk_function *function = rk_region_function(back->region, back->at);
    uint8_t *target = back->at, *start = function ? back->region->start + function->offset : NULL;
    for (uint8_t *at = start; function && at < start + function->size; at++) {
        /* The opcodes of jbe, short and long; under a breakpoint it is not found, and nothing is proven. */
        bool likely = at[0] == 0x76 || (at[0] == 0x0f && at + 1 < start + function->size && at[1] == 0x86);
        if (likely && rk_region_marks(back->region, at) & RK_MARK_RAN && rk_cursor_move(back, at) &&
            rk_code_target(&back->instruction, at) == target)
            return true;
    }
    return false;
}

/* From the load of a table's entry: how many values the check before it lets the index take, or 0. */
static size_t proven_length(rk_cursor *back, location index) {
    while (!(rk_region_marks(back->region, back->at) & RK_MARK_REACHED))
        if (!rk_cursor_back(back) || !trace(back, &index))
            return 0;
    uint8_t *block = back->at;
    bool guarded = rk_cursor_back(back) &&
                   (rk_cursor_is(back, ZYDIS_MNEMONIC_JNBE) || rk_cursor_is(back, ZYDIS_MNEMONIC_JNB));
    if (!guarded && !(rk_cursor_move(back, block) && step_to_branch(back)))
        return 0;
    bool inclusive = !rk_cursor_is(back, ZYDIS_MNEMONIC_JNB);
    do {
        if (!rk_cursor_back(back) || !trace(back, &index))
            return 0;
    } while (!rk_cursor_sets_flags(back));
    if (!rk_cursor_is(back, ZYDIS_MNEMONIC_CMP) || back->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return 0;
    uint64_t limit = back->operands[1].imm.value.u & UINT64_MAX >> (64 - back->operands[0].size);
    for (location compared = locate(back, &back->operands[0]); !same(compared, index);)
        if (!rk_cursor_back(back) || !trace(back, &index) || !trace(back, &compared) || compared.shift)
            return 0;
    uint64_t last = (limit - !inclusive) >> index.shift;
    return last < MAX_ENTRIES ? last + 1 : 0;
}

/* Decodes forwards from the nearest instruction before `address`, and says whether one starts there. */
static bool starts_instruction(const rk_region *region, const rk_function *function, const uint8_t *address) {
    const uint8_t *at = address, *start = region->start + function->offset;
    while (at > start && !(rk_region_marks(region, at) & (RK_MARK_RAN | RK_MARK_SWEPT)))
        at--;
    for (ZydisDecodedInstruction instruction; at < address && rk_code_decode(region, at, &instruction, NULL);
         at += instruction.length)
        rk_journal_mark(rk_region_place(region, at), RK_MARK_SWEPT);
    return at == address;
}

/* A check of the program's own can pass for that of a switch which has none, and overstate the table. What
 * lies beyond the table then shows itself. */
static bool is_sound(const rk_region *region, const int32_t *table, size_t length, const uint8_t *target) {
    bool has_target = false;
    for (size_t i = 0; i < length; i++) {
        const uint8_t *address = (const uint8_t *)table + table[i];
        const rk_function *function = rk_region_function(region, address);
        /* An entry that is never used may name the end of the function. */
        if (function ? !starts_instruction(region, function, address)
                     : !rk_region_function(region, address - 1))
            return false;
        has_target |= address == target;
    }
    return has_target;
}

/* Lists the targets of what compilers make of a switch in position-independent code:
 *     cmp $LAST, index;  ja default;  movslq (table, index, 4), entry;  add table, entry;  jmp *entry */
static bool list_table(rk_cursor *back, const mcontext_t *machine, const uint8_t *target) {
    const ZydisDecodedOperand *source = &back->operands[1];
    ZydisRegister entry = back->operands[0].reg.value;
    if (back->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !step_to_writer(back, entry, ZYDIS_REGISTER_NONE) || !rk_cursor_is(back, ZYDIS_MNEMONIC_ADD) ||
        source->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    ZydisRegister base = source->reg.value;
    if (!step_to_writer(back, entry, base) || !rk_cursor_is(back, ZYDIS_MNEMONIC_MOVSXD) ||
        source->type != ZYDIS_OPERAND_TYPE_MEMORY || source->mem.base != base || source->mem.scale != 4 ||
        source->mem.disp.value != 0)
        return false;
    const int32_t *table = (const int32_t *)rk_register_value(machine, base);
    size_t length = proven_length(back, (location){.base = source->mem.index});
    if (!table || !rk_region_segment_holds(back->region, PT_LOAD, table, length * sizeof *table) ||
        !is_sound(back->region, table, length, target))
        return false;
    for (size_t i = 0; i < length; i++) {
        const uint8_t *address = (const uint8_t *)table + table[i];
        if (rk_region_function(back->region, address))
            rk_journal_add(RK_MARK_LISTED, rk_region_place(back->region, address));
    }
    return true;
}

/* NULL where reading it might fault: that has to happen in the library, at the jump. */
static uint8_t *real_target(const rk_cursor *jump, const mcontext_t *machine) {
    const ZydisDecodedOperand *operand = &jump->operands[0];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (uint8_t *)rk_register_value(machine, operand->reg.value);
    const void *slot =
        (const void *)(rk_register_value(machine, operand->mem.base) + (uint64_t)operand->mem.disp.value +
                       rk_register_value(machine, operand->mem.index) * operand->mem.scale);
    uint8_t *target = NULL;
    if (jump->instruction.address_width == 64 && !(jump->instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT) &&
        rk_region_segment_holds(jump->region, PT_LOAD, slot, sizeof target))
        memcpy(&target, slot, sizeof target);
    return target;
}

/* A table's entry is added to its address; it too may lead to a function, the .cold part. */
static bool is_tail_call(rk_cursor back, const uint8_t *target) {
    const ZydisDecodedOperand *operand = &back.operands[0];
    return rk_region_function_starting(back.region, target) && operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           !(step_to_writer(&back, operand->reg.value, ZYDIS_REGISTER_NONE) &&
             rk_cursor_is(&back, ZYDIS_MNEMONIC_ADD));
}

uint8_t *rk_jump_take(const rk_region *region, uint8_t *jump, const mcontext_t *machine) {
    rk_cursor back = {.region = region};
    rk_code_offset place = rk_region_place(region, jump), tally_place = place + 1;
    uint8_t *target = rk_cursor_move(&back, jump) ? real_target(&back, machine) : NULL;
    if (!rk_region_holds(region, target) || is_tail_call(back, target)) {
        rk_journal_add(RK_MARK_RETIRED, place);
        return jump;
    }
    unsigned tally = rk_journal_tally(tally_place);
    if (rk_journal_add(RK_MARK_REACHED, rk_region_place(region, target)))
        tally = 0;
    if (tally == PATIENCE || (tally == 0 && list_table(&back, machine, target)))
        rk_journal_add(RK_MARK_RETIRED, place);
    else
        rk_journal_set_tally(tally_place, tally + 1);
    return target;
}
