#include "targets/support/rejection.h"

#include <rankle/adapter.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static struct {
    jmp_buf way_out;
    rk_status status;
    rk_message message;
    pthread_t thread;
    bool asserts_reject;
    struct sigaction displaced;
} leavable;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizers' own names
/* What a rejected call had allocated is never freed, which is no leak of the library's. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

/* A sanitizer that is linked into a harness calls these before its report, which may end in abort(). */
void __asan_on_error(void) {
    rk_input_accepted();
}

void __ubsan_on_report(void) {
    rk_input_accepted();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void rk_leave_call(rk_status status, const char *message) {
    leavable.status = RK_FAIL(&leavable.message, status, "%s", message);
    longjmp(leavable.way_out, 1);
}

static bool may_reject(void) {
    return leavable.asserts_reject && pthread_equal(pthread_self(), leavable.thread);
}

void rk_reject(const char *message) {
    if (may_reject())
        rk_leave_call(RK_INVALID, message);
    fprintf(stderr, "%s\n", message);
}

/* The C library aborts too, on a smashed stack or a corrupt heap. What tells those apart is the function
 * through which it was entered. */
static bool is_called_for(rk_message *message) {
    void *frames[16];
    Dl_info entry = {0}, place;
    for (int i = 0, count = backtrace(frames, 16); i < count && dladdr((char *)frames[i] - 1, &place); i++) {
        if (strstr(place.dli_fname, "/libc.so")) {
            entry = place;
        } else if (entry.dli_fname) {
            rk_message_set(message, "an assert failed at %s+0x%tx", basename(place.dli_fname),
                           (char *)frames[i] - (char *)place.dli_fbase);
            return entry.dli_sname &&
                   (strcmp(entry.dli_sname, "abort") == 0 || strcmp(entry.dli_sname, "__assert_fail") == 0);
        }
    }
    return false;
}

static void on_abort(int number) {
    rk_message message;
    if (may_reject() && is_called_for(&message)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        rk_leave_call(RK_INVALID, message.text);
    }
    /* It arrives once this returns, so the checker sees the stack of the abort. */
    rk_input_accepted();
    raise(number);
}

void rk_input_accepted(void) {
    if (!leavable.asserts_reject)
        return;
    leavable.asserts_reject = false;
    sigaction(SIGABRT, &leavable.displaced, NULL);
    if (__lsan_enable && pthread_equal(pthread_self(), leavable.thread))
        __lsan_enable();
}

rk_status rk_call_leavable(rk_call *call, rk_status (*function)(rk_call *call), bool asserts_reject) {
    leavable.thread = pthread_self();
    leavable.asserts_reject = asserts_reject;
    if (asserts_reject) {
        if (__lsan_disable)
            __lsan_disable();
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &leavable.displaced);
    }
    if (setjmp(leavable.way_out) == 0)
        leavable.status = function(call);
    else
        call->message = leavable.message;
    rk_input_accepted();
    return leavable.status;
}
