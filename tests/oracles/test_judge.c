/* Each oracle against injected faults, and against differences that are no faults. */
#include "harnesses/oracles/comparable.h"
#include "tests/oracles/faults.h"

#include <string.h>

static int calls;
INJECTION(drifts, put(result, 0, ++calls))

static void reference_says_what_differs(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_wrong wrong =
        judged(&arena, RK_ALL_ORACLES, adds_one, CALL("onnx::Neg", FLOATS("2", "3,4"), "")).wrong;
    assert_int_equal(wrong.kind, RK_WRONG_RESULT);
    assert_string_equal(wrong.signature, "onnx::Neg reference float value");
    assert_string_equal(wrong.summary, "Element 0 of output 0 is -2.0, but the reference gives -3.0.");
    assert_true(rk_array_real(wrong.expected.items, 0) == -3);
    assert_flags(RK_ALL_ORACLES, flattens, CALL("onnx::Neg", FLOATS("2,1", "3,4"), ""),
                 "onnx::Neg reference shape");
    assert_flags(RK_ALL_ORACLES, retypes, CALL("onnx::Neg", FLOATS("1", "3"), ""),
                 "onnx::Neg reference integer dtype");
}

static void non_finite_is_a_class_that_hides_no_other(void **state) {
    (void)state;
    assert_flags(RK_ALL_ORACLES, zeroes_two, CALL("onnx::Neg", FLOATS("2", "'nan',0"), ""),
                 "onnx::Neg reference float non-finite (lost NaN)");
    assert_flags(RK_ALL_ORACLES, negates, CALL("onnx::Exp", FLOATS("1", "'inf'"), ""),
                 "onnx::Exp reference float non-finite (infinity)");
    assert_flags(RK_ALL_ORACLES, zeroes_two, CALL("onnx::Neg", FLOATS("2", "'nan',1"), ""),
                 "onnx::Neg reference float value");
    assert_passes(RK_ALL_ORACLES, negates, CALL("onnx::Neg", FLOATS("1", "0"), ""), true);
    assert_passes(RK_ALL_ORACLES, negates, CALL("onnx::Neg", FLOATS("1", "'nan'"), ""), true);
}

static void the_bound_follows_the_operator_and_the_input(void **state) {
    (void)state;
    assert_passes(RK_ALL_ORACLES, adds_an_ulp, CALL("onnx::Exp", FLOATS("1", "1"), ""), true);
    assert_flags(RK_ALL_ORACLES, adds_an_ulp, CALL("onnx::Relu", FLOATS("1", "1"), ""),
                 "onnx::Relu reference float value");
    assert_passes(RK_ALL_ORACLES, adds_one, CALL("onnx::ReduceSum", FLOATS("3", "1e8,1,-1e8"), ""), true);
    assert_flags(RK_ALL_ORACLES, adds_one, CALL("onnx::ReduceSum", FLOATS("3", "8,1,-8"), ""),
                 "onnx::ReduceSum reference float value");
    assert_passes(RK_ALL_ORACLES, adds_one, CALL("onnx::Abs", "{'dtype':'int8','shape':[1],'fill':-128}", ""),
                  true);
}

static void a_variance_that_loses_its_digits_stays_finite(void **state) {
    (void)state;
    const char *flat = CALL("onnx::LayerNormalization", FLOATS("2", "3e5,3e5") "," FLOATS("2", "1,1"), "");
    assert_passes(RK_ALL_ORACLES, adds_one, flat, true);
    assert_flags(RK_ALL_ORACLES, makes_nan, flat,
                 "onnx::LayerNormalization reference float non-finite (stray NaN)");
}

static void a_variance_may_cancel_while_two_digits_are_left(void **state) {
    (void)state;
#define NORMALIZED(values) CALL("onnx::LayerNormalization", FLOATS("2", values) "," FLOATS("2", "1,1"), "")
    assert_passes(RK_ALL_ORACLES, adds_a_thousandth, NORMALIZED("99,101"), true);
    assert_flags(RK_ALL_ORACLES, adds_a_thousandth, NORMALIZED("-1,1"),
                 "onnx::LayerNormalization reference float value");
    assert_flags(RK_ALL_ORACLES, adds_a_tenth, NORMALIZED("999,1001"),
                 "onnx::LayerNormalization reference float value");
}

static void what_a_function_body_gives_is_no_finding(void **state) {
    (void)state;
#define LOG_SUM_EXP(value, opset) CALL("onnx::ReduceLogSumExp", FLOATS("1", value), ",'opset':" opset)
    const char *signature = "onnx::ReduceLogSumExp reference float value";
    assert_passes(RK_ORACLE_REFERENCE, adds_one, LOG_SUM_EXP("800", "18"), false);
    assert_passes(RK_ORACLE_REFERENCE, adds_one, LOG_SUM_EXP("-800", "18"), false);
    assert_flags(RK_ORACLE_REFERENCE, adds_one, LOG_SUM_EXP("800", "13"), signature);
    assert_flags(RK_ORACLE_REFERENCE, adds_one, LOG_SUM_EXP("100", "18"), signature);
}

static void a_denormal_may_be_read_as_zero(void **state) {
    (void)state;
    assert_passes(RK_ORACLE_REFERENCE, negates, CALL("onnx::ArgMax", FLOATS("2", "0,1e-40"), ""), false);
    assert_flags(RK_ORACLE_REFERENCE, negates, CALL("onnx::ArgMax", FLOATS("2", "0,1e-37"), ""),
                 "onnx::ArgMax reference integer value");
    assert_passes(RK_ORACLE_REFERENCE, negates,
                  CALL("onnx::MatMul", FLOATS("1", "1e-40") "," FLOATS("1", "1e38"), ""), false);
    assert_flags(RK_ORACLE_REFERENCE, negates,
                 CALL("onnx::ArgMax", "{'dtype':'float16','shape':[2],'values':[0,1e-6]}", ""),
                 "onnx::ArgMax reference integer value");
}

static void no_oracle_of_ours_goes_round_the_gate(void **state) {
    (void)state;
    const char *unranked = CALL("onnx::ArgMax", FLOATS("2", "1,'nan'"), THREADED);
    const injection faults[] = {adds_one, adds_one_on_threads, leaves_poison};
    for (size_t i = 0; i < RK_COUNT(faults); i++)
        assert_passes(RK_ALL_ORACLES, faults[i], unranked, false);
    assert_passes(RK_ORACLE_TRANSFORM, adds_one_on_threads,
                  CALL("bare::ArgMax", FLOATS("2", "1,1"), THREADED), false);
    assert_flags(RK_ORACLE_TRANSFORM, adds_one_on_threads, CALL("bare::ArgMax", FLOATS("2", "1,2"), THREADED),
                 "bare::ArgMax transform integer value");
}

static void vast_windows_are_not_compared(void **state) {
    (void)state;
    assert_flags(RK_ORACLE_REFERENCE, adds_one,
                 CALL("onnx::MaxPool", FLOATS("1,1,1", "1"), ",'attrs':{'kernel_shape':[1],'strides':[2]}"),
                 "onnx::MaxPool reference float value");
    assert_passes(
        RK_ORACLE_REFERENCE, adds_one,
        CALL("onnx::MaxPool", FLOATS("1,1,1", "1"), ",'attrs':{'kernel_shape':[1],'strides':[2147483647]}"),
        false);
}

static void transform_needs_no_reference(void **state) {
    (void)state;
    const char *bare = CALL("bare::Exp", FLOATS("2", "1,2"), THREADED);
    assert_flags(RK_ALL_ORACLES, adds_one_on_threads, bare, "bare::Exp transform float value");
    assert_flags(RK_ORACLE_TRANSFORM, adds_one_on_threads, CALL("onnx::Exp", FLOATS("2", "1,2"), THREADED),
                 "onnx::Exp transform float value");
    assert_passes(RK_ORACLE_TRANSFORM, adds_one_on_threads,
                  CALL("bare::Exp", FLOATS("2", "1,1e30"), THREADED), false);
    assert_passes(RK_ALL_ORACLES, rounds_on_threads, bare, true);
    assert_passes(RK_ALL_ORACLES, drifts, bare, true);
}

static void a_step_in_the_function_is_no_finding(void **state) {
    (void)state;
    assert_passes(RK_ALL_ORACLES, adds_one_on_threads, CALL("bare::Round", FLOATS("1", "0.5"), THREADED),
                  true);
    assert_flags(RK_ALL_ORACLES, adds_one_on_threads, CALL("bare::Round", FLOATS("1", "0.25"), THREADED),
                 "bare::Round transform float value");
}

static void poison_shows_an_unwritten_result(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_wrong wrong =
        judged(&arena, RK_ALL_ORACLES, leaves_poison, CALL("bare::Neg", FLOATS("1", "1"), "")).wrong;
    assert_int_equal(wrong.kind, RK_UNINITIALIZED);
    assert_int_equal(wrong.expected.count, 0);
    assert_flags(RK_ORACLE_REFERENCE, leaves_poison, CALL("onnx::Neg", FLOATS("1", "1"), ""),
                 "onnx::Neg poison");
    assert_passes(RK_ORACLE_POISON, drifts, CALL("bare::Neg", FLOATS("1", "1"), ""), true);
}

static void a_result_read_from_slack_is_out_of_bounds(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_wrong wrong =
        judged(&arena, RK_ALL_ORACLES, reads_slack, CALL("bare::Neg", FLOATS("1", "1"), "")).wrong;
    assert_int_equal(wrong.kind, RK_OUT_OF_BOUNDS);
    assert_string_equal(wrong.signature, "bare::Neg poison");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_says_what_differs),
        cmocka_unit_test(non_finite_is_a_class_that_hides_no_other),
        cmocka_unit_test(the_bound_follows_the_operator_and_the_input),
        cmocka_unit_test(a_variance_that_loses_its_digits_stays_finite),
        cmocka_unit_test(a_variance_may_cancel_while_two_digits_are_left),
        cmocka_unit_test(what_a_function_body_gives_is_no_finding),
        cmocka_unit_test(a_denormal_may_be_read_as_zero),
        cmocka_unit_test(no_oracle_of_ours_goes_round_the_gate),
        cmocka_unit_test(vast_windows_are_not_compared),
        cmocka_unit_test(transform_needs_no_reference),
        cmocka_unit_test(a_step_in_the_function_is_no_finding),
        cmocka_unit_test(poison_shows_an_unwritten_result),
        cmocka_unit_test(a_result_read_from_slack_is_out_of_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
