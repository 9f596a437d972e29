/* What steers the search for graphs, with no library. */
#include "tests/unit/check.h"

#include "campaign/schedule.h"
#include "harnesses/graphs/grow.h"
#include "harnesses/graphs/memory.h"

static void a_fixed_share_holds_whatever_the_others_gain(void **state) {
    (void)state;
    for (uint64_t blocks = 0; blocks <= 10000; blocks += 10000) {
        rk_scheduled slots[101] = {[100] = {.share = 0.2}};
        rk_schedule schedule = {slots, G_N_ELEMENTS(slots), .jobs = 1, .shortest_turn = 0.02};
        double left = 600, seconds;
        while (left > 0) {
            rk_scheduled *slot = rk_schedule_take(&schedule, NULL, left, &seconds);
            rk_schedule_return(slot, seconds, seconds, slot->share > 0 ? 10000 - blocks : blocks, 0);
            left -= seconds;
        }
        assert_in_range((uint64_t)slots[100].seconds, 110, 130);
        assert_true(slots[99].turns > 0);
    }
}

static void what_keeps_failing_rests_ever_longer(void **state) {
    (void)state;
    static rk_caution caution;
    unsigned admitted = 0;
    for (int offers = 0; offers < 3850; offers++)
        if (rk_caution_admits(&caution, 7)) {
            admitted++;
            rk_caution_note(&caution, 7, 10);
        }
    assert_int_equal(admitted, 10);
    assert_true(rk_caution_admits(&caution, 8));
}

static void a_recipe_keeps_its_parent_whole_or_has_none(void **state) {
    (void)state;
    static rk_graph_memory memory;
    RK_SCOPED_ARENA(arena);
    rk_bytes parent = rk_case_pack(&arena, &(rk_case){.op = "sample::Parent"});
    rk_favour_graph(&memory, parent);
    rk_choices choices = rk_choices_of_seed(1);
    uint8_t buffer[64];
    size_t size = 0, children = 0;
    for (int round = 0; round < 2000; round++) {
        size_t capacity = 1 + rk_choose(&choices, sizeof buffer);
        size = rk_mutate_recipe(&memory, &choices, (rk_bytes){buffer, size}, buffer, capacity);
        assert_in_range(size, 1, capacity);
        rk_recipe recipe = rk_recipe_of((rk_bytes){buffer, size});
        assert_true(recipe.step_count > 0);
        if (recipe.parent.size) {
            assert_int_equal(recipe.parent.size, parent.size);
            assert_memory_equal(recipe.parent.data, parent.data, parent.size);
            children++;
        }
    }
    assert_true(children > 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fixed_share_holds_whatever_the_others_gain),
        cmocka_unit_test(what_keeps_failing_rests_ever_longer),
        cmocka_unit_test(a_recipe_keeps_its_parent_whole_or_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
