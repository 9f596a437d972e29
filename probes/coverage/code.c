#include "probes/coverage/code.h"

#include <string.h>

static ZydisDecoder quick_decoder, full_decoder;

void rk_code_arm_functions(const rk_region *region) {
    ZydisDecoderInit(&full_decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    quick_decoder = full_decoder;
    ZydisDecoderEnableMode(&quick_decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    /* Marks for these would fill the journal's pages, most of which are otherwise never touched. */
    for (size_t i = 0; i < region->function_count; i++) {
        rk_function *function = &region->functions[i];
        function->first_byte = region->start[function->offset];
        region->start[function->offset] = RK_BREAKPOINT;
    }
}

bool rk_code_is_site(const rk_region *region, const uint8_t *address) {
    return rk_region_marks(region, address) & (RK_MARK_LEADER | RK_MARK_WATCHED) ||
           rk_region_function_starting(region, address);
}

bool rk_code_was_armed(const rk_region *region, const uint8_t *address) {
    unsigned marks = rk_region_marks(region, address);
    return marks & (RK_MARK_LEADER | RK_MARK_WATCHED) || (marks & RK_MARK_RAN && marks & RK_MARK_BYTE);
}

uint8_t rk_code_original(const rk_region *region, const uint8_t *address) {
    uint8_t byte = *(const volatile uint8_t *)address;
    if (byte != RK_BREAKPOINT)
        return byte;
    if (rk_code_was_armed(region, address))
        return (uint8_t)rk_region_marks(region, address);
    const rk_function *function = rk_region_function_starting(region, address);
    return function ? function->first_byte : byte;
}

void rk_code_arm(const rk_region *region, uint8_t *address, unsigned marks) {
    rk_journal_mark(rk_region_place(region, address), marks | rk_code_original(region, address));
    *address = RK_BREAKPOINT;
}

void rk_code_restore(const rk_region *region, uint8_t *address) {
    /* A needless store would copy the page. */
    if (*address == RK_BREAKPOINT)
        *address = rk_code_original(region, address);
}

bool rk_code_decode(const rk_region *region, const uint8_t *address, ZydisDecodedInstruction *instruction,
                    ZydisDecodedOperand *operands) {
    if (!rk_region_holds(region, address))
        return false;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t size = ZYAN_MIN((size_t)(region->start + region->size - address), sizeof bytes);
    memcpy(bytes, address, size);
    bytes[0] = rk_code_original(region, address);
    return ZYAN_SUCCESS(operands
                            ? ZydisDecoderDecodeFull(&full_decoder, bytes, size, instruction, operands)
                            : ZydisDecoderDecodeInstruction(&quick_decoder, NULL, bytes, size, instruction));
}

uint8_t *rk_code_target(const ZydisDecodedInstruction *instruction, uint8_t *address) {
    return instruction->raw.imm[0].is_relative
               ? address + instruction->length + instruction->raw.imm[0].value.s
               : NULL;
}

uint8_t *rk_code_reference(const ZydisDecodedInstruction *instruction, uint8_t *address) {
    bool relative = instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM && instruction->raw.modrm.mod == 0 &&
                    instruction->raw.modrm.rm == 5;
    return relative ? address + instruction->length + instruction->raw.disp.value : NULL;
}
