#include "harnesses/engines/large_cases.h"

#include "harnesses/search/large.h"
#include "probes/watchdog.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

/* Processor time for each call of the library, and for a case with all that judging it takes. */
enum { CALL_MILLISECONDS = 2000, CASE_MILLISECONDS = 8000, TICK_MILLISECONDS = 100 };
/* Each second of other fuzzing earns a seventh of a second. A case waits until so much is saved, and costs at
 * least so much, however soon it is refused. */
enum { EARNING_DIVISOR = 7, SAVED_NANOSECONDS = 500000000, LEAST_NANOSECONDS = 2000000, CLOCK_EVERY = 16 };
/* With a fixed number of runs there is no clock: one follows so many accepted cases. */
enum { ACCEPTED_BETWEEN = 50000 };

static rk_board *watched;
static volatile sig_atomic_t ticks;

static void on_tick(int number) {
    (void)number;
    if (++ticks * TICK_MILLISECONDS < CASE_MILLISECONDS && !watched->stop)
        return;
    watched->size = 0;
    _exit(0);
}

/* The watchdog times the library alone, and a reference may take longer. */
static void limit_time(rk_board *board, bool on) {
    struct timeval period = {.tv_usec = on ? 1000 * TICK_MILLISECONDS : 0};
    watched = board;
    ticks = 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

static bool is_due(rk_loop *loop) {
    rk_large_ration *ration = &loop->host->board->large;
    if (loop->burst->runs)
        return ++loop->host->board->accepted_since_large >= ACCEPTED_BETWEEN;
    if (loop->search.steps % CLOCK_EVERY)
        return false;
    uint64_t elapsed = rk_nanoseconds() - loop->started;
    if (ration->saved < SAVED_NANOSECONDS)
        ration->saved += (int64_t)(elapsed - loop->earned_until) / EARNING_DIVISOR;
    loop->earned_until = elapsed;
    return ration->saved >= SAVED_NANOSECONDS;
}

static void run_large(rk_loop *loop, const rk_case *item) {
    rk_board *board = loop->host->board;
    rk_executor *executor = &loop->host->executor;
    board->counts.large++;
    board->accepted_since_large = 0;
    board->large.started = rk_nanoseconds();
    executor->settings.cap = RK_REPLAY_CAP;
    executor->budget = RK_MAX_BYTES;
    rk_watchdog_start(CALL_MILLISECONDS);
    limit_time(board, true);
    rk_loop_run_aside(loop, item);
    /* What follows must not depend on whether this one ended in time. */
    if (loop->burst->runs)
        _exit(0);
    limit_time(board, false);
    board->large.started = 0;
    rk_host_clear_log();
    rk_loop_set_limits(loop);
}

void rk_try_large_case(rk_loop *loop, const rk_case *item) {
    if (!loop->last_accepted || loop->found_wrong || loop->burst->repeat || !is_due(loop))
        return;
    uint64_t start = rk_nanoseconds();
    rk_enlarged enlarged;
    if (rk_enlarge(&loop->arena, item, &loop->choices, &enlarged) &&
        rk_loop_run_aside(loop, &enlarged.rehearsal))
        run_large(loop, &enlarged.large);
    uint64_t end = rk_nanoseconds();
    loop->host->board->large.saved -= (int64_t)(end - start) + LEAST_NANOSECONDS;
    loop->earned_until = end - loop->started;
}
