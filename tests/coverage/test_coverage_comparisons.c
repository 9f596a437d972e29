/* Logging the comparisons of branches that have gone one way, and counting the blocks behind them. */
#include "probes/comparisons.h"
#include "tests/coverage/rig.h"

#include <limits.h>
#include <string.h>

static rk_comparison logged[64];

static size_t trace(const char *name, int argument) {
    rk_comparisons_begin(logged, COUNT(logged));
    rig_call(name, argument);
    return rk_comparisons_end();
}

/* A compiler may compare with the next number, and choose the branch to match. */
static bool has_integers(size_t count, int64_t seen, int64_t least, int64_t most) {
    for (const rk_comparison *entry = logged; entry < logged + count; entry++)
        if (entry->kind == RK_COMPARED_INTEGERS && entry->integers[0] == seen &&
            entry->integers[1] >= least && entry->integers[1] <= most)
            return true;
    return false;
}

static void integers_are_logged_until_both_sides_are_reached(const void *build) {
    rig_load(build);
    rig_start();
    rig_call("thresholds", 3);
    size_t count = trace("thresholds", -1000);
    assert_true(has_integers(count, -1000, 123456, 123456));
    assert_true(has_integers(count, -1000, 70000, 70001));
    /* GCC tests the bit with `and`, which leaves nothing to log. */
    if (strcmp(build, "clang") == 0)
        assert_true(has_integers(count, 24, 24 | 64, 24 | 64));
    rig_call("thresholds", 123456);
    count = trace("thresholds", 7);
    assert_false(has_integers(count, 7, 123456, 123456));
    assert_true(has_integers(count, 7, 70000, 70001));
}

static void reals_and_words_are_logged(const void *build) {
    rig_load(build);
    rig_start();
    rig_call("reals", 1);
    rig_call("words", 1);
    assert_int_equal(trace("reals", 5), 1);
    assert_int_equal(logged->kind, RK_COMPARED_REALS);
    assert_true(logged->reals[0] == 2.5 && logged->reals[1] == 1000.25);
    assert_int_equal(trace("words", 0), 1);
    assert_int_equal(logged->kind, RK_COMPARED_WORD);
    assert_string_equal(logged->word, "median");
}

static const int arguments[] = {5, 4, 6, 0, -5, -4, 8, 9, INT_MAX, INT_MIN};
static int untraced[COUNT(arguments)];

/* The traced call is the first to go the other way, so the trap handler takes that side for it. */
static void trace_after_first(const void *pair) {
    const size_t *indices = pair;
    rig_start();
    rig_call("relations", arguments[indices[0]]);
    assert_true(rk_comparisons_begin(logged, COUNT(logged)) > 0);
    assert_int_equal(rig_call("relations", arguments[indices[1]]), untraced[indices[1]]);
    assert_true(rk_comparisons_end() > 0);
    for (size_t i = 0; i < COUNT(arguments); i++)
        assert_int_equal(rig_call("relations", arguments[i]), untraced[i]);
    rig_assert_no_block_twice();
}

static void a_traced_call_goes_the_way_that_it_would_have(const void *build) {
    rig_load(build);
    for (size_t i = 0; i < COUNT(arguments); i++)
        untraced[i] = rig_call("relations", arguments[i]);
    for (size_t first = 0; first < COUNT(arguments); first += 3)
        for (size_t second = 0; second < COUNT(arguments); second++)
            assert_int_equal(rig_fork(trace_after_first, (size_t[]){first, second}), 0);
}

static void a_full_log_and_known_branches_are_left_alone(const void *build) {
    rig_load(build);
    rig_start();
    int result = rig_call("relations", 5);
    logged[2].site = 0;
    rk_comparisons_begin(logged, 2);
    assert_int_equal(rig_call("relations", 5), result);
    assert_int_equal(rk_comparisons_end(), 2);
    assert_int_equal(logged[2].site, 0);
    rk_comparisons_ignore_known();
    assert_int_equal(trace("relations", 5), 0);
}

static size_t reached_in(const void *function) {
    size_t count = 0;
    for (size_t i = 0; i < rk_coverage_count(); i++)
        count += rig_base() + rk_coverage_block(i).function == function;
    return count;
}

static void the_blocks_that_are_counted_are_those_that_can_be_reached(const void *build) {
    rig_load(build);
    rig_start();
    rig_call("thresholds", 3);
    const void *function = rig_symbol("thresholds");
    size_t all = rk_coverage_function_blocks(0), behind = 0, named = 0;
    assert_true(reached_in(function) < all);
    for (size_t i = 0; i < rk_coverage_count(); i++) {
        rk_barrier barrier;
        if (!rk_coverage_barrier(i, &barrier))
            continue;
        behind += barrier.blocks;
        named += strstr(barrier.text, "0x1E240; j") != NULL;
    }
    assert_int_equal(named, 1);
    assert_int_equal(reached_in(function) + behind, all);
    for (const int *argument = (const int[]){123456, 70001, 64, 0}; *argument; argument++)
        rig_call("thresholds", *argument);
    assert_true(reached_in(function) >= all);
    assert_int_equal(rk_coverage_function_blocks(0), reached_in(function));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(integers_are_logged_until_both_sides_are_reached, "gcc"),
        RIG_TEST(integers_are_logged_until_both_sides_are_reached, "clang"),
        RIG_TEST(reals_and_words_are_logged, "gcc"),
        RIG_TEST(reals_and_words_are_logged, "clang"),
        RIG_TEST(a_traced_call_goes_the_way_that_it_would_have, "gcc"),
        RIG_TEST(a_traced_call_goes_the_way_that_it_would_have, "gcc-no-plt"),
        RIG_TEST(a_traced_call_goes_the_way_that_it_would_have, "clang"),
        RIG_TEST(a_full_log_and_known_branches_are_left_alone, "gcc"),
        RIG_TEST(the_blocks_that_are_counted_are_those_that_can_be_reached, "gcc-plain"),
        RIG_TEST(the_blocks_that_are_counted_are_those_that_can_be_reached, "clang"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
