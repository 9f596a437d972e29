#include "probes/coverage/signals.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's sigaction, under its other name. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static bool taken;
static struct sigaction wanted_action;
static _Thread_local bool wanted_blocked __attribute__((tls_model("initial-exec")));

int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    bool was_blocked = wanted_blocked, named = false;
    sigset_t allowed;
    if (set) {
        /* A full set leaves out the signals that the C library needs for itself. */
        sigfillset(&allowed);
        sigandset(&allowed, &allowed, set);
        named = sigismember(&allowed, SIGTRAP);
        if (how != SIG_UNBLOCK)
            sigdelset(&allowed, SIGTRAP);
    }
    if (syscall(SYS_rt_sigprocmask, how, set ? &allowed : NULL, old, _NSIG / 8) != 0)
        return -1;
    if (set && (named || how == SIG_SETMASK))
        wanted_blocked = named && how != SIG_UNBLOCK;
    if (old && was_blocked)
        sigaddset(old, SIGTRAP);
    return 0;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    int saved = errno, error = sigprocmask(how, set, old) == 0 ? 0 : errno;
    errno = saved;
    return error;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct sigaction copy = action ? *action : wanted_action;
    if (number != SIGTRAP || !taken) {
        sigdelset(&copy.sa_mask, SIGTRAP);
        return __sigaction(number, action ? &copy : NULL, old);
    }
    if (old)
        *old = wanted_action;
    wanted_action = copy;
    return 0;
}

sighandler_t signal(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

void rk_signals_take_trap(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    __sigaction(SIGTRAP, &action, &wanted_action);
    taken = true;
    /* The process may have been started with the signal blocked. */
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

void rk_signals_pass_trap(siginfo_t *info, void *context) {
    struct sigaction action = wanted_action;
    bool from_processor = info->si_code > 0, ignored = action.sa_handler == SIG_IGN;
    if (action.sa_handler == SIG_DFL || (from_processor && (ignored || wanted_blocked))) {
        __sigaction(SIGTRAP, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(SIGTRAP);
        return;
    }
    if (ignored)
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        wanted_action.sa_handler = SIG_DFL;
    sigorset(&action.sa_mask, &action.sa_mask, &((ucontext_t *)context)->uc_sigmask);
    sigdelset(&action.sa_mask, SIGTRAP);
    sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGTRAP, info, context);
    else
        action.sa_handler(SIGTRAP);
}
