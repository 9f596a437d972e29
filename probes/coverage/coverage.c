/* Starting coverage, and the trap handler. A trap only adds to the journal; every process then changes its
 * own copy of the code by following the journal, whoever wrote the entries. */
#include "probes/coverage.h"

#include "probes/coverage/callee.h"
#include "probes/coverage/flow.h"
#include "probes/coverage/frontier.h"
#include "probes/coverage/jump.h"
#include "probes/coverage/objects.h"
#include "probes/coverage/signals.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* The process of the thread that holds the lock, or 0. A lock that fork copied while it was held names
 * another process, and so is free; the work that it guarded can be done twice. */
static _Atomic pid_t holder;

static void lock(void) {
    for (pid_t self = getpid(); atomic_exchange(&holder, self) == self;)
        sched_yield();
}

static void unlock(void) {
    holder = 0;
}

/* False if the library has a breakpoint instruction of its own there. */
static bool take_trap(const rk_region *region, uint8_t *address, mcontext_t *machine) {
    bool is_site = rk_code_is_site(region, address);
    if (!is_site && !rk_code_was_armed(region, address))
        return false;
    rk_code_offset place = rk_region_place(region, address);
    if (is_site && !(rk_journal_marks(place) & RK_MARK_WATCHED))
        rk_journal_add(RK_MARK_REACHED, place);
    rk_flow_catch_up();
    if (rk_code_original(region, address) == RK_BREAKPOINT)
        return false;
    if ((rk_journal_marks(place) & (RK_MARK_WATCHED | RK_MARK_RETIRED)) == RK_MARK_WATCHED) {
        address = rk_jump_take(region, address, machine);
        rk_flow_catch_up();
    } else if (*address == RK_BREAKPOINT) {
        address = rk_frontier_take(region, address, machine);
    }
    machine->gregs[REG_RIP] = (greg_t)address;
    return true;
}

static void on_trap(int number, siginfo_t *info, void *context) {
    (void)number;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *address = (uint8_t *)machine->gregs[REG_RIP] - 1;
    const rk_region *region = info->si_code == SI_KERNEL ? rk_region_at(address) : NULL;
    if (region) {
        int saved = errno;
        lock();
        bool ours = take_trap(region, address, machine);
        unlock();
        errno = saved;
        if (ours)
            return;
    }
    rk_signals_pass_trap(info, context);
    /* The program's own handler returned, so the code after its breakpoint runs. */
    if (region && (uint8_t *)machine->gregs[REG_RIP] == address + 1 && rk_region_holds(region, address + 1)) {
        rk_journal_add(RK_MARK_REACHED, rk_region_place(region, address + 1));
        rk_coverage_catch_up();
    }
}

static rk_status prepare(const char *const *libraries, rk_message *message) {
    RK_TRY(rk_regions_find(libraries, message));
    for (size_t i = 0; i < rk_region_count; i++)
        if (!rk_regions[i].seen)
            RK_TRY(rk_region_make_writable(&rk_regions[i], message));
    return RK_OK;
}

rk_status rk_coverage_start(const char *const *libraries, rk_message *message) {
    if (rk_region_count)
        return RK_FAIL(message, RK_INVALID, "coverage has been started already");
    rk_status status = prepare(libraries, message);
    if (status != RK_OK) {
        rk_region_count = 0;
        return status;
    }
    rk_callee_prepare();
    rk_signals_take_trap(on_trap);
    for (const rk_region *region = rk_regions; region < rk_regions + rk_region_count; region++) {
        if (region->seen)
            memset(region->start, 0, region->size);
        else
            rk_code_arm_functions(region);
    }
    return RK_OK;
}

size_t rk_coverage_count(void) {
    return rk_journal_length(RK_MARK_REACHED);
}

/* Outside the trap handler. A signal handler that ran watched code would wait for the lock for ever. */
static sigset_t lock_and_catch_up(void) {
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    lock();
    rk_flow_catch_up();
    return old;
}

static void unlock_and_unblock(sigset_t old) {
    unlock();
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void rk_coverage_catch_up(void) {
    if (rk_region_count && rk_flow_is_behind())
        unlock_and_unblock(lock_and_catch_up());
}

void rk_comparisons_ignore_known(void) {
    rk_coverage_catch_up();
    rk_frontier_clear();
}

size_t rk_comparisons_begin(rk_comparison *log, size_t capacity) {
    if (!rk_region_count)
        return 0;
    sigset_t old = lock_and_catch_up();
    size_t armed = rk_frontier_arm(log, capacity);
    unlock_and_unblock(old);
    return armed;
}

size_t rk_comparisons_end(void) {
    if (!rk_region_count)
        return 0;
    sigset_t old = lock_and_catch_up();
    size_t logged = rk_frontier_disarm();
    unlock_and_unblock(old);
    return logged;
}

rk_block rk_coverage_block(size_t index) {
    rk_code_offset place = rk_journal_entry(RK_MARK_REACHED, index);
    const rk_region *region = rk_region_of_place(place);
    const uint8_t *start = rk_region_address(region, place);
    uintptr_t address = (uintptr_t)start, function = address;
    if (region->counted) {
        const rk_counted_block *row = &region->counted[place - region->first];
        address = row->address;
        while (row > region->counted && !(row->starts_function & 1))
            row--;
        function = row->address;
    } else if (!region->seen) {
        const rk_function *holding = rk_region_function(region, start);
        function = holding ? (uintptr_t)region->start + holding->offset : address;
    }
    uintptr_t base = region->object.dlpi_addr;
    return (rk_block){region->object.dlpi_name, address - base, function - base};
}
