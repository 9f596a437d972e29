#include "probes/coverage/flow.h"

#include "probes/coverage/callee.h"
#include "probes/coverage/frontier.h"
#include "probes/coverage/jump.h"
#include "probes/coverage/unwind.h"

enum { MAX_WAITING = 1 << 18, LOCK_PREFIX = 0xf0 };

/* The function being read. Code that has no unwind entry has none, and an empty range. */
typedef struct scope {
    const rk_region *region;
    rk_function *function;
    uint8_t *start, *end;
} scope;

/* The places after calls whose callee has not yet been seen to return, in a chain for each callee. */
static struct {
    rk_code_offset place;
    uint32_t next;
} waiting[MAX_WAITING];
static uint32_t waiting_count;

/* How far this process has come in the journal's lists. */
static size_t expanded, restored, listed, retired;

static scope scope_at(const uint8_t *address) {
    scope in = {.region = rk_region_at(address)};
    in.function = in.region ? rk_region_function(in.region, address) : NULL;
    if (in.function) {
        in.start = in.region->start + in.function->offset;
        in.end = in.start + in.function->size;
    }
    return in;
}

static bool is_inside(const scope *in, const uint8_t *address) {
    return address >= in->start && address < in->end;
}

static uint8_t *address_of(rk_code_offset place) {
    return rk_region_address(rk_region_of_place(place), place);
}

/* Records a block that is certain to run, which spares its trap. */
static void imply(const uint8_t *address) {
    const rk_region *region = rk_region_at(address);
    if (region)
        rk_journal_add(RK_MARK_REACHED, rk_region_place(region, address));
}

static void arm(const rk_region *region, uint8_t *address, unsigned evidence) {
    unsigned marks = rk_region_marks(region, address);
    if (marks & RK_MARK_RAN) /* as part of a block that is only now seen to be two */
        imply(address);
    else if (!(marks & RK_MARK_REACHED))
        rk_code_arm(region, address, RK_MARK_LEADER | evidence);
}

/* Control may get back to the function's callers, so what follows their calls is code. */
static void let_return(rk_function *function) {
    if (!function || function->may_return)
        return;
    for (uint32_t i = function->waiting; i; i = waiting[i].next) {
        uint8_t *address = address_of(waiting[i].place);
        scope caller = scope_at(address);
        if (caller.function && !caller.function->holds_data)
            arm(caller.region, address, 0);
    }
    function->may_return = true;
}

static void branch_to(uint8_t *address, void *data) {
    const scope *in = data;
    if (!is_inside(in, address))
        let_return(in->function);
    /* A branch that the compiler knows is never taken may lead to the end, where anything may lie. */
    if (address != in->end && rk_region_holds(in->region, address))
        arm(in->region, address, RK_MARK_PROVEN);
}

/* Each block is read before it runs, so this comes before the data is used. */
static void note_reference(const uint8_t *address) {
    scope in = scope_at(address);
    if (!in.function || address == in.start || in.function->holds_data)
        return;
    for (uint8_t *at = in.start + 1; at < in.end; at++)
        if ((rk_region_marks(in.region, at) & (RK_MARK_LEADER | RK_MARK_PROVEN | RK_MARK_WATCHED)) ==
            RK_MARK_LEADER)
            rk_code_restore(in.region, at);
    let_return(in.function);
    in.function->holds_data = true;
}

static void follow_call(const scope *in, uint8_t *callee, uint8_t *after) {
    imply(callee);
    if (!is_inside(in, after) || rk_callee_never_returns(callee))
        return;
    /* A call into the function itself may be there only to push the address of data. */
    if (in->function->holds_data || (is_inside(in, callee) && callee != in->start)) {
        let_return(in->function);
        return;
    }
    scope called = scope_at(callee);
    if (!called.function || callee != called.start || called.function->may_return ||
        waiting_count + 1 == MAX_WAITING) {
        arm(in->region, after, 0);
        return;
    }
    uint32_t link = ++waiting_count;
    waiting[link].place = rk_region_place(in->region, after);
    waiting[link].next = called.function->waiting;
    called.function->waiting = link;
}

static void follow_jump(const scope *in, const ZydisDecodedInstruction *instruction, uint8_t *address) {
    uint8_t *target = rk_code_target(instruction, address);
    if (!is_inside(in, target)) {
        let_return(in->function);
        target = rk_callee_of(in->region, instruction, address);
    }
    if (target)
        imply(target);
    else if (!(rk_region_marks(in->region, address) & RK_MARK_RETIRED) &&
             rk_jump_may_use_table(in->region, address))
        rk_code_arm(in->region, address, RK_MARK_WATCHED);
}

/* False if the block goes on after this instruction. */
static bool follow_exit(scope *in, const ZydisDecodedInstruction *instruction, uint8_t *address) {
    uint8_t *after = address + instruction->length, *target = rk_code_target(instruction, address);
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        follow_call(in, rk_callee_of(in->region, instruction, address), after);
        return true;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT:
        follow_call(in, NULL, after);
        return true;
    case ZYDIS_MNEMONIC_JMP:
        follow_jump(in, instruction, address);
        return true;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRETQ:
        let_return(in->function);
        return true;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
        return true;
    default:
        /* A branch over a lock prefix leads into the middle of the next instruction. */
        if (!target || (target == after + 1 && rk_code_original(in->region, after) == LOCK_PREFIX))
            return false;
        branch_to(target, in);
        branch_to(after, in);
        rk_frontier_add(in->region, address, target, after);
        return true;
    }
}

static void expand(uint8_t *address) {
    scope in = scope_at(address);
    if (in.function && !in.function->entered) {
        rk_unwind_landing_pads(in.region, in.function, branch_to, &in);
        in.function->entered = true;
    }
    for (ZydisDecodedInstruction instruction; rk_code_decode(in.region, address, &instruction, NULL);) {
        rk_journal_mark(rk_region_place(in.region, address), RK_MARK_RAN);
        note_reference(rk_code_reference(&instruction, address));
        if (follow_exit(&in, &instruction, address))
            return;
        address += instruction.length;
        if (address == in.end || !rk_region_holds(in.region, address))
            break;
        if (rk_region_marks(in.region, address) & (RK_MARK_LEADER | RK_MARK_REACHED)) {
            imply(address);
            return;
        }
    }
    /* Control goes on where it cannot be followed. */
    let_return(in.function);
}

bool rk_flow_is_behind(void) {
    return rk_journal_entry(RK_MARK_REACHED, restored) || rk_journal_entry(RK_MARK_LISTED, listed) ||
           rk_journal_entry(RK_MARK_RETIRED, retired);
}

/* Every breakpoint goes in before any comes out: other threads run on as soon as one does. */
void rk_flow_catch_up(void) {
    size_t retirements = rk_journal_length(RK_MARK_RETIRED);
    rk_code_offset place;
    for (; (place = rk_journal_entry(RK_MARK_LISTED, listed)); listed++)
        arm(rk_region_of_place(place), address_of(place), RK_MARK_PROVEN);
    for (; (place = rk_journal_entry(RK_MARK_REACHED, expanded)); expanded++) {
        const rk_region *region = rk_region_of_place(place);
        if (region->seen)
            region->seen[place - region->first] = UINT8_MAX;
        else
            expand(address_of(place));
    }
    for (; restored < expanded; restored++) {
        place = rk_journal_entry(RK_MARK_REACHED, restored);
        const rk_region *region = rk_region_of_place(place);
        if (!region->seen &&
            (rk_journal_marks(place) & (RK_MARK_WATCHED | RK_MARK_RETIRED)) != RK_MARK_WATCHED)
            rk_code_restore(region, address_of(place));
    }
    for (; retired < retirements; retired++) {
        place = rk_journal_entry(RK_MARK_RETIRED, retired);
        rk_code_restore(rk_region_of_place(place), address_of(place));
    }
}
