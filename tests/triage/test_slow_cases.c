/* What triage spends on a case that was slow in fuzzing. The hang is injected. */
#include "host/files/read.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "tests/unit/check.h"
#include "triage/triage.h"

static bool count_deferred(void *count, const char *name, const rk_case *item, GError **error) {
    (void)name, (void)item, (void)error;
    return ++*(int *)count;
}

static int deferred;

static rk_triaged triage_hang(rk_event event, double slow_seconds) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *plugin = rk_home_path("faults/pad-endless-reflection/plugin.so");
    rk_target target = {.label = "injected",
                        .name = "injected",
                        .plugin = plugin,
                        .environment = (char *[]){NULL},
                        .sanitized = true};
    rk_triage_options options = {.target = &target,
                                 .folder = folder,
                                 .milliseconds = 100,
                                 .defer = count_deferred,
                                 .context = &deferred,
                                 .slow_seconds = slow_seconds};
    rk_case item;
    assert_true(rk_read_case(&arena, "tests/cli/cases/pad-endless-reflection.json", &item, NULL));
    rk_triage *triage = rk_triage_open(&options, NULL);
    assert_non_null(triage);
    rk_triager *triager = rk_triager_new(triage, folder);
    rk_triaged triaged;
    assert_true(rk_triage_case(triager, "pad", &item, event, &triaged, NULL));
    g_auto(GStrv) skips = rk_triage_skips(triage, "pad");
    assert_non_null(*skips);
    rk_triager_free(triager);
    rk_triage_close(triage);
    rk_remove_tree(folder);
    return triaged;
}

static void a_hang_is_deferred_once_its_ration_is_spent(void **state) {
    (void)state;
    assert_int_equal(triage_hang(RK_EVENT_SLOW, 1).result, RK_NEW_FINDING);
    assert_int_equal(deferred, 0);
    assert_int_equal(triage_hang(RK_EVENT_SLOW, 0).result, RK_DOES_NOT_FAIL);
    assert_int_equal(deferred, 1);
    assert_int_equal(triage_hang(RK_EVENT_DEFERRED, 0).result, RK_NEW_FINDING);
}

static void a_case_that_was_refused_memory_is_no_hang(void **state) {
    (void)state;
    assert_int_equal(triage_hang(RK_EVENT_STARVED, 1).result, RK_DOES_NOT_FAIL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_hang_is_deferred_once_its_ration_is_spent),
                                       cmocka_unit_test(a_case_that_was_refused_memory_is_no_hang)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
