#include "tests/coverage/rig.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *subject;

void rig_load(const char *build) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libsubject-%s.so", SUBJECTS, build);
    subject = dlopen(path, RTLD_NOW);
    if (!subject)
        fail_msg("%s", dlerror());
}

void rig_start(void) {
    rk_message message;
    if (rk_coverage_start((const char *const[]){"libabsent", "libsubject", NULL}, &message) != RK_OK)
        fail_msg("%s", message.text);
}

void *rig_symbol(const char *name) {
    void *symbol = dlsym(subject, name);
    assert_non_null(symbol);
    return symbol;
}

int rig_call(const char *name, int argument) {
    return ((rig_entry *)rig_symbol(name))(argument);
}

uint8_t *rig_base(void) {
    Dl_info info;
    assert_true(dladdr(rig_symbol("helper"), &info));
    return info.dli_fbase;
}

bool rig_is_reported(const void *address) {
    const uint8_t *base = rig_base();
    for (size_t i = 0; i < rk_coverage_count(); i++)
        if (base + rk_coverage_block(i).address == address)
            return true;
    return false;
}

void rig_assert_no_block_twice(void) {
    assert_true(rk_coverage_count() > 1);
    for (size_t i = 0; i < rk_coverage_count(); i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(rk_coverage_block(i).address, rk_coverage_block(j).address);
}

void *rig_share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    return memory;
}

int rig_fork(void (*body)(const void *), const void *data) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        /* cmocka's handlers would go on with the next test in this process. */
        for (int number = SIGILL; number <= SIGSEGV; number++)
            if (number != SIGTRAP)
                signal(number, SIG_DFL);
        body(data);
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

void rig_run(void **state) {
    const rig_test *test = *state;
    assert_int_equal(rig_fork(test->body, test->data), 0);
}
