/* Keeps SIGTRAP deliverable. The kernel kills a thread that meets a breakpoint with the signal blocked, so a
 * program that links this gets its own sigprocmask, pthread_sigmask, sigaction and signal. They only pretend
 * to block SIGTRAP, and, once it is taken, to handle it. */
#ifndef RK_PROBES_COVERAGE_SIGNALS_H
#define RK_PROBES_COVERAGE_SIGNALS_H

#include <signal.h>

/* `handler` runs with every signal blocked. */
void rk_signals_take_trap(void (*handler)(int, siginfo_t *, void *));
/* From that handler: does with the signal what the program asked for. */
void rk_signals_pass_trap(siginfo_t *info, void *context);

#endif
