/* A library that was built with SanitizerCoverage. */
#include "tests/coverage/rig.h"

#include <string.h>

/* The hooks that a fuzzing engine owns, and what the library tells them. */
static uint8_t *counters;
static size_t counter_count;
static const uintptr_t *rows;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end) {
    counters = start;
    counter_count = (size_t)(end - start);
}

void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end) {
    (void)end;
    rows = start;
}

static void each_counter_is_one_block(const void *build) {
    rig_load(build);
    uint8_t first_byte = *(uint8_t *)rig_symbol("table");
    rig_call("table", 1);
    rig_start();
    assert_int_equal(*(uint8_t *)rig_symbol("table"), first_byte);
    assert_true(counter_count > 64);
    for (size_t i = 0; i < counter_count; i++) {
        rk_coverage_collect(NULL, 0);
        assert_int_equal(rk_coverage_count(), i);
        counters[i] = 3;
        rk_coverage_collect(NULL, 0);
        assert_int_equal(counters[i], 3);
        assert_ptr_equal(rig_base() + rk_coverage_block(i).address, rows[2 * i]);
    }
}

static void collect_table(const void *unused) {
    (void)unused;
    rig_call("table", 7);
    rk_coverage_collect(NULL, 0);
}

static void children_share_what_they_reach(const void *build) {
    rig_load(build);
    rig_start();
    assert_int_equal(rig_fork(collect_table, NULL), 0);
    size_t count = rk_coverage_count(), in_table = 0;
    assert_true(rig_is_reported(rig_symbol("rare")));
    assert_false(rig_is_reported(rig_symbol("helper")));
    for (size_t i = 0; i < count; i++)
        in_table += rig_base() + rk_coverage_block(i).function == rig_symbol("table");
    assert_int_equal(in_table, count - 1);
    assert_int_equal(rig_fork(collect_table, NULL), 0);
    rk_coverage_catch_up();
    collect_table(NULL);
    assert_int_equal(rk_coverage_count(), count);
}

static void a_map_takes_the_counts(const void *build) {
    uint8_t map[1024] = {0}, cell = 0;
    rig_load(build);
    rig_start();
    for (unsigned round = 1; round <= 2; round++) {
        for (int i = 0; i < 5; i++)
            rig_call("helper", i);
        rk_coverage_collect(map, sizeof map);
        unsigned sum = 0;
        for (size_t i = 0; i < sizeof map; i++)
            sum += map[i];
        assert_int_equal(sum, 5 * round);
        assert_int_equal(rk_coverage_count(), 1);
    }
    memset(counters, 128, counter_count);
    rk_coverage_collect(&cell, 1);
    assert_int_equal(cell, UINT8_MAX);
    for (size_t i = 0; i < counter_count; i++)
        assert_int_equal(counters[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_counter_is_one_block, "counters"),
        RIG_TEST(children_share_what_they_reach, "counters"),
        RIG_TEST(a_map_takes_the_counts, "counters"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
