/* Reproducers that assert that two calls agree, on the released libraries. No fault is needed to see one
 * fail: it is asked to compare elements that differ. */
#include "host/files/tree.h"
#include "host/install/install.h"
#include "host/worker.h"
#include "tests/unit/json_case.h"
#include "triage/reproduce/runner.h"

#include <sys/wait.h>

typedef struct library {
    const char *spec, *other_spec, *op;
} library;

typedef struct rig {
    rk_worker *worker;
    rk_runner *runner;
    rk_case item;
} rig;

static rk_target *resolve(const char *spec) {
    g_autoptr(GError) error = NULL;
    rk_target *target = rk_target_resolve(spec, &error);
    if (!target)
        fail_msg("%s", error->message);
    return target;
}

static void assert_script(const rig *with, rk_wrong wrong, int status, const char *words) {
    wrong.kind = RK_WRONG_RESULT;
    wrong.oracle = wrong.difference = wrong.signature = wrong.summary = "";
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) files = rk_worker_reproduce(with->worker, &with->item, &wrong, &error);
    g_auto(rk_ending) ending = {0};
    if (!files || !rk_runner_prepare(with->runner, files, &error) ||
        !rk_runner_try(with->runner, &(rk_launch){.cap = RK_REPLAY_CAP, .milliseconds = 60000}, &ending,
                       &error))
        fail_msg("%s", error->message);
    assert_string_equal(rk_reproducer_name(files), "repro.py");
    if (ending.wait_status != W_EXITCODE(status, 0) || !ending.output || !strstr(ending.output, words))
        fail_msg("wait status %d: %s", ending.wait_status, ending.output);
}

static void scripts_compare_two_calls(void **state) {
    const library *tested = *state;
    RK_SCOPED_ARENA(arena);
    g_autoptr(rk_target) target = resolve(tested->spec), other = resolve(tested->other_spec);
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){0}, NULL);
    g_autofree char *scratch = g_dir_make_tmp("two-calls-XXXXXX", NULL);
    assert_true(worker && scratch);
    rig with = {worker, rk_runner_new(target, scratch),
                json_case(&arena,
                          "{'op':'%s','inputs':[{'dtype':'float32','shape':[3],'values':[3,4,'nan']}]}",
                          tested->op)};
    const char *disagree = "\nwrong result: the two calls disagree";
    rk_case threaded = with.item;
    threaded.options.threads = 2;
    rk_case wider =
        json_case(&arena, "{'op':'%s','inputs':[{'dtype':'float64','shape':[3],'fill':3}]}", tested->op);

    rk_runner_pair(with.runner, target);
    assert_script(&with, (rk_wrong){.second = {.item = &wider}}, 0, "-3.");
    assert_script(&with, (rk_wrong){.element = 1, .second = {&wider, .element = 1}}, 1, disagree);
    assert_script(&with, (rk_wrong){.element = 1, .tolerance = 1, .second = {&wider, .element = 1}}, 0,
                  "-3.");
    assert_script(&with, (rk_wrong){.element = -1, .second = {&wider, .element = -1}}, 1, disagree);
    assert_script(&with, (rk_wrong){.element = 2, .second = {&threaded, .element = 2}}, 0, "nan");
    assert_script(&with, (rk_wrong){.element = 2, .second = {&threaded, .element = 0}}, 1, disagree);
    rk_array missing = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(1));
    rk_runner_pair(with.runner, NULL);
    assert_script(&with, (rk_wrong){.output = 1, .element = -1, .expected = {(rk_array[]){{0}, missing}, 2}},
                  1, "is missing");

    rk_runner_pair(with.runner, other);
    assert_script(&with, (rk_wrong){.element = 1, .second = {&with.item, true, .element = 1}}, 0, "-4.");
    /* It must be the other Python that makes the second call. */
    g_free(other->python);
    other->python = g_strdup("false");
    assert_script(&with, (rk_wrong){.element = 1, .second = {&with.item, true, .element = 1}}, 2, "-4.");
    rk_runner_free(with.runner);
    rk_remove_tree(scratch);
}

int main(void) {
    static library libraries[] = {{"onnxruntime@1.24.2", "onnxruntime@1.16.3", "onnx::Neg"},
                                  {"pytorch@2.14.1", "pytorch@system", "aten::neg"},
                                  {"tensorflow@2.19.1", "tensorflow@2.8.0", "tf::Neg"}};
    struct CMUnitTest tests[G_N_ELEMENTS(libraries)];
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        tests[i] = (struct CMUnitTest){.name = libraries[i].spec,
                                       .test_func = scripts_compare_two_calls,
                                       .initial_state = &libraries[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
