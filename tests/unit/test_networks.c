/* Edge semantics of the network kernels, and what their error bounds allow. */
#include "tests/unit/written_bounds.h"

#define ROW(length, values) FLOATS("1,1," length, values)
#define KERNEL(extent) ATTR("kernel_shape", "[" extent "]")
#define WORD(name, word) ATTR(name, "\"" word "\"")
#define CELL(value) FLOATS("1,1", value)
#define GRU_WEIGHTS FLOATS("2,2", "0,0,0,0") FLOATS("2,1", "0,0") FLOATS("2", "0,-1e3") FLOATS("1", "1e3")
#define NO_PEEPHOLES FLOATS("1", "0") FLOATS("1", "0") FLOATS("1", "0")

static void cells_order_their_gates(void **state) {
    (void)state;
    assert_gives("gru_block_cell", CELL("1") CELL("4") GRU_WEIGHTS, "",
                 CELL("0.5") CELL("0") CELL("1") CELL("1"));
    assert_refuses("gru_block_cell", FLOATS("0", "") CELL("4") GRU_WEIGHTS, "", "x has rank 1");
    assert_gives("lstm_block_cell",
                 FLOATS("1,0", "") CELL("200") CELL("1") FLOATS("1,4", "1e3,-1e3,0,-1e3")
                     NO_PEEPHOLES FLOATS("4", "0,0,0,0"),
                 ATTR("forget_bias", "0") ATTR("cell_clip", "50"),
                 CELL("1") CELL("50") CELL("0.5") CELL("0") CELL("-1") CELL("1") CELL("0"));
}

static void products_broadcast_and_stay_exact(void **state) {
    (void)state;
    assert_gives("matmul", FLOATS("1,1,0", "") FLOATS("2,0,1", ""), "", FLOATS("2,1,1", "0,0"));
    assert_gives("matmul", INT64S("2", "9007199254740992,1") INT64S("2", "1,1"), "",
                 INT64S("", "9007199254740993"));
    assert_gives("gemm", FLOATS("1,0", "") FLOATS("0,1", "") FLOATS("", "3"), ATTR("beta", "2"), CELL("6"));
    assert_gives("gemm", INT64S("1,1", "9007199254740993") INT64S("1,1", "1"), ATTR("alpha", "-1"),
                 INT64S("1,1", "-9007199254740993"));
    assert_refuses("matmul", FLOATS("2", "1,2") FLOATS("1", "1"), "", "rows have 2");
    assert_refuses("gemm", CELL("1") CELL("1") FLOATS("2", "1,2"), "", "must broadcast");
}

static void windows_are_checked(void **state) {
    (void)state;
    assert_refuses("conv", ROW("1", "1") ROW("1", "1"), ATTR("group", "0"), "group is 0");
    assert_refuses("conv", ROW("1", "1") ROW("2", "1,1"), "", "the window spans 2");
    assert_refuses("conv_transpose", ROW("1", "1") ROW("1", "1"), ATTR("output_padding", "[1]"),
                   "output_padding");
    assert_gives("max_pool", ROW("1", "1"), KERNEL("4") ATTR("strides", "[3]"), ROW("0", ""));
    assert_gives("average_pool", ROW("1", "1"), KERNEL("2"), ROW("0", ""));
    assert_true(is_defined("max_pool", ROW("1", "1"), KERNEL("4") ATTR("strides", "[3]")));
    assert_refuses("max_pool", ROW("1", "1"), KERNEL("5") ATTR("strides", "[3]"), "the window spans 5");
    assert_refuses("max_pool", ROW("1", "1"), KERNEL("1") ATTR("strides", "[0]"), "strides has 0");
    assert_refuses("max_pool", ROW("1", "1"), KERNEL("1") ATTR("pads", "[0,9223372036854775807]"), "limit");
    assert_false(is_defined("max_pool", ROW("1", "1"), KERNEL("1") ATTR("pads", "[1,0]")));
    assert_false(
        is_defined("max_pool", ROW("1", "1"), KERNEL("2") ATTR("pads", "[1,1]") ATTR("dilations", "[2]")));
    assert_true(is_defined("max_pool", ROW("1", "1"), KERNEL("2") ATTR("pads", "[1,1]")));
}

static void padding_is_placed_and_counted(void **state) {
    (void)state;
    assert_gives("conv", ROW("2", "1,2") ROW("2", "1,10"), WORD("auto_pad", "SAME_LOWER"), ROW("2", "10,21"));
    assert_gives("conv_transpose", ROW("2", "1,2") ROW("2", "1,10"), ATTR("output_shape", "[2]"),
                 ROW("2", "12,20"));
    assert_gives("max_pool", ROW("2", "-1,-2"), KERNEL("1") ATTR("strides", "[2]") ATTR("ceil_mode", "1"),
                 ROW("1", "-1"));
    assert_gives("average_pool", ROW("4", "3,3,3,3"),
                 KERNEL("3") ATTR("strides", "[2]") ATTR("pads", "[1,1]") ATTR("ceil_mode", "1")
                     ATTR("count_include_pad", "1"),
                 ROW("3", "2,3,1.5"));
}

static void variance_does_not_cancel(void **state) {
    (void)state;
    assert_gives("layer_norm", TENSOR("float64", "2", "1e15,1000000000000002") TENSOR("float64", "", "1"),
                 ATTR("epsilon", "0"), TENSOR("float64", "2", "-1,1"));
    assert_gives("batch_norm",
                 FLOATS("2", "1,5") FLOATS("1", "2") FLOATS("1", "1") FLOATS("1", "1") FLOATS("1", "2"),
                 ATTR("epsilon", "0") ATTR("momentum", "0.5") ATTR("training_mode", "1"),
                 FLOATS("2", "-1,3") FLOATS("1", "2") FLOATS("1", "3"));
    /* The mean is off by up to 6e-5 in float32; the squares by 0.03, which is twice this variance. */
    double bound = first_bound("layer_norm", FLOATS("2", "1000,1000.25") FLOATS("", "1"), "");
    assert_true(bound > 6e-5 / 0.125 && bound < 0.05);
}

static void an_exact_tie_is_quantized_to_even(void **state) {
    (void)state;
    assert_true(first_bound("quantize_linear", FLOATS("", "7.5") FLOATS("", "3"), "") == 0);
    assert_true(isinf(first_bound("quantize_linear", FLOATS("", "0.25") FLOATS("", "0.1"), "")));
}

static void resizing_keeps_values(void **state) {
    (void)state;
    assert_gives("resize", INT64S("1", "9007199254740993") OMITTED FLOATS("1", "2"), "",
                 INT64S("2", "9007199254740993,9007199254740993"));
    assert_gives("resize", FLOATS("2", "0,4") OMITTED OMITTED INT64S("1", "4"), WORD("mode", "linear"),
                 FLOATS("4", "0,1,3,4"));
    /* Both coordinates, 2.5 and 8.5, are exact ties, though the scale is not exact. */
    const char *tie = FLOATS("12", "0,1,2,3,4,5,6,7,8,9,10,11") OMITTED OMITTED INT64S("1", "2");
    assert_gives("resize", tie, WORD("nearest_mode", "round_prefer_floor"), FLOATS("2", "2,8"));
    assert_gives("resize", tie, WORD("nearest_mode", "round_prefer_ceil"), FLOATS("2", "3,9"));
    assert_true(first_bound("resize", tie, "") == 0);
    assert_refuses("resize", FLOATS("0", "") OMITTED OMITTED INT64S("1", "1"), "", "cannot be resized");
    assert_refuses("resize", FLOATS("1", "1") OMITTED FLOATS("1", "1") INT64S("1", "1"), "", "exactly one");
    assert_false(is_defined("resize", FLOATS("2", "1,2") OMITTED FLOATS("1", "1.25"), ""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_order_their_gates),
        cmocka_unit_test(products_broadcast_and_stay_exact),
        cmocka_unit_test(windows_are_checked),
        cmocka_unit_test(padding_is_placed_and_counted),
        cmocka_unit_test(variance_does_not_cancel),
        cmocka_unit_test(resizing_keeps_values),
        cmocka_unit_test(an_exact_tie_is_quantized_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
