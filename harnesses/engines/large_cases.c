#include "harnesses/engines/large_cases.h"

#include "harnesses/search/large.h"
#include "probes/watchdog.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

/* Milliseconds of processor time for each call of the library, and for a case with its judging. */
typedef struct limits {
    unsigned call, whole;
    bool is_judged;
} limits;

/* Judging goes through each element of a result many times. So where results grow with the inputs, a case is
 * either of modest size, or is run only to see whether it dies or admits to a bug, which sizes that no longer
 * fit make it do early. */
static const limits reduction = {2000, 6000, true}, modest = {500, 2000, true}, unjudged = {400, 800, false};

enum { TICK_MILLISECONDS = 100 };
/* Each second of other fuzzing earns a seventh of a second. A case waits until so much is saved, and costs at
 * least so much, however soon it is refused. */
enum { EARNING_DIVISOR = 7, SAVED_NANOSECONDS = 500000000, LEAST_NANOSECONDS = 2000000, CLOCK_EVERY = 16 };
/* With a fixed number of runs there is no clock: one follows so many accepted cases. */
enum { ACCEPTED_BETWEEN = 50000 };

static rk_board *watched;
static volatile sig_atomic_t ticks_left;

static void on_tick(int number) {
    (void)number;
    if (--ticks_left > 0 && !watched->stop)
        return;
    watched->size = 0;
    _exit(0);
}

/* The watchdog times the library alone, and a reference may take longer. 0 is no limit. */
static void limit_time(rk_board *board, unsigned milliseconds) {
    struct timeval period = {.tv_usec = milliseconds ? 1000 * TICK_MILLISECONDS : 0};
    watched = board;
    ticks_left = (sig_atomic_t)(milliseconds / TICK_MILLISECONDS);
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

static void run_large(rk_loop *loop, const rk_case *item, const limits *allowed) {
    rk_board *board = loop->host->board;
    rk_executor *executor = &loop->host->executor;
    board->counts.large++;
    board->accepted_since_large = 0;
    board->large.started = rk_nanoseconds();
    executor->settings.cap = RK_REPLAY_CAP;
    executor->budget = RK_MAX_BYTES;
    rk_watchdog_start(allowed->call);
    limit_time(board, allowed->whole);
    unsigned oracles = loop->schedule.oracles;
    loop->schedule.oracles = allowed->is_judged ? oracles : 0;
    executor->drops_outputs = !loop->schedule.oracles;
    rk_loop_run_aside(loop, item);
    loop->schedule.oracles = oracles;
    executor->drops_outputs = !oracles;
    /* What follows must not depend on whether this one ended in time. */
    if (loop->burst->runs)
        _exit(0);
    limit_time(board, 0);
    board->large.started = 0;
    rk_host_clear_log();
    rk_loop_set_limits(loop);
}

/* The number of elements in the results; -1 unless the call is accepted, and no wrong result. */
static int64_t rehearse(rk_loop *loop, const rk_case *item) {
    if (!rk_loop_run_aside(loop, item))
        return -1;
    rk_executor keeping = loop->host->executor;
    keeping.drops_outputs = false;
    rk_outcome outcome;
    rk_execute(&keeping, &loop->arena, item, &outcome);
    int64_t elements = 0;
    for (size_t i = 0; i < outcome.outputs.count; i++)
        elements += rk_array_count(&outcome.outputs.items[i]);
    return elements;
}

static void run_enlarged(rk_loop *loop, const rk_enlarged *enlarged) {
    int64_t shorter = rehearse(loop, &enlarged->rehearsals[0]);
    if (shorter < 0)
        return;
    int64_t longer = rehearse(loop, &enlarged->rehearsals[1]);
    if (longer < 0)
        return;
    if (longer <= shorter)
        run_large(loop, &enlarged->large, &reduction);
    else if (rk_choose(&loop->choices, 2))
        run_large(loop, &enlarged->modest, &modest);
    else
        run_large(loop, &enlarged->large, &unjudged);
}

void rk_try_large_case(rk_loop *loop, const rk_case *item) {
    if (!loop->last_accepted || loop->found_wrong || loop->burst->repeat || !is_due(loop))
        return;
    uint64_t start = rk_nanoseconds();
    rk_enlarged enlarged;
    if (rk_enlarge(&loop->arena, item, &loop->choices, &enlarged))
        run_enlarged(loop, &enlarged);
    uint64_t end = rk_nanoseconds();
    loop->host->board->large.saved -= (int64_t)(end - start) + LEAST_NANOSECONDS;
    loop->enlarging += end - start;
    loop->earned_until = end - loop->started;
}
