#include "tests/unit/json_case.h"
#include "triage/workload.h"

static bool is_huge_with(const char *value) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "{'op': 'x::Op', 'inputs': [], 'attrs': {'a': %s}}", value);
    return rk_case_is_huge_work(&item);
}

static void attributes_of_every_kind_are_weighed(void **state) {
    (void)state;
    assert_true(is_huge_with("100000000"));
    assert_true(is_huge_with("[4096, 4096]"));
    assert_true(is_huge_with("{'dtype': 'float64', 'shape': [1], 'values': [1e9]}"));
    assert_false(is_huge_with("1e-12"));
    assert_false(is_huge_with("'text'"));
    assert_false(is_huge_with("null"));
    assert_false(is_huge_with("[]"));
    assert_false(is_huge_with("{'dtype': 'float64', 'shape': [0], 'values': []}"));
}

static bool may_run_long_with(const char *value) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena,
                             "{'op': 'x::Op', 'inputs': [{'dtype': 'float32', 'shape': [10], "
                             "'values': [1, 1, 1, 1, 1, 1, 1, 1, 1, %s]}]}",
                             value);
    assert_false(rk_case_is_huge_work(&item));
    return rk_case_may_run_long(&item);
}

static void one_great_element_of_a_long_tensor_excuses_time_alone(void **state) {
    (void)state;
    assert_true(may_run_long_with("4e12"));
    assert_true(may_run_long_with("-4e12"));
    assert_false(may_run_long_with("1000"));
    assert_false(may_run_long_with("'inf'"));
    assert_false(may_run_long_with("'nan'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attributes_of_every_kind_are_weighed),
        cmocka_unit_test(one_great_element_of_a_long_tensor_excuses_time_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
