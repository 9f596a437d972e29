#include "probes/guard/trace.h"

#include "probes/guard/damage.h"
#include "probes/report.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

/* One scatter instruction writes to at most 16 places. */
enum { TRAP_FLAG = 0x100, MOST_OPEN = 16 };

static _Thread_local rk_slot *open_slots[MOST_OPEN];
static _Thread_local size_t open_count;
static struct sigaction earlier;

static uint8_t *page_of(uint8_t *address) {
    return address - (uintptr_t)address % RK_PAGE;
}

static void protect(uint8_t *from, uint8_t *to, int protection) {
    if (from < to)
        mprotect(page_of(from), (size_t)(to - page_of(from)), protection);
}

static void close_pages(const rk_slot *slot) {
    int protection = slot->reads_watched ? PROT_NONE : PROT_READ;
    protect(slot->block - RK_BLOCK_FRONT, slot->block, protection);
    if (page_of(slot->block - 1) + RK_PAGE != slot->end)
        protect(slot->block + slot->size, slot->end, protection);
}

static void open_pages(const rk_slot *slot) {
    protect(slot->start, slot->end, PROT_READ | PROT_WRITE);
}

static void pass_on(int number, siginfo_t *info, void *context) {
    if (earlier.sa_handler == SIG_DFL)
        rk_report_die(number);
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, info, context);
    else if (earlier.sa_handler != SIG_IGN)
        earlier.sa_handler(number);
}

static void after_step(int number, siginfo_t *info, void *context) {
    if (open_count == 0 || info->si_code != TRAP_TRACE) {
        pass_on(number, info, context);
        return;
    }
    int saved = errno;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    while (open_count) {
        const rk_slot *slot = open_slots[--open_count];
        if (!slot->watched)
            continue;
        const uint8_t *damage = rk_block_damage(slot);
        if (damage)
            rk_block_report(SIGABRT, slot, damage, "write");
        close_pages(slot);
    }
    errno = saved;
}

void rk_trace_watch(rk_slot *slot, bool reads) {
    static bool installed;
    if (!installed) {
        struct sigaction action = {.sa_sigaction = after_step, .sa_flags = SA_SIGINFO | SA_ONSTACK};
        installed = sigaction(SIGTRAP, &action, &earlier) == 0;
    }
    slot->watched = true;
    slot->reads_watched = reads;
    close_pages(slot);
}

void rk_trace_release(rk_slot *slot) {
    if (slot->watched) {
        open_pages(slot);
        slot->watched = false;
    }
}

bool rk_trace_step(rk_slot *slot, const void *address, bool write, ucontext_t *context) {
    const uint8_t *byte = address;
    if (!slot->live || byte < slot->start || byte >= slot->end)
        return false;
    if (!write && (byte < slot->block || byte >= slot->block + slot->size))
        return false;
    int saved = errno;
    open_pages(slot);
    errno = saved;
    if (open_count < MOST_OPEN)
        open_slots[open_count++] = slot;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    return true;
}
