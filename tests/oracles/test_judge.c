/* Each oracle against injected faults, and against differences that are no faults. */
#include "harnesses/oracles/comparable.h"
#include "tests/oracles/rig.h"

#include <math.h>
#include <string.h>

#define FLOATS(shape, values) "{'dtype':'float32','shape':[" shape "],'values':[" values "]}"
#define CALL(op, inputs, rest) "{'op':'" op "','inputs':[" inputs "]" rest "}"
#define THREADED ",'transformations':[{'name':'threads'}]"

static double get(const rk_tensor *result, int64_t position) {
    return rk_scalar_to_real(result->dtype, rk_load(result->dtype, result->data, position));
}

static void put(rk_tensor *result, int64_t position, double value) {
    rk_store(result->dtype, result->data, position, rk_scalar_from_real(result->dtype, value));
}

#define INJECTION(name, statement)                                                                           \
    static void name(const rk_request *request, rk_tensor *result, uint8_t poison) {                         \
        (void)request, (void)poison;                                                                         \
        statement;                                                                                           \
    }
static int calls;
INJECTION(adds_one, put(result, 0, get(result, 0) + 1))
INJECTION(adds_a_tenth, put(result, 0, get(result, 0) + 0.1))
INJECTION(adds_a_thousandth, put(result, 0, get(result, 0) + 0.001))
INJECTION(adds_an_ulp, put(result, 0, nextafterf((float)get(result, 0), INFINITY)))
INJECTION(zeroes_two, (put(result, 0, 0), put(result, 1, 0)))
INJECTION(makes_nan, put(result, 0, NAN))
INJECTION(negates, put(result, 0, -get(result, 0)))
INJECTION(flattens, (result->shape.rank = 1, result->strides[0] = 1))
INJECTION(retypes, result->dtype = RK_INT32)
INJECTION(adds_one_on_threads, put(result, 0, get(result, 0) + (request->threads > 1)))
INJECTION(rounds_on_threads, put(result, 0, get(result, 0) * (request->threads > 1 ? 1.000001 : 1)))
INJECTION(leaves_poison, put(result, 0, poison))
INJECTION(drifts, put(result, 0, ++calls))

static rk_judgement judged(rk_arena *arena, unsigned oracles, injection fault, const char *text) {
    rk_executor executor = open_rig(arena, RK_TAKES_THREADS, fault);
    rk_case item = json_case(arena, "%s", text);
    return judge_case(&(rk_judge){.executor = &executor, .oracles = oracles}, arena, &item);
}

static void assert_flags(unsigned oracles, injection fault, const char *text, const char *signature) {
    RK_SCOPED_ARENA(arena);
    rk_wrong wrong = judged(&arena, oracles, fault, text).wrong;
    assert_string_equal(wrong.kind ? wrong.signature : "nothing", signature);
}

static void assert_passes(unsigned oracles, injection fault, const char *text, bool compared) {
    RK_SCOPED_ARENA(arena);
    rk_judgement judgement = judged(&arena, oracles, fault, text);
    assert_string_equal(judgement.wrong.kind ? judgement.wrong.summary : "nothing", "nothing");
    assert_int_equal(judgement.compared, compared);
}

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

/* Whether the gate lets `oracle` judge a valid call of `op`, on a plug-in of that name. */
static bool is_admitted(const char *target, const char *op, const char *dtype, unsigned oracle) {
    RK_SCOPED_ARENA(arena);
    rk_executor executor = {.catalog.plugin = &(rk_plugin){.name = target}};
    rk_case item = json_case(&arena, CALL("%s", "{'dtype':'%s','shape':[2100],'fill':1}", ""), op, dtype);
    rk_outcome outcome = {.lowered.native = item};
    rk_trial trial = {.executor = &executor,
                      .arena = &arena,
                      .item = &item,
                      .shown = {.item = item, .described = rk_operator_find("reduce_sum")},
                      .outcome = &outcome};
    return rk_comparable(&trial, oracle);
}

static void only_tensorflow_may_sum_in_half_precision(void **state) {
    (void)state;
    assert_false(is_admitted("tensorflow", "tf::Sum", "float16", RK_ORACLE_REFERENCE));
    assert_false(is_admitted("tensorflow", "tf::Mean", "bfloat16", RK_ORACLE_AGAINST));
    assert_true(is_admitted("tensorflow", "tf::Sum", "float16", RK_ORACLE_POISON));
    assert_true(is_admitted("tensorflow", "tf::Sum", "float32", RK_ORACLE_REFERENCE));
    assert_true(is_admitted("tensorflow", "tf::Max", "float16", RK_ORACLE_REFERENCE));
    assert_true(is_admitted("other", "tf::Sum", "float16", RK_ORACLE_REFERENCE));
}

static void no_oracle_goes_round_the_gate(void **state) {
    (void)state;
    const char *unranked = CALL("onnx::ArgMax", FLOATS("2", "1,'nan'"),
                                THREADED ",'expected':[{'dtype':'int64','shape':[1],'fill':9}]");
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

static bool answer_with(void *context, rk_arena *arena, const rk_case *item, rk_arrays *outputs) {
    (void)arena, (void)item;
    *outputs = (rk_arrays){context, 1};
    return true;
}

static void against_reports_a_lost_nan(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_executor executor = open_rig(&arena, 0, zeroes_two);
    rk_case item = json_case(&arena, CALL("bare::Relu", FLOATS("2", "'nan',0"), ""));
    rk_judge judge = {&executor, RK_ALL_ORACLES, answer_with, rk_case_input(&item, 0)};
    rk_wrong wrong = judge_case(&judge, &arena, &item).wrong;
    assert_string_equal(wrong.summary, "Element 0 of output 0 is 0.0, but the other target gives nan.");
    executor = open_rig(&arena, 0, NULL);
    assert_int_equal(judge_case(&judge, &arena, &item).wrong.kind, RK_NO_KIND);
}

static void expected_replays_from_the_case(void **state) {
    (void)state;
    assert_flags(RK_ALL_ORACLES, NULL,
                 CALL("bare::Exp", FLOATS("1", "1"), ",'expected':[" FLOATS("1", "2.719") "]"),
                 "bare::Exp expected float value");
    assert_flags(RK_ALL_ORACLES, NULL,
                 CALL("onnx::Exp", FLOATS("1", "1"), ",'expected':[" FLOATS("1", "2.719") "]"),
                 "onnx::Exp expected float value");
    assert_passes(RK_ORACLE_EXPECTED, NULL,
                  CALL("bare::Exp", FLOATS("1", "1"), ",'expected':[" FLOATS("1", "2.718283") "]"), true);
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
        cmocka_unit_test(only_tensorflow_may_sum_in_half_precision),
        cmocka_unit_test(no_oracle_goes_round_the_gate),
        cmocka_unit_test(vast_windows_are_not_compared),
        cmocka_unit_test(transform_needs_no_reference),
        cmocka_unit_test(a_step_in_the_function_is_no_finding),
        cmocka_unit_test(poison_shows_an_unwritten_result),
        cmocka_unit_test(against_reports_a_lost_nan),
        cmocka_unit_test(expected_replays_from_the_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
