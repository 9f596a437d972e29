/* The gate's table, with the libraries' conventions. */
#include "harnesses/oracles/admission.h"
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/exclusions.h"
#include "targets/onnxruntime/conventions.h"
#include "targets/pytorch/conventions.h"
#include "targets/tensorflow/conventions.h"
#include "tests/oracles/rig.h"

#include <math.h>
#include <string.h>

#define VECTOR(dtype, length, values) "{'dtype':'" dtype "','shape':[" length "],'values':[" values "]}"
#define PAIR(dtype, values) VECTOR(dtype, "2", values)

typedef struct question {
    const rk_conventions *conventions;
    const char *op, *inputs, *attrs;
    unsigned oracle;
    bool described, random;
} question;

static const rk_schema *no_schemas(size_t *count) {
    *count = 0;
    return NULL;
}

/* The name of the row that refuses, or "". `bound` is what an expected value of 8 may then be off by. */
static const char *ruling_on(question asked, double *bound) {
    RK_SCOPED_ARENA(arena);
    rk_plugin plugin = {.conventions = asked.conventions, .schemas = no_schemas};
    rk_executor executor = {.catalog = rk_catalog_open(&arena, &plugin)};
    rk_case item = json_case(&arena, "{'op':'%s','inputs':[%s],'attrs':{%s}}", asked.op, asked.inputs,
                             asked.attrs ? asked.attrs : "");
    rk_schema schema = {.flags = asked.random ? RK_RANDOM : 0};
    rk_outcome outcome = {.lowered = {.native = item, .schema = &schema}};
    rk_judgement judgement = {0};
    rk_trial trial = {
        .executor = &executor,
        .arena = &arena,
        .item = &item,
        .shown = {.item = item, .described = asked.described ? rk_operator_find("reduce_sum") : NULL},
        .outcome = &outcome,
        .judgement = &judgement};
    unsigned oracle = asked.oracle ? asked.oracle : RK_ORACLE_TRANSFORM;
    if (!rk_comparable(&trial, oracle))
        return rk_exclusion_name(&plugin, (size_t)__builtin_ctzll(judgement.excluded));
    assert_int_equal(judgement.excluded, 0);
    rk_array expected = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(1)),
             allowed = rk_array_new(&arena, RK_FLOAT64, RK_SHAPE(1));
    *(float *)expected.values = 8;
    rk_allow_excused(&trial, oracle, &(rk_arrays){&expected, 1}, &(rk_arrays){&allowed, 1});
    *bound = rk_array_real(&allowed, 0);
    return "";
}

#define assert_row(name, ...)                                                                                \
    assert_string_equal(ruling_on((question){.conventions = __VA_ARGS__}, &(double){0}), name)

static void a_name_that_only_contains_a_word_is_compared(void **state) {
    (void)state;
    const rk_conventions *all[] = {NULL, &rk_ort_conventions, &rk_tf_conventions, &rk_torch_conventions};
    static const char *const operators[] = {"x::UnsortedSegmentSum", "x::Sqrt", "x::rsqrt_",
                                            "x::resolve_conj", "x::ResizeBilinear"};
    for (size_t i = 0; i < RK_COUNT(all); i++)
        for (size_t k = 0; k < RK_COUNT(operators); k++)
            assert_row("", all[i], operators[k], VECTOR("float32", "3", "1,1,'nan'"));
    assert_row("ties", NULL, "mine::sort_.stable", PAIR("float32", "1,1"));
    assert_row("ties", &rk_tf_conventions, "tf::TopKV2", PAIR("float32", "1,1"));
    assert_row("nan", &rk_torch_conventions, "aten::linalg_qr.out", PAIR("float32", "1,'nan'"));
}

static void a_sum_in_half_precision_is_compared_grossly(void **state) {
    (void)state;
    question sum = {&rk_tf_conventions, "tf::Sum", PAIR("float16", "1,2"), .oracle = RK_ORACLE_REFERENCE,
                    .described = true};
    double bound = NAN;
    assert_string_equal(ruling_on(sum, &bound), "");
    assert_true(bound > 3 && bound < 4);
    sum.inputs = PAIR("bfloat16", "1,-2");
    assert_string_equal(ruling_on(sum, &bound), "half-accumulator");
    question strict[] = {sum, sum, sum, sum};
    strict[0].oracle = RK_ORACLE_POISON;
    strict[1].inputs = PAIR("float32", "1,2");
    strict[2].op = "tf::Max";
    strict[3].conventions = NULL;
    for (size_t i = 0; i < RK_COUNT(strict); i++) {
        assert_string_equal(ruling_on(strict[i], &bound), "");
        assert_true(bound == 0);
    }
}

static void a_random_operator_that_draws_nothing_is_compared(void **state) {
    (void)state;
    const char *x = PAIR("float32", "1,2");
    assert_row("", &rk_torch_conventions, "aten::scaled_dot_product_attention", x, .random = true);
    assert_row("marked-random", &rk_torch_conventions, "aten::scaled_dot_product_attention", x,
               "'dropout_p':0.5", .random = true);
    assert_row("", &rk_torch_conventions, "aten::dropout_", x, "'p':0.5,'train':false", .random = true);
    assert_row("marked-random", &rk_torch_conventions, "aten::native_dropout", x, "'p':0.5,'train':null",
               .random = true);
    assert_row("marked-random", &rk_torch_conventions, "aten::bernoulli.p", x, "'p':0", .random = true);
    assert_row("", &rk_ort_conventions, "onnx::Dropout", x, .random = true);
    assert_row("random", NULL, "onnx::Dropout", x);
}

static void a_scatter_is_compared_unless_indices_may_repeat(void **state) {
    (void)state;
    assert_row("", NULL, "x::scatter", PAIR("float32", "1,1") "," PAIR("int64", "0,1"));
    assert_row("repeated-index", NULL, "x::scatter", PAIR("float32", "1,2") "," PAIR("int64", "1,1"));
    assert_row("repeated-index", NULL, "x::scatter", PAIR("float32", "1,2") "," PAIR("int64", "1,-1"));
}

static void a_librarys_rows_hold_for_it_alone(void **state) {
    (void)state;
    const char *slice = PAIR("float32", "1,2") "," VECTOR("int32", "1", "1") "," VECTOR(
        "int32", "1", "2147483647") ",null," VECTOR("int32", "1", "-1");
    assert_row("far-end", &rk_ort_conventions, "onnx::Slice", slice);
    assert_row("", NULL, "onnx::Slice", slice);
    assert_row("saturated-pairs", &rk_ort_conventions, "onnx::MatMulInteger",
               PAIR("uint8", "255,255") "," PAIR("int8", "65,65"));
    assert_row("", &rk_ort_conventions, "onnx::MatMulInteger",
               PAIR("uint8", "255,255") "," PAIR("int8", "-64,64"));
    assert_row("", &rk_ort_conventions, "onnx::MatMulInteger",
               PAIR("uint8", "255,255") "," PAIR("uint8", "255,255"));
    assert_row("unasked-vectors", &rk_tf_conventions, "tf::Svd", PAIR("float32", "1,2"), "'compute_uv':false",
               RK_ORACLE_POISON);
    assert_row("", &rk_tf_conventions, "tf::Svd", PAIR("float32", "1,2"), .oracle = RK_ORACLE_POISON);
    assert_row("backward", &rk_torch_conventions, "aten::elu_backward", PAIR("float32", "1,2"),
               .oracle = RK_ORACLE_REFERENCE);
}

static void rows_past_those_that_are_counted_still_hold(void **state) {
    (void)state;
    static rk_library_exclusion rows[RK_COUNTED_EXCLUSIONS + 2];
    for (size_t i = 0; i <= RK_COUNTED_EXCLUSIONS; i++)
        rows[i] =
            (rk_library_exclusion){"row", "why", .operators = i < RK_COUNTED_EXCLUSIONS ? "early" : "late"};
    static const rk_conventions many = {.exclusions = rows};
    assert_row("row", &many, "x::early", "");
    assert_row("others", &many, "x::late", "");
    assert_row("", &many, "x::other", "");
}

static void only_an_internal_assertion_admits_a_bug(void **state) {
    (void)state;
    rk_admission admission;
    assert_true(
        rk_torch_conventions.admits_bug("n > 0 INTERNAL ASSERT FAILED at \"/build/native/Blur.cpp\":12, "
                                        "please report a bug to PyTorch. n is -3",
                                        &admission));
    assert_string_equal(admission.place, "Blur.cpp");
    assert_string_equal(admission.detail, "n > 0 INTERNAL ASSERT FAILED");
    assert_false(rk_torch_conventions.admits_bug(
        "Expected n > 0 to be true, but got false.  (Could this error message be "
        "improved?  If so, please report an enhancement request to PyTorch.)",
        &admission));
}

static void a_large_call_that_admits_a_bug_has_its_own_signature(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_outcome outcome = {.status = RK_INVALID, .lowered.native.op = "aten::blur"};
    rk_message_set(&outcome.message, "false INTERNAL ASSERT FAILED at \"/build/Blur.cpp\":12");
    const rk_plugin plugin = {.conventions = &rk_torch_conventions};
    assert_string_equal(rk_admitted_bug(&plugin, &arena, &outcome).signature,
                        "internal error in Blur.cpp: false INTERNAL ASSERT FAILED");
    rk_array data = rk_array_filled(&arena, RK_FLOAT32, RK_SHAPE(1 << 20), (rk_scalar){0});
    rk_case_add_input(&arena, &outcome.lowered.native, &data);
    const char *large = rk_admitted_bug(&plugin, &arena, &outcome).signature;
    assert_string_equal(large, "internal error in Blur.cpp: false INTERNAL ASSERT FAILED (large)");
    assert_true(rk_repeats_admission(large, outcome.message.text));
    assert_false(rk_repeats_admission(large, "Blur.cpp: the radius is negative"));
}

static void the_library_says_which_operators_trust_a_forward_call(void **state) {
    (void)state;
    assert_true(rk_trusts_forward(&rk_torch_conventions, "aten::blur_backward.grad_input"));
    assert_false(rk_trusts_forward(&rk_torch_conventions, "aten::blur"));
    assert_false(rk_trusts_forward(&rk_ort_conventions, "custom::blur_backward"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_that_only_contains_a_word_is_compared),
        cmocka_unit_test(a_sum_in_half_precision_is_compared_grossly),
        cmocka_unit_test(a_random_operator_that_draws_nothing_is_compared),
        cmocka_unit_test(a_scatter_is_compared_unless_indices_may_repeat),
        cmocka_unit_test(a_librarys_rows_hold_for_it_alone),
        cmocka_unit_test(rows_past_those_that_are_counted_still_hold),
        cmocka_unit_test(only_an_internal_assertion_admits_a_bug),
        cmocka_unit_test(a_large_call_that_admits_a_bug_has_its_own_signature),
        cmocka_unit_test(the_library_says_which_operators_trust_a_forward_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
