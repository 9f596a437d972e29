/* Edge semantics of the indexing kernels. */
#include "tests/unit/written_case.h"

#include <math.h>

#define SQUARE INT64S("2,2", "1,2,3,4")
#define REDUCTION(name) ATTR("reduction", "\"" name "\"")

static void every_index_is_checked(void **state) {
    (void)state;
    assert_gives("gather", SQUARE INT64S("", "-2"), ATTR("axis", "1"), INT64S("2", "1,3"));
    assert_gives("gather_nd", SQUARE INT64S("2,1", "-1,0"), ATTR("batch_dims", "1"), INT64S("2", "2,3"));
    assert_refuses("gather", INT64S("2,0", "") INT64S("1", "2"), "", "index 2 is outside [-2, 2)");
    assert_refuses("gather_nd", INT64S("3,1", "1,2,3") INT64S("2", "2,1"), "", "index 1 is outside [-1, 1)");
    assert_refuses("gather_elements", SQUARE INT64S("1,3", "0,0,0"), "", "3 items on axis 1");
    assert_refuses("index_select", SQUARE INT64S("1", "-1"), ATTR("dim", "0"), "index -1");
    assert_refuses("index_select", INT64S("", "5") INT64S("2", "0,0"), ATTR("dim", "0"), "takes one");
}

static void scatters_round_once(void **state) {
    (void)state;
    assert_gives("scatter_elements",
                 TENSOR("float16", "1", "2048") INT64S("2", "0,-1") TENSOR("float16", "2", "1,1"),
                 REDUCTION("add"), TENSOR("float16", "1", "2050"));
    assert_gives("scatter_nd", TENSOR("uint8", "1", "16") INT64S("1", "0") TENSOR("uint8", "", "17"),
                 REDUCTION("mul"), TENSOR("uint8", "1", "16"));
}

static void open_scatters_are_not_compared(void **state) {
    (void)state;
    assert_false(is_defined("scatter_elements", SQUARE INT64S("2,1", "1,-1") INT64S("2,1", "8,9"), ""));
    assert_true(is_defined("scatter_elements", SQUARE INT64S("1,2", "1,-1") INT64S("1,2", "8,9"), ""));

    RK_SCOPED_ARENA(arena);
    rk_case item = written_case(
        &arena, "scatter_elements",
        TENSOR("int8", "2", "100,100") INT64S("2", "0,1") TENSOR("int8", "2", "100,1"), REDUCTION("add"), "");
    rk_arrays results = results_of(&arena, &item);
    rk_array bounds = rk_array_new(&arena, RK_FLOAT64, RK_SHAPE(2));
    rk_operator_find(item.op)->tolerance(&(rk_tolerance){&arena, &item, &results, {&bounds, 1}});
    assert_true(rk_array_real(&bounds, 0) == INFINITY && rk_array_real(&bounds, 1) == 0);
}

static void one_hot_marks_only_indices_in_range(void **state) {
    (void)state;
    assert_gives("one_hot", TENSOR("float32", "4", "1.9,-2,-3,2") INT64S("", "2") INT64S("2", "5,7"), "",
                 INT64S("4,2", "5,7,7,5,5,5,5,5"));
    assert_gives("one_hot", TENSOR("uint64", "", "18446744073709551615") INT64S("", "1") INT64S("2", "5,7"),
                 "", INT64S("1", "5"));
}

static void segments_may_be_empty_or_not_finite(void **state) {
    (void)state;
    assert_gives("unsorted_segment_min",
                 TENSOR("float16", "4", "\"nan\",1,\"inf\",-5") INT64S("4", "0,0,1,-1") INT64S("", "3"), "",
                 TENSOR("float16", "3", "\"nan\",65504,65504"));
    assert_refuses("unsorted_segment_min", SQUARE INT64S("2", "0,1") INT64S("", "1"), "", "segment id 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_index_is_checked),
        cmocka_unit_test(scatters_round_once),
        cmocka_unit_test(open_scatters_are_not_compared),
        cmocka_unit_test(one_hot_marks_only_indices_in_range),
        cmocka_unit_test(segments_may_be_empty_or_not_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
