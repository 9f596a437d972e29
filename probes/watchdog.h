/* The time limit of a case. */
#ifndef RK_PROBES_WATCHDOG_H
#define RK_PROBES_WATCHDOG_H

/* Starts the timer in this process; a forked child starts its own. A case that uses `milliseconds` of
 * processor time, or sleeps for far longer, goes to rk_checker_report_hang. Calling it again sets the limit;
 * 0 is none. Ticks are SIGVTALRM to the calling thread: they interrupt its poll and sleep, not read or
 * waitpid. */
void rk_watchdog_start(unsigned milliseconds);
/* Bracket one case, with no system call. */
void rk_watchdog_enter(void);
void rk_watchdog_leave(void);

#endif
