#include "probes/guard/stack.h"

#include "probes/report.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <setjmp.h>
#include <stdbool.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 96 };

/* Only one thread ever reports. */
static char *frames[MOST_FRAMES];
static size_t frame_count;
static bool past_signal;
static sigjmp_buf recovery;
static _Thread_local volatile bool walking;

void rk_stack_recover(void) {
    if (walking)
        siglongjmp(recovery, 1);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *unused) {
    (void)unused;
    int interrupted = 0;
    char *address = (char *)_Unwind_GetIPInfo(context, &interrupted);
    if (interrupted && !past_signal) {
        past_signal = true;
        frame_count = 0;
    }
    /* A return address may lie in the next function, after a call that never returns. */
    if (address)
        frames[frame_count++] = interrupted ? address : address - 1;
    return frame_count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk(void) {
    _Unwind_Backtrace(add_frame, NULL);
}

static void print(void) {
    static char program[PATH_MAX];
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        program[0] = '?';
    for (size_t i = 0; i < frame_count; i++) {
        struct dl_find_object found;
        if (_dl_find_object(frames[i], &found) == 0) {
            const struct link_map *module = found.dlfo_link_map;
            rk_report_line("    #%zu %p  (%s+0x%lx)", i, (void *)frames[i],
                           *module->l_name ? module->l_name : program, (uintptr_t)frames[i] - module->l_addr);
        } else {
            rk_report_line("    #%zu %p  (<unknown module>)", i, (void *)frames[i]);
        }
    }
}

static void attempt(void (*step)(void)) {
    walking = true;
    if (sigsetjmp(recovery, 1) == 0)
        step();
    walking = false;
}

void rk_report_stack(void) {
    attempt(walk);
    attempt(print);
}
