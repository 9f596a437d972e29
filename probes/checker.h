/* The memory checker of a worker: the guard allocator, or AddressSanitizer. A process has one of the two.
 * A fault that it finds is reported on standard error, and ends the process. */
#ifndef RK_PROBES_CHECKER_H
#define RK_PROBES_CHECKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rk_checker_settings {
    size_t cap;     /* bytes that one case may hold at once; an allocation beyond it fails. 0: no cap */
    uint8_t poison; /* fresh blocks and their slack are filled with bytes that depend on it */
    /* Aligned allocations, which hold tensors, are always guarded. This guards malloc and new too, which is
     * slower, and looks for leaks where the checker can. */
    bool thorough;
    bool trace; /* catch a write to the slack at the instruction that makes it; slow */
    /* The guard allocator fills the slack, and the canary before a block, as for poison ^ 1. */
    bool other_slack;
    bool trace_reads; /* with `trace`: catch a read of a tensor's slack too */
} rk_checker_settings;

/* It must fit in two registers: scripts call rk_checker_end through ctypes, with no prototype. */
typedef struct rk_checker_usage {
    size_t peak;    /* the most bytes that the case held at once, small blocks aside */
    size_t refused; /* the size of the first allocation that the cap refused, or 0 */
} rk_checker_usage;

/* Installs the handlers that report fatal signals, with a stack. Once, before the library is loaded. Here or
 * later, a checker that cannot work ends the process with rk_report_give_up. */
void rk_checker_install(void);
/* Brackets one case. Operands are allocated with memalign, and freed, inside the bracket. Neither makes a
 * system call in the usual case. */
void rk_checker_begin(const rk_checker_settings *settings);
rk_checker_usage rk_checker_end(void);
/* Whether a tensor or large block of the last case found every slot taken, and so was not checked. */
bool rk_checker_missed_a_block(void);
/* The guard allocator alone has this, for a preloaded process to call: it begins a thorough case with the
 * settings that RANKLE_CAP, RANKLE_POISON and RANKLE_TRACE now have. */
void rk_checker_arm(void);
/* Between a call with a model's size and one with 0, asking for memory far out of proportion to that size is
 * a `memory` fault. The memory is never given. */
void rk_checker_loading(size_t model_bytes);
/* Reports a hang, with the calling thread's stack, and ends the process. Safe in a signal handler. */
_Noreturn void rk_checker_report_hang(unsigned milliseconds);

#endif
