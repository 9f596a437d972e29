#include "probes/watchdog.h"

#include "probes/checker.h"

#include <err.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* A case that uses no processor time gets this many times the limit, since the machine may just be busy. */
enum { SLEEP_FACTOR = 20, LONGEST_PERIOD = 100 };

static atomic_uint limit, period;
static atomic_ulong crossings; /* odd inside a case */

static uint64_t processor_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Ticks are counted, rather than the clock read, so that time spent suspended is not held against a case. */
static void on_tick(int number) {
    static unsigned long watched;
    static uint64_t started, waited;
    (void)number;
    unsigned long now = crossings;
    if (now % 2 == 0 || limit == 0)
        return;
    if (now != watched) {
        watched = now;
        started = processor_milliseconds();
        waited = 0;
        return;
    }
    waited += period;
    if (processor_milliseconds() - started >= limit || waited >= (uint64_t)limit * SLEEP_FACTOR)
        rk_checker_report_hang(limit);
}

static timer_t create_timer(void) {
    /* SIGALRM belongs to the engines. The tick goes to this thread, so that a report shows the case's stack.
     */
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event._sigev_un._tid = gettid();
    struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_ONSTACK};
    timer_t timer;
    if (sigaction(SIGVTALRM, &action, NULL) != 0 || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        err(2, "cannot start the watchdog");
    return timer;
}

void rk_watchdog_start(unsigned milliseconds) {
    static pid_t owner;
    static timer_t timer;
    if (owner != getpid()) {
        timer = create_timer();
        owner = getpid();
    } else if (milliseconds == limit) {
        return;
    }
    limit = milliseconds;
    period = milliseconds / 4 < LONGEST_PERIOD ? milliseconds / 4 + 1 : LONGEST_PERIOD;
    struct timespec interval = {.tv_nsec = milliseconds ? (long)period * 1000000 : 0};
    timer_settime(timer, 0, &(struct itimerspec){interval, interval}, NULL);
}

void rk_watchdog_enter(void) {
    atomic_store_explicit(&crossings, (crossings + 1) | 1, memory_order_relaxed);
}

void rk_watchdog_leave(void) {
    atomic_store_explicit(&crossings, (crossings | 1) + 1, memory_order_relaxed);
}
