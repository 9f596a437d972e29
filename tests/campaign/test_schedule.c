/* The first pass of a campaign, with no library and no clock. */
#include "tests/unit/check.h"

#include "campaign/schedule.h"

#include <string.h>

static void descriptions_lead_and_each_family_has_a_turn_before_any_has_two(void **state) {
    (void)state;
    unsigned second_turns[2] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        rk_scheduled slots[] = {{.name = "a.b::add"},  {.name = "a.b::add.out"},
                                {.name = "a.b::add_"}, {.name = "a.b::add_.Scalar"},
                                {.name = "a.b::topk"}, {.name = "sum", .is_described = true}};
        rk_schedule schedule = {slots, G_N_ELEMENTS(slots), .jobs = 1};
        rk_schedule_shuffle(&schedule, seed);
        const char *order[3];
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
            order[i] = rk_schedule_take(&schedule, NULL, 100, &(double){0})->name;
        assert_string_equal(order[0], "sum");
        assert_true(strstr(order[1], "topk") || strstr(order[2], "topk"));
        second_turns[strstr(order[1], "topk") != NULL]++;
    }
    assert_in_range(second_turns[0], 70, 130);
}

static void the_last_operators_get_a_turn_like_the_first_though_triage_takes_half_the_time(void **state) {
    (void)state;
    static rk_scheduled slots[2000];
    rk_schedule schedule = {slots, G_N_ELEMENTS(slots), .jobs = 1, .shortest_turn = 0.02};
    double left = 300, seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        rk_scheduled *slot = rk_schedule_take(&schedule, NULL, left, &seconds);
        double taken = seconds + (i % 10 == 5 ? 0.8 : 0);
        rk_schedule_return(slot, seconds, taken, 0, 0);
        left -= taken;
        assert_int_equal(slot->turns, 1);
        assert_true(left > 0 && (i < 100 || seconds > 0.025));
    }
    /* A queue for triage may hold the job up near the end. */
    assert_true(left > 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptions_lead_and_each_family_has_a_turn_before_any_has_two),
        cmocka_unit_test(the_last_operators_get_a_turn_like_the_first_though_triage_takes_half_the_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
