#include "probes/report.h"

#include "probes/checker.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void rk_report_line(const char *format, ...) {
    char line[PATH_MAX + 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length++] = '\n';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR) {
    }
}

/* Keeps the watchdog from cutting a report short. Faults stay deliverable: the unwinder recovers from them.
 */
static void block_interruptions(void) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

void rk_report_die(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

void rk_report_fault(int number, const char *kind, const char *format, ...) {
    static _Atomic pid_t reporter;
    block_interruptions();
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&reporter, &first, gettid())) {
        while (first != gettid())
            pause();
        rk_report_die(number);
    }
    char description[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
    rk_report_line("\n" RK_REPORT_FAULT "%s: %s", kind, description);
    rk_report_stack();
    rk_report_die(number);
}

void rk_report_give_up(const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    rk_report_line(RK_REPORT_PREFIX RK_REPORT_GAVE_UP "%s", cause);
    _exit(2);
}

void rk_checker_report_hang(unsigned milliseconds) {
    rk_report_fault(SIGABRT, "hang", "no result within the limit of %u ms", milliseconds);
}
