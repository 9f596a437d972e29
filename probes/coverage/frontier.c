/* The breakpoint is on the branch, not on its comparison: a branch is easy to do in the library's stead, and
 * memory that the comparison has just read is safe to read again. */
#include "probes/coverage/frontier.h"

#include "probes/coverage/operands.h"

#include <string.h>

enum { MAX_BRANCHES = 1 << 20, TRAPS_IN_A_TRACE = 4, ALWAYS_ARMED = 6 };
/* The tally after a branch's first byte counts the traces that it has trapped in, or is this. */
enum { UNREADABLE = 255 };

typedef struct known_branch {
    rk_code_offset place, sides[2];
    bool is_armed;
} known_branch;

static known_branch branches[MAX_BRANCHES];
static size_t branch_count;

static struct {
    rk_comparison *log;
    size_t count, capacity;
    uint8_t traps[1 << 14]; /* by a hash of the place */
} trace;

void rk_frontier_add(const rk_region *region, const uint8_t *branch, const uint8_t *target,
                     const uint8_t *after) {
    if (branch_count < MAX_BRANCHES && rk_region_holds(region, target) && rk_region_holds(region, after))
        branches[branch_count++] =
            (known_branch){.place = rk_region_place(region, branch),
                           .sides = {rk_region_place(region, target), rk_region_place(region, after)}};
}

void rk_frontier_clear(void) {
    branch_count = 0;
}

static uint32_t scramble(uint64_t number) {
    return (uint32_t)(number * 0x9E3779B97F4A7C15 >> 32);
}

size_t rk_frontier_arm(rk_comparison *log, size_t capacity) {
    static uint64_t traces;
    /* Every child starts with one count, but not with one journal. */
    traces += 1 + rk_journal_length(RK_MARK_REACHED);
    memset(&trace, 0, sizeof trace);
    trace.log = log;
    trace.capacity = capacity;
    size_t kept = 0, armed = 0;
    for (size_t i = 0; i < branch_count; i++) {
        known_branch branch = branches[i];
        unsigned tally = rk_journal_tally(branch.place + 1);
        if (tally == UNREADABLE ||
            rk_journal_marks(branch.sides[0]) & rk_journal_marks(branch.sides[1]) & RK_MARK_REACHED)
            continue;
        branch.is_armed = scramble(scramble(traces) ^ branch.place) % (tally + 1) < ALWAYS_ARMED;
        branches[kept++] = branch;
        if (!branch.is_armed)
            continue;
        const rk_region *region = rk_region_of_place(branch.place);
        rk_code_arm(region, rk_region_address(region, branch.place), 0);
        armed++;
    }
    branch_count = kept;
    return armed;
}

size_t rk_frontier_disarm(void) {
    for (known_branch *branch = branches; branch < branches + branch_count; branch++) {
        if (!branch->is_armed)
            continue;
        const rk_region *region = rk_region_of_place(branch->place);
        rk_code_restore(region, rk_region_address(region, branch->place));
        branch->is_armed = false;
    }
    trace.capacity = 0;
    return trace.count;
}

static bool is_jcc(const ZydisDecodedInstruction *instruction) {
    unsigned row = instruction->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;
    return instruction->meta.category == ZYDIS_CATEGORY_COND_BR && (instruction->opcode & 0xf0) == row;
}

/* The low bit of a jcc's opcode negates the condition that the next three choose. */
static bool is_taken(unsigned opcode, uint64_t flags) {
    bool carry = flags & ZYDIS_CPUFLAG_CF, parity = flags & ZYDIS_CPUFLAG_PF, zero = flags & ZYDIS_CPUFLAG_ZF,
         sign = flags & ZYDIS_CPUFLAG_SF, overflow = flags & ZYDIS_CPUFLAG_OF, less = sign != overflow;
    const bool conditions[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return conditions[opcode >> 1 & 7] != (opcode & 1);
}

uint8_t *rk_frontier_take(const rk_region *region, uint8_t *branch, const mcontext_t *machine) {
    rk_cursor cursor = {.region = region};
    rk_code_offset place = rk_region_place(region, branch);
    if (trace.count >= trace.capacity) {
        rk_frontier_disarm();
        rk_code_restore(region, branch);
        return branch;
    }
    rk_comparison *entry = &trace.log[trace.count];
    if (!rk_cursor_move(&cursor, branch) || !is_jcc(&cursor.instruction) ||
        !rk_read_operands(&cursor, machine, entry)) {
        rk_journal_set_tally(place + 1, UNREADABLE);
        rk_code_restore(region, branch);
        return branch;
    }
    entry->site = place;
    trace.count++;
    uint8_t *traps = &trace.traps[scramble(place) % sizeof trace.traps];
    unsigned tally = rk_journal_tally(place + 1);
    if (!*traps && tally + 1 < UNREADABLE)
        rk_journal_set_tally(place + 1, tally + 1);
    if (++*traps >= TRAPS_IN_A_TRACE)
        rk_code_restore(region, branch);
    return is_taken(cursor.instruction.opcode, (uint64_t)machine->gregs[REG_EFL])
               ? rk_code_target(&cursor.instruction, branch)
               : branch + cursor.instruction.length;
}
