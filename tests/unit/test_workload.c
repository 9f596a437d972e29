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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(attributes_of_every_kind_are_weighed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
