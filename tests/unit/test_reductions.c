/* Edge semantics of the reductions, and what their error bounds allow. */
#include "tests/unit/written_bounds.h"

#define DOUBLES(shape, values) TENSOR("float64", shape, values)
#define NOT_A_NUMBER "\"nan\""
#define INFINITE "\"inf\""
#define MINUS_INFINITE "\"-inf\""

static void empty_sets_give_the_identity(void **state) {
    (void)state;
    assert_gives("reduce_sum", INT64S("0", ""), "", INT64S("1", "0"));
    assert_gives("reduce_prod", FLOATS("2,0", "") INT64S("1", "-1"), "", FLOATS("2,1", "1,1"));
    assert_gives("reduce_max", TENSOR("int8", "0", ""), "", TENSOR("int8", "1", "-128"));
    assert_gives("reduce_min", TENSOR("bool", "0", ""), "", TENSOR("bool", "1", "true"));
    assert_gives("reduce_log_sum_exp", FLOATS("0", ""), "", FLOATS("1", MINUS_INFINITE));
    assert_gives("reduce_mean", INT64S("0", ""), "", INT64S("1", "0"));
    assert_false(is_defined("reduce_mean", FLOATS("0", ""), ""));
    assert_refuses("arg_max", FLOATS("0,2", ""), "", "axis 0 is empty");
}

static void huge_empty_tensors_take_no_time(void **state) {
    (void)state;
    const char *huge = FLOATS("4611686018427387904,4611686018427387904,0", "");
    assert_gives("softmax", huge, "", huge);
    assert_gives("reduce_sum", huge, ATTR("keepdims", "0"), FLOATS("", "0"));
    assert_refuses("reduce_sum", huge, ATTR("axes", "[2]"), "budget");
}

static void axes_are_checked(void **state) {
    (void)state;
    assert_gives("reduce_sum", INT64S("2", "1,2"), ATTR("noop_with_empty_axes", "1"), INT64S("2", "1,2"));
    assert_refuses("reduce_sum", INT64S("2", "1,2") INT64S("2", "0,-1"), "", "repeated");
    assert_refuses("reduce_max", INT64S("2", "1,2") INT64S("1", "0"), ATTR("axes", "[0]"), "both");
    assert_refuses("cum_sum", INT64S("2", "1,2") INT64S("0", ""), "", "one number");
    assert_refuses("top_k", INT64S("2", "1,2") INT64S("1", "3"), "", "K is 3");
}

static void integers_are_exact(void **state) {
    (void)state;
    assert_gives("reduce_sum", INT64S("2", "9007199254740992,1"), "", INT64S("1", "9007199254740993"));
    assert_gives("reduce_mean", INT64S("2", "-3,-4"), "", INT64S("1", "-3"));
    assert_gives("arg_max", INT64S("2", "9007199254740992,9007199254740993"), "", INT64S("1", "1"));
    assert_gives("cum_sum", INT64S("3", "1,1,9007199254740992") INT64S("", "0"),
                 ATTR("exclusive", "1") ATTR("reverse", "1"),
                 INT64S("3", "9007199254740993,9007199254740992,0"));
}

static void formulas_are_stable(void **state) {
    (void)state;
    assert_gives("softmax", DOUBLES("3", "1e4,1e4," MINUS_INFINITE), "", DOUBLES("3", "0.5,0.5,0"));
    assert_gives("log_softmax", DOUBLES("2", "0,-1e4"), "", DOUBLES("2", "0,-1e4"));
    assert_gives("reduce_log_sum_exp", DOUBLES("2", "1e4,0"), "", DOUBLES("1", "1e4"));
    assert_gives("reduce_log_sum_exp", DOUBLES("2", INFINITE ",0"), "", DOUBLES("1", INFINITE));
    assert_gives("reduce_prod", DOUBLES("3", "1e300,1e300,0"), "", DOUBLES("1", "0"));
    assert_gives("reduce_sum", TENSOR("float16", "3", "2048,1,1"), "", TENSOR("float16", "1", "2050"));
    assert_gives("reduce_min", FLOATS("3", "1," NOT_A_NUMBER ",0"), "", FLOATS("1", NOT_A_NUMBER));
}

static void ties_go_by_index(void **state) {
    (void)state;
    assert_gives("top_k", FLOATS("5", "2,1,2,1,1") INT64S("1", "4"), ATTR("largest", "0"),
                 FLOATS("4", "1,1,1,2") INT64S("4", "1,3,4,0"));
    assert_gives("arg_max", FLOATS("3", "2,2,1"), ATTR("select_last_index", "1"), INT64S("1", "1"));
    assert_false(is_defined("arg_max", FLOATS("2", "1," NOT_A_NUMBER), ""));
    assert_false(is_defined("top_k", FLOATS("2", "1,2") INT64S("1", "2"), ATTR("sorted", "0")));
}

static void bounds_follow_the_input(void **state) {
    (void)state;
    /* A float16 accumulator stalls at 2048. */
    assert_true(first_bound("reduce_sum", "{\"dtype\":\"float16\",\"shape\":[2100],\"fill\":1},", "") < 52);
    assert_true(first_bound("reduce_sum", FLOATS("3", "1e8,1,-1e8"), "") >= 1);
    assert_true(first_bound("reduce_sum", INT64S("2", "1,2"), "") == 0);
    assert_true(isinf(first_bound("reduce_sum", TENSOR("int32", "3", "2147483647,1,-1"), "")));
    assert_true(isinf(first_bound("reduce_prod", FLOATS("3", "1e30,1e30,1e-30"), "")));
    assert_true(first_bound("softmax", DOUBLES("2", "-1e308,0"), "") < 1e-300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_sets_give_the_identity),
        cmocka_unit_test(huge_empty_tensors_take_no_time),
        cmocka_unit_test(axes_are_checked),
        cmocka_unit_test(integers_are_exact),
        cmocka_unit_test(formulas_are_stable),
        cmocka_unit_test(ties_go_by_index),
        cmocka_unit_test(bounds_follow_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
