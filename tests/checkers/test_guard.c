/* The guard allocator as an allocator: what a correct program sees of it. */
#include "probes/checker.h"
#include "tests/unit/check.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static void blocks_end_as_near_the_page_as_they_can(void **state) {
    (void)state;
    rk_checker_begin(&(rk_checker_settings){0});
    for (size_t alignment = 1; alignment <= 4096; alignment *= 4) {
        for (size_t size = 0; size < 5 * MIB; size = size * 7 + 1) {
            char *block = memalign(alignment, size);
            assert_int_equal((uintptr_t)block % alignment, 0);
            assert_true(-(uintptr_t)(block + size) % 4096 < alignment);
            assert_int_equal(malloc_usable_size(block), size);
            memset(block, 0, size);
            free(block);
        }
    }
    void *block = NULL;
    assert_int_equal(posix_memalign(&block, 24, 8), EINVAL);
    assert_int_equal(posix_memalign(&block, 64, SIZE_MAX), ENOMEM);
    assert_int_equal(posix_memalign(&block, 2 * MIB, 8), 0);
    assert_int_equal((uintptr_t)block % (2 * MIB), 0);
    free(block);
    rk_checker_end();
}

static float fresh_float(uint8_t poison, size_t index) {
    rk_checker_begin(&(rk_checker_settings){.poison = poison});
    void *block = memalign(64, sizeof(float));
    float value;
    memcpy(&value, (float *)block + index, sizeof value);
    free(block);
    rk_checker_end();
    return value;
}

static void poisons_differ_in_the_block_and_its_slack(void **state) {
    (void)state;
    for (size_t index = 0; index < 2; index++) {
        assert_true(fresh_float(0, index) < 0 && fresh_float(0, index) > -1e-6F);
        assert_true(fresh_float(1, index) > 1e9F);
    }
}

static void the_cap_counts_what_is_held_at_once(void **state) {
    (void)state;
    rk_checker_begin(&(rk_checker_settings){.cap = 10 * MIB});
    void *earlier = malloc(8 * MIB);
    rk_checker_end();
    rk_checker_begin(&(rk_checker_settings){.cap = 10 * MIB});
    for (int i = 0; i < 3; i++)
        free(calloc(6, MIB));
    void *held = memalign(64, 7 * MIB);
    free(earlier);
    void *refused = malloc(4 * MIB);
    assert_null(refused);
    free(refused);
    free(held);
    rk_checker_usage usage = rk_checker_end();
    assert_int_equal(usage.peak, 7 * MIB);
    assert_int_equal(usage.refused, 4 * MIB);
}

static void realloc_keeps_the_bytes_between_allocators(void **state) {
    (void)state;
    static const size_t sizes[] = {100, 100000, 3 * MIB, 50, 40000};
    char *block = strdup("kept");
    rk_checker_begin(&(rk_checker_settings){0});
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char *moved = realloc(block, sizes[i]);
        block = moved ? moved : block;
        assert_true(malloc_usable_size(block) >= sizes[i]);
        assert_string_equal(block, "kept");
    }
    rk_checker_end();
    free(block);
}

static void *churn(void *mark) {
    for (size_t i = 0; i < 20000; i++) {
        void **block = memalign(64, sizeof mark + i % 6000);
        *block = mark;
        void *seen = *(void *volatile *)block;
        free(block);
        if (seen != mark)
            return NULL;
    }
    return mark;
}

static void assert_exits_well(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void threads_share_it_while_the_process_forks(void **state) {
    (void)state;
    pthread_t threads[3];
    rk_checker_begin(&(rk_checker_settings){0});
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &threads[i]), 0);
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            free(memalign(64, 8));
            rk_checker_end();
            _exit(0);
        }
        assert_exits_well(child);
    }
    for (size_t i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_ptr_equal(result, &threads[i]);
    }
    rk_checker_end();
}

static void a_usual_case_makes_no_system_call(void **state) {
    (void)state;
    pid_t child = fork();
    if (child != 0) {
        assert_exits_well(child);
        return;
    }
    for (int i = 0; i < 100; i++) {
        /* From here on, the kernel kills the process for nearly any system call but exit. */
        if (i == 1 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
            _exit(1);
        rk_checker_begin(&(rk_checker_settings){.cap = MIB});
        free(memalign(64, 18));
        free(malloc(100000));
        rk_checker_end();
    }
    syscall(SYS_exit, 0);
}

static void more_blocks_than_slots_all_work(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    static int *blocks[COUNT];
    rk_checker_begin(&(rk_checker_settings){0});
    for (int i = 0; i < COUNT; i++) {
        blocks[i] = memalign(64, sizeof(int));
        *blocks[i] = i;
    }
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(*blocks[i], i);
        free(blocks[i]);
    }
    rk_checker_end();
    assert_true(rk_checker_missed_a_block());
}

static void large_blocks_take_address_space_only_while_they_live(void **state) {
    (void)state;
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){4096 * MIB, usual.rlim_max}), 0);
    rk_checker_begin(&(rk_checker_settings){.thorough = true});
    size_t guarded = 0;
    for (size_t size = 64 * MIB; size <= 2048 * MIB; size += 64 * MIB) {
        void *block = malloc(size);
        guarded += block && (uintptr_t)block % 4096 == 0;
        free(block);
    }
    free(malloc(4096 * MIB));
    rk_checker_usage usage = rk_checker_end();
    setrlimit(RLIMIT_AS, &usual);
    assert_int_equal(guarded, 32);
    assert_int_equal(usage.refused, 4096 * MIB);
    assert_false(rk_checker_missed_a_block());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_end_as_near_the_page_as_they_can),
        cmocka_unit_test(poisons_differ_in_the_block_and_its_slack),
        cmocka_unit_test(the_cap_counts_what_is_held_at_once),
        cmocka_unit_test(realloc_keeps_the_bytes_between_allocators),
        cmocka_unit_test(threads_share_it_while_the_process_forks),
        cmocka_unit_test(a_usual_case_makes_no_system_call),
        cmocka_unit_test(large_blocks_take_address_space_only_while_they_live),
        cmocka_unit_test(more_blocks_than_slots_all_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
