#include "probes/coverage/operands.h"

#include <string.h>

bool rk_find_comparison(rk_cursor *cursor) {
    while (rk_cursor_back(cursor))
        if (rk_cursor_sets_flags(cursor))
            return true;
    return false;
}

/* Whether an operand of the comparison still has its value at the branch. If control can come in between the
 * two, the comparison may not have run, and its address may be wild. */
static bool lasts(const ZydisDecodedOperand *operand, const uint8_t *comparison, rk_cursor cursor) {
    bool in_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
    while (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        if (in_memory && operand->mem.base != ZYDIS_REGISTER_RIP &&
            rk_region_marks(cursor.region, cursor.at) & RK_MARK_REACHED)
            return false;
        if (!rk_cursor_back(&cursor) || cursor.at == comparison)
            break;
        if (in_memory
                ? (operand->mem.base != ZYDIS_REGISTER_RIP && rk_cursor_writes(&cursor, operand->mem.base)) ||
                      rk_cursor_writes(&cursor, operand->mem.index)
                : rk_cursor_writes(&cursor, operand->reg.value))
            return false;
    }
    return true;
}

/* The low eight bytes. */
static bool read_operand(const rk_cursor *comparison, const ZydisDecodedOperand *operand,
                         const mcontext_t *machine, uint64_t *value) {
    *value = 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *value = operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        if (comparison->instruction.address_width != 64 || operand->size > 64 ||
            comparison->instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT)
            return false;
        const void *address =
            operand->mem.base == ZYDIS_REGISTER_RIP
                ? rk_code_reference(&comparison->instruction, comparison->at)
                : (const void *)(rk_register_value(machine, operand->mem.base) +
                                 (uint64_t)operand->mem.disp.value +
                                 rk_register_value(machine, operand->mem.index) * operand->mem.scale);
        memcpy(value, address, operand->size / 8U);
    } else if (operand->reg.value >= ZYDIS_REGISTER_XMM0 && operand->reg.value <= ZYDIS_REGISTER_XMM15) {
        memcpy(value, &machine->fpregs->_xmm[operand->reg.value - ZYDIS_REGISTER_XMM0], sizeof *value);
    } else {
        ZydisRegister name = operand->reg.value, whole = rk_whole_register(name);
        *value = rk_register_value(machine, whole) >>
                 (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? 8 : 0);
        return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64;
    }
    return true;
}

static bool is_word_letter(uint8_t letter) {
    return (uint8_t)((letter | 0x20) - 'a') < 26 || (uint8_t)(letter - '0') < 10 || letter == '_';
}

static bool read_word(const rk_region *region, const uint8_t *text, char *word) {
    if (!text || !rk_region_segment_holds(region, PT_LOAD, text, RK_LONGEST_WORD + 1))
        return false;
    size_t length = 0;
    while (length < RK_LONGEST_WORD && is_word_letter(text[length]))
        length++;
    if (!length || text[length])
        return false;
    memcpy(word, text, length + 1);
    return true;
}

/* As for strcmp, memcmp and std::string's compare: the literal's address is loaded just before the call. */
static bool read_word_of_call(rk_cursor cursor, char *word) {
    enum { AFTER_CALL = 4, BEFORE_CALL = 8 };
    for (int i = 0; i < AFTER_CALL && rk_cursor_back(&cursor);)
        i++;
    if (!rk_cursor_is(&cursor, ZYDIS_MNEMONIC_CALL))
        return false;
    for (int i = 0; i < BEFORE_CALL && rk_cursor_back(&cursor); i++)
        if (rk_cursor_is(&cursor, ZYDIS_MNEMONIC_LEA) &&
            read_word(cursor.region, rk_code_reference(&cursor.instruction, cursor.at), word))
            return true;
    return false;
}

static double real_of(uint64_t bits, bool is_single) {
    float single;
    double full;
    memcpy(&single, &bits, sizeof single);
    memcpy(&full, &bits, sizeof full);
    return is_single ? single : full;
}

/* Code tests low bits to learn whether a size is a multiple, so clearing them rounds up. */
static uint64_t with_other_bits(uint64_t value, uint64_t mask) {
    if (!(value & mask))
        return value | (mask & -mask);
    return (mask & (mask + 1) ? value : value + mask) & ~mask;
}

bool rk_read_operands(const rk_cursor *branch, const mcontext_t *machine, rk_comparison *comparison) {
    rk_cursor cursor = *branch;
    if (!rk_find_comparison(&cursor) || cursor.instruction.operand_count_visible != 2)
        return false;
    const ZydisDecodedOperand *operands = cursor.operands;
    bool is_itself = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                     operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                     operands[0].reg.value == operands[1].reg.value;
    *comparison =
        (rk_comparison){.size = (uint8_t)(operands[0].size / 8),
                        .is_constant = is_itself || operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE};
    bool is_single = false;
    switch (cursor.instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
        break;
    case ZYDIS_MNEMONIC_TEST:
        if (is_itself && read_word_of_call(cursor, comparison->word)) {
            comparison->kind = RK_COMPARED_WORD;
            return true;
        }
        /* A byte that is tested against itself is a bool. */
        if (is_itself && comparison->size == 1)
            return false;
        break;
    case ZYDIS_MNEMONIC_SUB:
        /* Its result may be part of the other operand's address. */
        if (operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER || operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return false;
        break;
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISS:
        is_single = true;
        __attribute__((fallthrough));
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISD:
        comparison->kind = RK_COMPARED_REALS;
        break;
    default:
        return false;
    }
    uint64_t values[2];
    for (size_t i = 0; i < 2; i++)
        if (!lasts(&operands[i], cursor.at, *branch) ||
            !read_operand(&cursor, &operands[i], machine, &values[i]))
            return false;
    if (rk_cursor_is(&cursor, ZYDIS_MNEMONIC_SUB))
        values[0] += values[1];
    if (rk_cursor_is(&cursor, ZYDIS_MNEMONIC_TEST))
        values[1] = is_itself ? 0 : with_other_bits(values[0], values[1]);
    for (size_t i = 0; i < 2; i++)
        if (comparison->kind == RK_COMPARED_REALS)
            comparison->reals[i] = real_of(values[i], is_single);
        else
            comparison->integers[i] =
                (int64_t)(values[i] << (64 - operands[0].size)) >> (64 - operands[0].size);
    return true;
}
