/* Coverage among threads, signals and forks. */
#include "tests/coverage/rig.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

typedef struct outcome {
    unsigned sum;
    size_t blocks;
} outcome;

static outcome *alone;

static unsigned work(void) {
    static const char *const names[] = {"branches", "table", "table_unchecked", "computed_goto",
                                        "exceptions"};
    unsigned sum = 0;
    for (int n = 0; n < 9; n++)
        for (size_t i = 0; i < COUNT(names); i++)
            sum = sum * 31 + (unsigned)rig_call(names[i], n);
    return sum;
}

static void work_alone(const void *unused) {
    (void)unused;
    rig_start();
    alone->sum = work();
    alone->blocks = rk_coverage_count();
}

static void learn_outcome(const char *build) {
    rig_load(build);
    alone = rig_share(sizeof *alone);
    assert_int_equal(rig_fork(work_alone, NULL), 0);
    assert_true(alone->blocks > 50);
}

static void check_work(const void *unused) {
    (void)unused;
    assert_int_equal(work(), alone->sum);
    assert_int_equal(rk_coverage_count(), alone->blocks);
}

static void *work_with_others(void *barrier) {
    pthread_barrier_wait(barrier);
    assert_int_equal(work(), alone->sum);
    return NULL;
}

static void race(const void *unused) {
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    sigset_t all;
    sigfillset(&all);
    rig_start();
    /* As a library's thread pool does, so that its threads inherit the mask. */
    ((__typeof__(pthread_sigmask) *)dlsym(RTLD_DEFAULT, "pthread_sigmask"))(SIG_BLOCK, &all, NULL);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_with_others, &barrier), 0);
    /* Another thread is likely to be in the handler. */
    assert_int_equal(rig_fork(check_work, unused), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(rk_coverage_count(), alone->blocks);
    rig_assert_no_block_twice();
}

static void threads_and_a_fork_meet_the_same_breakpoints(const void *build) {
    learn_outcome(build);
    for (int i = 0; i < 40; i++)
        assert_int_equal(rig_fork(race, NULL), 0);
}

/* Counts the traps of a child, and kills it `steps` instructions after the first, unless that is negative. */
static int trace_work(int steps) {
    pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        work();
        _exit(0);
    }
    int traps = 0, status;
    for (siginfo_t info; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
        assert_int_equal(ptrace(PTRACE_GETSIGINFO, child, NULL, &info), 0);
        bool trapped = info.si_code == SI_KERNEL;
        traps += trapped;
        if (steps-- == 0)
            kill(child, SIGKILL);
        else
            ptrace(steps < 0 ? PTRACE_CONT : PTRACE_SINGLESTEP, child, NULL,
                   (void *)(intptr_t)(trapped * SIGTRAP));
    }
    assert_true(status == 0 || status == SIGKILL);
    return traps;
}

static void kill_then_finish(const void *steps) {
    rig_start();
    assert_true(trace_work(*(const int *)steps) > 0);
    rk_coverage_catch_up();
    check_work(NULL);
    rig_assert_no_block_twice();
}

static void a_child_may_be_killed_inside_the_handler(const void *build) {
    learn_outcome(build);
    /* Each of the instructions around the first entry in the journal, and a few of those that follow it. */
    for (int steps = 0; steps < 4000; steps += steps < 200 ? 1 : 499)
        assert_int_equal(rig_fork(kill_then_finish, &steps), 0);
}

static void old_traps_are_not_repeated(const void *build) {
    learn_outcome(build);
    rig_start();
    int first = trace_work(-1);
    assert_int_equal(rk_coverage_count(), alone->blocks);
    assert_true(first > 0);
    /* Long enough for the jumps through tables of unknown length to retire. */
    for (int i = 0; i < 40; i++)
        assert_int_equal(rig_fork(check_work, NULL), 0);
    rk_coverage_catch_up();
    assert_int_equal(trace_work(-1), 0);
}

static void call_table(int number) {
    rig_call("table", number % 6);
}

static void errno_and_masks_are_kept(const void *build) {
    sigset_t all, mask;
    rig_load(build);
    rig_start();
    sigfillset(&all);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = call_table, .sa_mask = all}, NULL);
    raise(SIGUSR1);
    assert_true(rig_is_reported(rig_symbol("table")));

    assert_int_equal(sigprocmask(SIG_SETMASK, &all, NULL), 0);
    assert_int_equal(rig_call("keeps_errno", EDOM), EDOM);
    assert_int_equal(pthread_sigmask(SIG_UNBLOCK, &all, &mask), 0);
    assert_true(sigismember(&mask, SIGTRAP) && sigismember(&mask, SIGUSR1));
    rig_call("exceptions", 1);
    assert_int_equal(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
    assert_true(!sigismember(&mask, SIGTRAP) && !sigismember(&mask, SIGUSR1));
    assert_int_equal(pthread_sigmask(-1, &all, NULL), EINVAL);
}

static volatile sig_atomic_t own_traps;

static void count_trap(int number) {
    own_traps += number == SIGTRAP;
}

static void run_own_breakpoints(const void *unused) {
    (void)unused;
    rig_call("own_breakpoints", 1);
}

static void raise_trap(const void *unused) {
    (void)unused;
    raise(SIGTRAP);
}

static void a_genuine_breakpoint_still_kills(const void *build) {
    rig_load(build);
    rig_start();
    assert_int_equal(rig_fork(run_own_breakpoints, NULL), SIGTRAP);
    rk_coverage_catch_up();
    assert_int_equal(rig_fork(run_own_breakpoints, NULL), SIGTRAP);
    assert_int_equal(rig_fork(raise_trap, NULL), SIGTRAP);
}

static void the_programs_handler_gets_only_its_own_traps(const void *when) {
    rig_load("gcc");
    bool before = strcmp(when, "installed before") == 0;
    if (!before)
        rig_start();
    assert_ptr_equal(signal(SIGTRAP, count_trap), SIG_DFL);
    if (before)
        rig_start();
    work();
    assert_int_equal(own_traps, 0);
    assert_int_equal(rig_call("own_breakpoints", 1), 2);
    assert_int_equal(rig_call("own_breakpoints", 0), 1);
    raise(SIGTRAP);
    assert_int_equal(own_traps, 4);
    assert_true(rig_is_reported((uint8_t *)rig_symbol("own_breakpoints") + 6));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(threads_and_a_fork_meet_the_same_breakpoints, "gcc"),
        RIG_TEST(a_child_may_be_killed_inside_the_handler, "gcc"),
        RIG_TEST(old_traps_are_not_repeated, "gcc"),
        RIG_TEST(errno_and_masks_are_kept, "gcc"),
        RIG_TEST(a_genuine_breakpoint_still_kills, "gcc"),
        RIG_TEST(the_programs_handler_gets_only_its_own_traps, "installed before"),
        RIG_TEST(the_programs_handler_gets_only_its_own_traps, "installed after"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
