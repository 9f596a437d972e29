/* How both checkers write to standard error. All of it is safe in a signal handler, and uses no heap. */
#ifndef RK_PROBES_REPORT_H
#define RK_PROBES_REPORT_H

/* Triage finds reports by these. */
#define RK_REPORT_PREFIX "==rankle== "
#define RK_REPORT_FAULT RK_REPORT_PREFIX "ERROR: "
#define RK_REPORT_REFUSAL RK_REPORT_PREFIX "refused an allocation"
#define RK_REPORT_GAVE_UP "cannot check memory: "
#define RK_REPORT_CANARY "found an overwritten canary"
#define RK_REPORT_OVERFLOW "stack overflow"

/* Adds the newline. A line is cut at a few thousand bytes. */
__attribute__((format(printf, 1, 2))) void rk_report_line(const char *format, ...);
/* Prints the kind, the description and the stack, then ends the process by the signal `number`. Of threads
 * that fault together, one reports. */
__attribute__((format(printf, 3, 4))) _Noreturn void rk_report_fault(int number, const char *kind,
                                                                     const char *format, ...);
_Noreturn void rk_report_die(int number);
/* Says why the checker cannot work, and exits with 2: to go on would clear code that nothing had checked. */
__attribute__((format(printf, 1, 2))) _Noreturn void rk_report_give_up(const char *format, ...);

/* Each checker defines this: it prints the calling thread's frames, as module and offset. */
void rk_report_stack(void);

#endif
