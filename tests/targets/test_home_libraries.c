/* The four kernels that ONNX does not define, against the released libraries that do. */
#include "harnesses/decoder.h"
#include "host/install/install.h"
#include "host/worker.h"
#include "tests/unit/check.h"

#include <math.h>

enum { SEED = 7, CASES = 600 };

static bool has_nan(const rk_case *item) {
    const rk_array *data = rk_case_input(item, 0);
    for (int64_t i = 0; i < rk_array_stored(data); i++)
        if (isnan(rk_array_real(data, i)))
            return true;
    return false;
}

/* No drawn case may differ by more than the operator's tolerance. A cell has so many inputs that one is often
 * not finite, and then the result is undefined and not compared. */
static void assert_agrees(const char *spec, const char *name, bool (*excepted)(const rk_case *item)) {
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, &error) : NULL;
    if (!worker)
        fail_msg("%s", error->message);
    rk_subject subject = rk_subject_of(rk_operator_find(name));
    rk_choices choices = rk_choices_of_seed(SEED);
    rk_run_options options = {.oracles = RK_ORACLE_REFERENCE, .milliseconds = 10000};
    int accepted = 0, compared = 0, differing = 0;
    for (int turn = 0; turn < CASES; turn++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = rk_draw_plain_case(&arena, &subject, &choices);
        rk_run run;
        if (excepted && excepted(&item))
            continue;
        if (!rk_worker_run(worker, &arena, &item, &options, &run, &error))
            fail_msg("%s", error->message);
        if (run.wrong.kind)
            print_error("%s, case %d: %s\n", name, turn, run.wrong.summary);
        accepted += !run.died && run.status == RK_OK;
        compared += run.compared;
        differing += run.wrong.kind != RK_NO_KIND;
    }
    print_message("%s on %s, seed %d: of %d, %d accepted and %d compared\n", name, spec, SEED, CASES,
                  accepted, compared);
    assert_int_equal(differing, 0);
    assert_true(accepted > CASES * 3 / 4 && compared > CASES / 4);
}

static const char *tensorflow(void) {
    const char *spec = g_getenv("RANKLE_TF_NEW");
    return spec ? spec : "tensorflow@2.19.1";
}

static void index_select_agrees_with_pytorch(void **state) {
    (void)state;
    assert_agrees("pytorch@2.14.1", "index_select", NULL);
}

static void the_block_cells_agree_with_tensorflow(void **state) {
    (void)state;
    assert_agrees(tensorflow(), "gru_block_cell", NULL);
    assert_agrees(tensorflow(), "lstm_block_cell", NULL);
}

/* TensorFlow loses a NaN in the data, as its tracker has on record; the kernel keeps it. */
static void unsorted_segment_min_agrees_with_tensorflow(void **state) {
    (void)state;
    assert_agrees(tensorflow(), "unsorted_segment_min", has_nan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(index_select_agrees_with_pytorch),
        cmocka_unit_test(the_block_cells_agree_with_tensorflow),
        cmocka_unit_test(unsorted_segment_min_agrees_with_tensorflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
