/* Who is said to be wrong when two calls disagree. */
#include "tests/oracles/faults.h"

static bool answer_with(void *context, rk_arena *arena, const rk_case *item, rk_arrays *outputs) {
    (void)arena, (void)item;
    *outputs = (rk_arrays){context, 1};
    return true;
}

/* The other target returns the input as it is. */
static rk_judgement against_identity(rk_arena *arena, injection fault, const char *text) {
    rk_executor executor = open_rig(arena, 0, fault);
    rk_case *item = RK_NEW(arena, rk_case, 1);
    *item = json_case(arena, "%s", text);
    rk_judge judge = {.executor = &executor,
                      .oracles = RK_ORACLE_AGAINST,
                      .against = answer_with,
                      .context = rk_case_input(item, 0)};
    return judge_case(&judge, arena, item);
}

static void with_no_reference_nothing_is_expected(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    const char *text = CALL("bare::Relu", FLOATS("2", "'nan',0"), "");
    rk_wrong wrong = against_identity(&arena, zeroes_two, text).wrong;
    assert_string_equal(wrong.summary, "Element 0 of output 0 is 0.0, but the other target gives nan.");
    assert_int_equal(wrong.expected.count + wrong.promised.count, 0);
    assert_true(wrong.second.item && wrong.second.on_other_target);
    assert_int_equal(against_identity(&arena, NULL, text).wrong.kind, RK_NO_KIND);

    wrong =
        judged(&arena, RK_ALL_ORACLES, adds_one_on_threads, CALL("bare::Exp", FLOATS("2", "1,2"), THREADED))
            .wrong;
    assert_int_equal(wrong.expected.count + wrong.promised.count, 0);
    assert_true(wrong.second.item && !wrong.second.item->transformation_count &&
                !wrong.second.on_other_target);
}

static void a_target_that_is_right_has_no_finding(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_judgement judgement = against_identity(&arena, NULL, CALL("onnx::Neg", FLOATS("1", "3"), ""));
    assert_int_equal(judgement.wrong.kind, RK_NO_KIND);
    assert_string_equal(judgement.note,
                        "This result is right, and what the other target gives is wrong. There: "
                        "Element 0 of output 0 is 3.0, but the reference gives -3.0.");
}

INJECTION(adds_the_threads, put(result, 0, get(result, 0) + request->threads))

static void where_both_are_wrong_the_reference_is_expected(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    const rk_wrong wrongs[] = {
        against_identity(&arena, adds_one, CALL("onnx::Neg", FLOATS("1", "3"), "")).wrong,
        judged(&arena, RK_ORACLE_TRANSFORM, adds_the_threads, CALL("onnx::Neg", FLOATS("1", "3"), THREADED))
            .wrong};
    assert_string_equal(wrongs[0].signature, "onnx::Neg against float value");
    assert_string_equal(wrongs[1].signature, "onnx::Neg transform float value");
    for (size_t i = 0; i < RK_COUNT(wrongs); i++) {
        assert_true(rk_array_real(wrongs[i].expected.items, 0) == -3);
        assert_true(rk_array_real(wrongs[i].promised.items, 0) == -3);
        assert_null(wrongs[i].second.item);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_reference_nothing_is_expected),
        cmocka_unit_test(a_target_that_is_right_has_no_finding),
        cmocka_unit_test(where_both_are_wrong_the_reference_is_expected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
