/* Lists of names. */
#include "tests/unit/check.h"

#include <rankle/names.h>

#include <fnmatch.h>
#include <glib.h>

static void the_last_pattern_that_matches_decides(void **state) {
    (void)state;
    assert_true(rk_name_in("str str[]  *sort ", "str[]"));
    assert_true(rk_name_in("*sort !_*", "argsort"));
    assert_false(rk_name_in("*sort !_*", "_sort"));
    assert_true(rk_name_in("*sort !_* _sort", "_sort"));
    assert_false(rk_name_in("!sort", "sort"));
    assert_false(rk_name_in("a b", "a b"));
    assert_false(rk_name_in("", ""));
    assert_false(rk_name_in(NULL, "sort"));
}

static void an_operator_is_named_without_dialect_and_overload(void **state) {
    (void)state;
    assert_true(rk_operator_in("add", "lib::add.out"));
    assert_true(rk_operator_in("Gelu", "com.microsoft::Gelu"));
    assert_false(rk_operator_in("*out lib* addmm", "lib::add.out"));
}

static void a_star_is_the_shells(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        char pattern[8] = "", name[8] = "";
        for (int i = g_rand_int_range(random, 1, 8); i > 0; i--)
            pattern[i - 1] = "ab*"[g_rand_int_range(random, 0, 3)];
        for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
            name[i - 1] = "ab"[g_rand_int_range(random, 0, 2)];
        assert_int_equal(rk_name_in(pattern, name), fnmatch(pattern, name, 0) == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_pattern_that_matches_decides),
        cmocka_unit_test(an_operator_is_named_without_dialect_and_overload),
        cmocka_unit_test(a_star_is_the_shells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
