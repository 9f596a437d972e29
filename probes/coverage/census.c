/* Counting the blocks that have not been reached, by following a function's branches without running it. */
#include "probes/coverage.h"
#include "probes/coverage/callee.h"
#include "probes/coverage/operands.h"

#include <stdio.h>
#include <stdlib.h>

enum { STARTS_BLOCK = 1, DECODED = 2 };

typedef struct census {
    const rk_region *region;
    uint8_t *start;
    size_t size;
    bool stops_at_reached;
    uint8_t *states;   /* for each byte of the function */
    uint32_t *pending; /* the offset of each block that has been met, in that order */
    size_t blocks;
} census;

static bool is_reached(const rk_region *region, const uint8_t *address) {
    return rk_region_marks(region, address) & RK_MARK_REACHED;
}

static void meet(census *self, const uint8_t *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)self->start;
    if (offset >= self->size || self->states[offset] & STARTS_BLOCK)
        return;
    /* Code that ran inside a longer block is no block of its own until something has jumped to it. */
    if (rk_region_marks(self->region, address) & RK_MARK_RAN &&
        (self->stops_at_reached || !is_reached(self->region, address)))
        return;
    self->states[offset] |= STARTS_BLOCK;
    self->pending[self->blocks++] = (uint32_t)offset;
}

static bool leads_nowhere(ZydisMnemonic mnemonic) {
    return mnemonic == ZYDIS_MNEMONIC_RET || mnemonic == ZYDIS_MNEMONIC_UD2 ||
           mnemonic == ZYDIS_MNEMONIC_HLT || mnemonic == ZYDIS_MNEMONIC_INT3;
}

static void follow_block(census *self, size_t offset) {
    for (ZydisDecodedInstruction instruction; offset < self->size && !(self->states[offset] & DECODED);
         offset += instruction.length) {
        uint8_t *address = self->start + offset;
        self->states[offset] |= DECODED;
        if ((self->stops_at_reached && is_reached(self->region, address)) ||
            !rk_code_decode(self->region, address, &instruction, NULL) || leads_nowhere(instruction.mnemonic))
            return;
        uint8_t *target = rk_code_target(&instruction, address);
        bool calls = instruction.mnemonic == ZYDIS_MNEMONIC_CALL,
             jumps = instruction.mnemonic == ZYDIS_MNEMONIC_JMP;
        if (target && !calls)
            meet(self, target);
        if (calls ? !rk_callee_never_returns(rk_callee_of(self->region, &instruction, address))
                  : target && !jumps)
            meet(self, address + instruction.length);
        if (target || calls || jumps)
            return;
    }
}

/* The unreached blocks that `side` leads to; or, if it is NULL, all the blocks of the function. */
static size_t count_blocks(const rk_region *region, const rk_function *function, const uint8_t *side) {
    census self = {.region = region,
                   .start = region->start + function->offset,
                   .size = function->size,
                   .stops_at_reached = side != NULL,
                   .states = calloc(function->size, 1),
                   .pending = malloc(function->size * sizeof(uint32_t))};
    if (self.states && self.pending) {
        meet(&self, side ? side : self.start);
        /* Landing pads and the entries of tables. */
        for (const uint8_t *at = self.start; !side && at < self.start + self.size; at++)
            if (rk_region_marks(region, at) & (RK_MARK_LEADER | RK_MARK_REACHED))
                meet(&self, at);
        for (size_t i = 0; i < self.blocks; i++)
            follow_block(&self, self.pending[i]);
    }
    free(self.states);
    free(self.pending);
    return self.blocks;
}

static size_t count_counters(const rk_region *region, size_t row) {
    size_t first = row, end = row + 1;
    while (first > 0 && !(region->counted[first].starts_function & 1))
        first--;
    while (end < region->size && !(region->counted[end].starts_function & 1))
        end++;
    return end - first;
}

size_t rk_coverage_function_blocks(size_t index) {
    rk_code_offset place = rk_journal_entry(RK_MARK_REACHED, index);
    const rk_region *region = rk_region_of_place(place);
    if (region->seen)
        return region->counted ? count_counters(region, place - region->first) : 1;
    const rk_function *function = rk_region_function(region, rk_region_address(region, place));
    return function ? count_blocks(region, function, NULL) : 1;
}

/* False if the block ends in anything else, or runs into another. */
static bool move_to_branch(rk_cursor *cursor, uint8_t *block) {
    for (uint8_t *at = block; at == block || !is_reached(cursor->region, at);
         at += cursor->instruction.length) {
        if (!rk_cursor_move(cursor, at) || !(rk_region_marks(cursor->region, at) & RK_MARK_RAN))
            return false;
        if (cursor->instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
            return cursor->instruction.meta.category == ZYDIS_CATEGORY_COND_BR;
    }
    return false;
}

static void describe(rk_cursor cursor, rk_barrier *barrier) {
    const char *branch = ZydisMnemonicGetString(cursor.instruction.mnemonic);
    char comparison[sizeof barrier->text - 16] = "";
    ZydisFormatter formatter;
    if (rk_find_comparison(&cursor) &&
        ZYAN_SUCCESS(ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL)))
        ZydisFormatterFormatInstruction(
            &formatter, &cursor.instruction, cursor.operands, cursor.instruction.operand_count_visible,
            comparison, sizeof comparison, (uintptr_t)cursor.at - cursor.region->object.dlpi_addr, NULL);
    snprintf(barrier->text, sizeof barrier->text, "%s%s%s", comparison, *comparison ? "; " : "", branch);
}

bool rk_coverage_barrier(size_t index, rk_barrier *barrier) {
    rk_code_offset place = rk_journal_entry(RK_MARK_REACHED, index);
    const rk_region *region = rk_region_of_place(place);
    rk_cursor cursor = {.region = region};
    if (region->seen || !move_to_branch(&cursor, rk_region_address(region, place)))
        return false;
    const rk_function *function = rk_region_function(region, cursor.at);
    const uint8_t *after = cursor.at + cursor.instruction.length,
                  *target = rk_code_target(&cursor.instruction, cursor.at);
    if (!function || !rk_region_holds(region, target) ||
        is_reached(region, after) == is_reached(region, target))
        return false;
    barrier->address = (uintptr_t)cursor.at - region->object.dlpi_addr;
    barrier->blocks = count_blocks(region, function, is_reached(region, after) ? target : after);
    if (barrier->blocks)
        describe(cursor, barrier);
    return barrier->blocks > 0;
}
