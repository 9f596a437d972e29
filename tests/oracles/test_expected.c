/* What a Case expects, and what a finding's own Case is given to expect. */
#include "tests/oracles/faults.h"

#define EXPECTS(tensors) ",'expected':[" tensors "]"
#define WITHIN(members) ",'tolerance':{" members "}"
#define ONE(dtype, value) "{'dtype':'" dtype "','shape':[1],'fill':" value "}"

static void the_default_tolerance_follows_the_dtype(void **state) {
    (void)state;
#define EXP(dtype, value) CALL("bare::Exp", ONE(dtype, "1"), EXPECTS(ONE(dtype, value)))
    assert_passes(RK_ALL_ORACLES, NULL, EXP("float16", "2.72"), true);
    assert_flags(RK_ALL_ORACLES, NULL, EXP("float16", "2.73"), "bare::Exp expected half value");
    assert_passes(RK_ALL_ORACLES, NULL, EXP("float32", "2.718283"), true);
    assert_flags(RK_ALL_ORACLES, NULL, EXP("float32", "2.719"), "bare::Exp expected float value");
    assert_passes(RK_ALL_ORACLES, NULL, EXP("float64", "2.7182818"), true);
    assert_flags(RK_ALL_ORACLES, NULL, EXP("float64", "2.718283"), "bare::Exp expected float value");
    assert_flags(
        RK_ALL_ORACLES, NULL,
        CALL("onnx::Neg", ONE("int64", "-1152921504606846976"), EXPECTS(ONE("int64", "1152921504606846979"))),
        "onnx::Neg expected integer value");
}

static void a_small_value_does_not_pass_for_zero(void **state) {
    (void)state;
    assert_flags(RK_ALL_ORACLES, NULL, CALL("onnx::Abs", FLOATS("1", "0"), EXPECTS(FLOATS("1", "1e-9"))),
                 "onnx::Abs expected float value");
    assert_passes(RK_ALL_ORACLES, NULL, CALL("onnx::Abs", FLOATS("2", "0,1"), EXPECTS(FLOATS("2", "1e-9,1"))),
                  true);
}

static void a_tolerance_that_is_set_is_the_only_one(void **state) {
    (void)state;
#define MAGNITUDE(input, value, members) CALL("onnx::Abs", input, EXPECTS(value) WITHIN(members))
    const char *signature = "onnx::Abs expected float value";
    assert_passes(RK_ALL_ORACLES, NULL, MAGNITUDE(FLOATS("1", "1000"), FLOATS("1", "1000.9"), "'rtol':1e-3"),
                  true);
    assert_flags(RK_ALL_ORACLES, NULL, MAGNITUDE(FLOATS("1", "1000"), FLOATS("1", "1001.1"), "'rtol':1e-3"),
                 signature);
    assert_passes(RK_ALL_ORACLES, NULL, MAGNITUDE(FLOATS("1", "0"), FLOATS("1", "0.5"), "'atol':0.5"), true);
    assert_flags(RK_ALL_ORACLES, NULL, MAGNITUDE(FLOATS("1", "0"), FLOATS("1", "1e-40"), "'atol':0"),
                 signature);
    assert_flags(RK_ALL_ORACLES, NULL, MAGNITUDE(FLOATS("1", "1"), FLOATS("1", "'inf'"), "'rtol':1"),
                 "onnx::Abs expected float non-finite (infinity)");
    assert_flags(RK_ALL_ORACLES, NULL, MAGNITUDE(ONE("int32", "5000"), ONE("int32", "5001"), "'rtol':1e-3"),
                 "onnx::Abs expected integer value");
    assert_passes(RK_ALL_ORACLES, NULL, MAGNITUDE(ONE("int32", "5000"), ONE("int32", "5001"), "'atol':1"),
                  true);
}

static void neither_the_gate_nor_a_bound_overrules_it(void **state) {
    (void)state;
    assert_flags(RK_ALL_ORACLES, NULL,
                 CALL("onnx::ArgMax", FLOATS("2", "1,'nan'"), EXPECTS(ONE("int64", "9"))),
                 "onnx::ArgMax expected integer value");
    assert_flags(RK_ALL_ORACLES, adds_one,
                 CALL("onnx::ReduceSum", FLOATS("3", "1e8,-1e8,1"), EXPECTS(FLOATS("1", "1"))),
                 "onnx::ReduceSum expected float value");
    assert_flags(RK_ALL_ORACLES, adds_one, CALL("bare::Round", FLOATS("1", "0.5"), EXPECTS(FLOATS("1", "0"))),
                 "bare::Round expected float value");
}

static void too_few_results_differ(void **state) {
    (void)state;
#define NEG(tensors) CALL("onnx::Neg", FLOATS("1", "1"), EXPECTS(tensors))
    assert_flags(RK_ALL_ORACLES, NULL, NEG(FLOATS("1", "-1") "," FLOATS("1", "-1")),
                 "onnx::Neg expected missing");
    assert_flags(RK_ALL_ORACLES, NULL, NEG("null," FLOATS("1", "-1")), "onnx::Neg expected missing");
    assert_passes(RK_ALL_ORACLES, NULL, NEG(FLOATS("1", "-1") ",null"), true);
}

/* The Case of the finding that `fault` makes, judged by what it expects alone, on a build with `later`. */
static rk_judgement replayed(rk_arena *arena, const char *text, injection fault, injection later) {
    rk_wrong wrong = judged(arena, RK_ORACLE_REFERENCE, fault, text).wrong;
    assert_int_equal(wrong.kind, RK_WRONG_RESULT);
    rk_case item = json_case(arena, "%s", text);
    item.expected = wrong.promised;
    item.tolerance = wrong.closeness;
    assert_int_equal(rk_case_check(&item, NULL), RK_OK);
    rk_executor executor = open_rig(arena, 0, later);
    assert_int_equal(
        judge_case(&(rk_judge){.executor = &executor, .oracles = RK_ORACLE_REFERENCE}, arena, &item)
                .wrong.kind != RK_NO_KIND,
        later == fault);
    return judge_case(&(rk_judge){.executor = &executor, .oracles = RK_ORACLE_EXPECTED}, arena, &item);
}

INJECTION(adds_one_to_the_second, put(result, 1, get(result, 1) + 1))
INJECTION(adds_a_thousand, put(result, 0, get(result, 0) + 1000))

static void a_finding_expects_no_more_than_the_reference_does(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    const char *cancels = CALL("onnx::ReduceSum", FLOATS("3", "1e8,1,-1e8"), "");
    rk_judgement judgement = replayed(&arena, cancels, adds_a_thousand, adds_one);
    assert_true(judgement.compared && !judgement.wrong.kind);
    assert_int_equal(replayed(&arena, cancels, adds_a_thousand, adds_a_thousand).wrong.kind, RK_WRONG_RESULT);

    const char *uneven = CALL("onnx::Exp", FLOATS("2", "60,0"), "");
    assert_int_equal(replayed(&arena, uneven, adds_one_to_the_second, adds_an_ulp).wrong.kind, RK_NO_KIND);
    assert_int_equal(replayed(&arena, uneven, adds_one_to_the_second, adds_one_to_the_second).wrong.kind,
                     RK_WRONG_RESULT);

    const char *undefined = CALL("onnx::Abs", "{'dtype':'int8','shape':[2],'values':[-128,3]}", "");
    assert_int_equal(replayed(&arena, undefined, adds_one_to_the_second, adds_one).wrong.kind, RK_NO_KIND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_tolerance_follows_the_dtype),
        cmocka_unit_test(a_small_value_does_not_pass_for_zero),
        cmocka_unit_test(a_tolerance_that_is_set_is_the_only_one),
        cmocka_unit_test(neither_the_gate_nor_a_bound_overrules_it),
        cmocka_unit_test(too_few_results_differ),
        cmocka_unit_test(a_finding_expects_no_more_than_the_reference_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
