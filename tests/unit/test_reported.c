/* Which wrong results the fuzzing loop hands to triage. */
#include "harnesses/search/reported.h"
#include "tests/unit/json_case.h"

#define PLAIN "{'dtype': 'float32', 'shape': [2], 'fill': 1}"

static bool is_new(rk_reported *reported, const char *signature, const char *inputs, const char *attrs) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "{'op': 'bare::Op', 'inputs': [%s], 'attrs': {%s}}", inputs, attrs);
    return rk_note_wrong_case(reported, signature, &item);
}

static void a_case_is_new_if_it_lacks_something_of_each_earlier_one(void **state) {
    (void)state;
    rk_reported reported = {0};
    assert_true(is_new(&reported, "value", PLAIN ", " PLAIN, ""));
    assert_false(is_new(&reported, "value", PLAIN ", " PLAIN, "'flag': 1"));
    assert_true(is_new(&reported, "shape", PLAIN ", " PLAIN, "'flag': 1"));
    assert_true(is_new(&reported, "value", PLAIN, "'flag': 1"));
    assert_true(is_new(&reported, "value", "{'dtype': 'float32', 'shape': [2], 'fill': 'nan'}", ""));
    assert_true(is_new(&reported, "value", "{'dtype': 'float32', 'shape': [0], 'fill': 1}", ""));
    assert_true(is_new(&reported, "value", PLAIN, "'flag': 0"));
    assert_false(is_new(&reported, "value", PLAIN, ""));
    assert_false(is_new(&reported, "value", PLAIN, "'mode': 'edge'"));
}

static void a_signature_has_at_most_eight_cases(void **state) {
    (void)state;
    rk_reported reported = {0};
    int count = 0;
    for (int i = 0; i < 40; i++) {
        g_autofree char *mode = g_strdup_printf("'mode': 'word%d'", i);
        count += is_new(&reported, "value", PLAIN, mode);
    }
    assert_int_equal(count, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_is_new_if_it_lacks_something_of_each_earlier_one),
        cmocka_unit_test(a_signature_has_at_most_eight_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
