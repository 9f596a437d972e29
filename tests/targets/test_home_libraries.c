/* The five kernels that ONNX does not define, against the released libraries that do; and the layers'
 * translations. */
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

static bool is_empty(const rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++)
        if (rk_array_count(arrays[i]) == 0)
            return true;
    return false;
}

static rk_worker *start(const char *spec, rk_target **target) {
    g_autoptr(GError) error = NULL;
    *target = rk_target_resolve(spec, &error);
    rk_worker *worker = *target ? rk_worker_start(*target, &(rk_worker_options){0}, &error) : NULL;
    if (!worker)
        fail_msg("%s", error->message);
    return worker;
}

typedef struct tally {
    int accepted, compared;
} tally;

/* No drawn case may differ by more than the operator's tolerance. `via` and `excepted` may be NULL. */
static tally compare(rk_worker *worker, const char *name, const char *via,
                     bool (*excepted)(const rk_case *item)) {
    g_autoptr(GError) error = NULL;
    rk_subject subject = rk_subject_of(rk_operator_find(name));
    rk_choices choices = rk_choices_of_seed(SEED);
    rk_run_options options = {.oracles = RK_ORACLE_REFERENCE, .milliseconds = 10000};
    tally counts = {0};
    int differing = 0;
    for (int turn = 0; turn < CASES; turn++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = rk_draw_plain_case(&arena, &subject, &choices);
        rk_run run;
        if (excepted && excepted(&item))
            continue;
        if (via)
            rk_case_set_string(&arena, &item, RK_VIA, via);
        if (!rk_worker_run(worker, &arena, &item, &options, &run, &error))
            fail_msg("%s", error->message);
        if (run.wrong.kind)
            print_error("%s, case %d: %s\n", name, turn, run.wrong.summary);
        counts.accepted += !run.died && run.status == RK_OK;
        counts.compared += run.compared;
        differing += run.wrong.kind != RK_NO_KIND;
    }
    print_message("%s, seed %d: of %d, %d accepted and %d compared\n", via ? via : name, SEED, CASES,
                  counts.accepted, counts.compared);
    assert_int_equal(differing, 0);
    return counts;
}

/* A cell has so many inputs that one is often not finite, and then the result is undefined and not compared.
 */
static void assert_agrees(const char *spec, const char *name, bool (*excepted)(const rk_case *item)) {
    g_autoptr(rk_target) target = NULL;
    g_autoptr(rk_worker) worker = start(spec, &target);
    tally counts = compare(worker, name, NULL, excepted);
    assert_true(counts.accepted > CASES * 3 / 4 && counts.compared > CASES / 4);
}

/* Calls that models make, with nothing empty, in the dtype that every translation takes. */
static bool is_unusual(const rk_case *item) {
    return is_empty(item) || rk_case_real(item, "scale", 1) <= 0 ||
           rk_dtype_in(rk_case_input(item, 0)->dtype, RK_FLOATS & ~RK_ONLY(RK_FLOAT32));
}

static void assert_translations_agree(const char *spec, const char *dialect) {
    static const char *const layers[] = {
        "attention",      "einsum",       "grid_sample", "group_norm",      "gru", "instance_norm", "lstm",
        "matmul_integer", "matmul_nbits", "rms_norm",    "rotary_embedding"};
    g_autoptr(rk_target) target = NULL;
    g_autoptr(rk_worker) worker = start(spec, &target);
    int translations = 0;
    for (size_t i = 0; i < RK_COUNT(layers); i++)
        for (const rk_translation *way = rk_operator_find(layers[i])->translations; way->op; way++)
            if (g_str_has_prefix(way->op, dialect)) {
                assert_true(compare(worker, layers[i], way->op, is_unusual).compared >= 10);
                translations++;
            }
    assert_true(translations > 0);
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

static void matmul_nbits_agrees_with_onnxruntime(void **state) {
    (void)state;
    g_autoptr(rk_target) target = NULL;
    g_autoptr(rk_worker) worker = start("onnxruntime@1.24.2", &target);
    assert_true(compare(worker, "matmul_nbits", NULL, is_empty).compared > CASES / 4);
}

static void translated_layers_agree(void **state) {
    (void)state;
    assert_translations_agree("pytorch@2.14.1", "aten::");
    assert_translations_agree(tensorflow(), "tf::");
    assert_translations_agree("onnxruntime@1.24.2", "com.microsoft::");
    assert_translations_agree("onnxruntime@1.24.2", "onnx::");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(index_select_agrees_with_pytorch),
        cmocka_unit_test(the_block_cells_agree_with_tensorflow),
        cmocka_unit_test(unsorted_segment_min_agrees_with_tensorflow),
        cmocka_unit_test(matmul_nbits_agrees_with_onnxruntime),
        cmocka_unit_test(translated_layers_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
