/* Edge semantics of the shape kernels. */
#include "tests/unit/written_case.h"

#define MOST "9223372036854775807"
#define LEAST "-9223372036854775808"
#define ONE_TO_THREE INT64S("3", "1,2,3")
#define ONE(value) INT64S("1", value)
#define SCALARS(dtype, a, b, c) TENSOR(dtype, "", a) TENSOR(dtype, "", b) TENSOR(dtype, "", c)
#define MODE(name) ATTR("mode", "\"" name "\"")

static void slices_clamp_any_bound(void **state) {
    (void)state;
    assert_gives("slice", ONE_TO_THREE ONE(MOST) ONE(LEAST) OMITTED ONE("-1"), "", INT64S("3", "3,2,1"));
    assert_gives("slice", ONE_TO_THREE ONE("-1") ONE(LEAST) OMITTED ONE(LEAST), "", ONE("3"));
    assert_gives("slice", ONE_TO_THREE ONE(LEAST) ONE(MOST) OMITTED ONE(MOST), "", ONE("1"));
    assert_gives("slice", INT64S("0", "") ONE("0") ONE(LEAST) OMITTED ONE("-1"), "", INT64S("0", ""));
    assert_refuses("slice", ONE_TO_THREE ONE("0") ONE("1") OMITTED ONE("0"), "", "step 0 is 0");
    assert_false(is_defined("slice", ONE_TO_THREE ONE("-4") ONE(LEAST) OMITTED ONE("-1"), ""));
    assert_true(is_defined("slice", ONE_TO_THREE ONE("-3") ONE(LEAST) OMITTED ONE("-1"), ""));
}

static void pads_repeat_and_crop(void **state) {
    (void)state;
    assert_gives("pad", ONE_TO_THREE INT64S("2", "5,1"), MODE("reflect"), INT64S("9", "2,1,2,3,2,1,2,3,2"));
    assert_gives("pad", ONE_TO_THREE INT64S("2", "4,1"), MODE("wrap"), INT64S("8", "3,1,2,3,1,2,3,1"));
    assert_gives("pad", ONE("7") INT64S("2", "1,1"), MODE("reflect"), INT64S("3", "7,7,7"));
    assert_gives("pad", ONE_TO_THREE INT64S("2", "-2,1") INT64S("", "9"), "", INT64S("2", "3,9"));
    assert_refuses("pad", INT64S("0", "") INT64S("2", "0,1"), MODE("wrap"), "is empty");
    assert_refuses("pad", ONE_TO_THREE INT64S("2", "-2,-2"), "", "removes more");
    assert_refuses("pad", ONE_TO_THREE INT64S("2", MOST ",0"), "", "overflows");
    assert_false(is_defined("pad", ONE_TO_THREE INT64S("2", "-1,1"), MODE("wrap")));
}

static void ranges_are_exact(void **state) {
    (void)state;
    assert_gives("range", SCALARS("int64", LEAST, MOST, MOST), "",
                 INT64S("3", LEAST ",-1,9223372036854775806"));
    assert_gives("range", SCALARS("float64", "-1e308", "1e308", "1e308"), "",
                 TENSOR("float64", "2", "-1e308,0"));
    assert_refuses("range", SCALARS("int64", LEAST, MOST, "1"), "", "budget");
    assert_refuses("range", SCALARS("float32", "0", "1", "0"), "", "delta is 0");
    assert_false(is_defined("range", SCALARS("float32", "0", "0.3", "0.1"), ""));
    assert_true(is_defined("range", SCALARS("float32", "0", "1.5", "0.5"), ""));
}

static void empty_tensors_may_have_huge_axes(void **state) {
    (void)state;
    assert_gives("transpose", INT64S("0," MOST, ""), "", INT64S(MOST ",0", ""));
    assert_gives("constant_of_shape", INT64S("3", MOST "," MOST ",0"), "",
                 TENSOR("float32", MOST "," MOST ",0", ""));
    assert_refuses("concat", INT64S("0," MOST, "") INT64S("0,1", ""), ATTR("axis", "1"), "overflows");
    assert_refuses("tile", INT64S("0," MOST, "") INT64S("2", "1,2"), "", "overflows");
}

static void broken_rules_are_named(void **state) {
    (void)state;
    assert_refuses("reshape", INT64S("0,2", "") INT64S("2", "0,-1"), "", "cannot be inferred");
    assert_refuses("reshape", ONE_TO_THREE INT64S("2", "2,-1"), "", "number of elements");
    assert_refuses("transpose", INT64S("1,1", "0"), ATTR("perm", "[1,1]"), "1 twice");
    assert_refuses("split", ONE_TO_THREE INT64S("2", "1,1"), "", "leaves 1 of 3");
    assert_refuses("split", ONE_TO_THREE, ATTR("num_outputs", "5"), "0 items left");
    assert_refuses("depth_to_space", INT64S("1,3,1,1", "1,2,3"), ATTR("blocksize", "2"), "3 channels");
    assert_refuses("constant_of_shape", ONE("1000000000000"), "", "budget");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_clamp_any_bound), cmocka_unit_test(pads_repeat_and_crop),
        cmocka_unit_test(ranges_are_exact),       cmocka_unit_test(empty_tensors_may_have_huge_axes),
        cmocka_unit_test(broken_rules_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
