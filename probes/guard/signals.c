/* Installing the guard allocator, and its reports of fatal signals. */
#include "probes/budget.h"
#include "probes/guard/blocks.h"
#include "probes/guard/stack.h"
#include "probes/guard/trace.h"
#include "probes/report.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Bits of the error code of an x86 page fault. */
enum { FAULT_WRITE = 2, FAULT_FETCH = 16 };

/* Nothing describes the frame at a wild address. If a call led there, its return address tops the stack. */
static void return_to_caller(greg_t *registers) {
    const greg_t *top = (const greg_t *)registers[REG_RSP];
    registers[REG_RIP] = *top - 1;
    registers[REG_RSP] += (greg_t)sizeof *top;
}

static void on_page_fault(void *address, ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_ERR] & FAULT_FETCH) {
        return_to_caller(registers);
        rk_report_fault(SIGSEGV, "crash", "SIGSEGV on a jump to address 0x%lx", (uintptr_t)address);
    }
    bool write = registers[REG_ERR] & FAULT_WRITE;
    const char *access = write ? "write" : "read";
    rk_slot *slot = rk_slot_near(address);
    if (slot && rk_trace_step(slot, address, write, context))
        return;
    if (slot)
        rk_block_report(SIGSEGV, slot, address, access);
    if ((uintptr_t)address - ((uintptr_t)registers[REG_RSP] - RK_PAGE) < 16 * RK_PAGE && write)
        rk_report_fault(SIGSEGV, "crash", "SIGSEGV on a " RK_REPORT_OVERFLOW);
    rk_report_fault(SIGSEGV, "crash", "SIGSEGV on a %s at address 0x%lx", access, (uintptr_t)address);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    rk_stack_recover();
    if (number == SIGSEGV && (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR))
        on_page_fault(info->si_addr, context);
    else if (number == SIGSEGV && info->si_code == SI_KERNEL)
        rk_report_fault(number, "crash", "SIGSEGV on a wild or misaligned address");
    else if (number == SIGFPE && info->si_code == FPE_INTDIV)
        rk_report_fault(number, "crash", "SIGFPE on an integer division by zero, or one that overflows");
    else
        rk_report_fault(number, number == SIGABRT ? "abort" : "crash", "SIG%s", sigabbrev_np(number));
}

/* An allocator that comes earlier in the loader's order, such as a preloaded jemalloc, gets every call. */
static void check_own_malloc(void) {
    void *(*programs_malloc)(size_t) = (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc");
    rk_checker_begin(&(rk_checker_settings){0});
    void *block = programs_malloc(RK_BUDGET_BIG);
    if (!rk_slots_hold(block))
        rk_report_give_up("another allocator comes before the guard allocator; take it out of LD_PRELOAD");
    free(block);
    rk_checker_end();
}

void rk_checker_install(void) {
    static bool checked;
    if (!checked)
        check_own_malloc();
    checked = true;
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    static char spare_stack[256 << 10];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}
