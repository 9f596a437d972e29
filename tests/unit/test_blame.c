/* Blaming passes, against made-up failures whose causes are known. */
#include "tests/unit/check.h"
#include "triage/graphs/blame.h"

#include <glib.h>

static const rk_pass passes[] = {
    {.name = "Rules", .is_group = true},
    {"RuleA", .group = "Rules"},
    {"RuleB", .group = "Rules"},
    {.name = "Fold"},
    {"Cast", .is_required = true},
    {.name = "Fuse"},
    {.name = "FuseAgain"},
    {.name = "Layout"},
};

/* A cure is "A|B+C": A is off, or both B and C are. */
static bool is_cured(void *cure, const char *const *off) {
    g_auto(GStrv) ways = g_strsplit(cure, "|", -1);
    for (char **way = ways; *way; way++) {
        g_auto(GStrv) names = g_strsplit(*way, "+", -1);
        char **name = names;
        while (*name && g_strv_contains(off, *name))
            name++;
        if (!*name)
            return true;
    }
    return false;
}

static void assert_blames(const char *cure, const char *expected) {
    RK_SCOPED_ARENA(arena);
    rk_optimizer optimizer = {passes, .pass_count = G_N_ELEMENTS(passes)};
    rk_blame blame = rk_blame_passes(&optimizer, is_cured, (void *)cure);
    assert_string_equal(rk_blame_text(&arena, &blame, blame.each_cures ? "or" : "and"), expected);
}

static void a_pass_for_one_pattern_is_blamed_before_those_that_prepare_for_it(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_blame narrow = rk_blame_narrowed(&(rk_blame){{"Fold", "Fuse"}, 2, true});
    assert_string_equal(rk_blame_text(&arena, &narrow, "or"), "Fuse");
    assert_int_equal(rk_blame_narrowed(&(rk_blame){{"Fold", "Fuse"}, 2, false}).count, 2);
    assert_int_equal(rk_blame_narrowed(&(rk_blame){{"Fold", "Layout"}, 2, true}).count, 0);
}

static void each_pass_that_cures_is_named(void **state) {
    (void)state;
    assert_blames("Layout", "Layout");
    assert_blames("Fold|Fuse|Layout", "Fold, Fuse or Layout");
}

static void a_rule_is_named_before_its_group(void **state) {
    (void)state;
    assert_blames("Rules|RuleB", "RuleB");
    assert_blames("Rules", "Rules");
}

static void passes_that_stand_in_for_each_other_are_all_named(void **state) {
    (void)state;
    assert_blames("Fuse+FuseAgain", "Fuse and FuseAgain");
    assert_blames("RuleA+Layout", "RuleA and Layout");
}

static void a_pass_that_cannot_be_turned_off_is_not_named(void **state) {
    (void)state;
    assert_blames("Cast", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_that_cures_is_named),
        cmocka_unit_test(a_pass_for_one_pattern_is_blamed_before_those_that_prepare_for_it),
        cmocka_unit_test(a_rule_is_named_before_its_group),
        cmocka_unit_test(passes_that_stand_in_for_each_other_are_all_named),
        cmocka_unit_test(a_pass_that_cannot_be_turned_off_is_not_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
