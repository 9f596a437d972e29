/* Edge semantics of the elementwise kernels, and which of their elements are compared. */
#include "harnesses/reference.h"
#include "tests/unit/check.h"

#include <math.h>
#include <string.h>

static rk_arena arena;

static rk_array reals(rk_dtype dtype, const double *values, size_t count) {
    rk_array array = rk_array_new(&arena, dtype, RK_SHAPE((int64_t)count));
    for (size_t i = 0; i < count; i++)
        rk_array_set(&array, (int64_t)i, (rk_scalar){.real = values[i]});
    return array;
}

#define REALS(dtype, ...) reals(dtype, (double[]){__VA_ARGS__}, RK_COUNT(((double[]){__VA_ARGS__})))
#define INTS(dtype, ...)                                                                                     \
    rk_array_of_ints(&arena, dtype, RK_SHAPE(RK_COUNT(((int64_t[]){__VA_ARGS__}))), (int64_t[]){__VA_ARGS__})

static rk_array shaped(rk_shape shape, rk_array array) {
    array.shape = shape;
    return array;
}

static rk_case call(const char *name, const rk_array *inputs, size_t count) {
    rk_case item = {.op = rk_operator_find(name)->op, .opset = 23};
    for (size_t i = 0; i < count; i++)
        rk_case_add_input(&arena, &item, &inputs[i]);
    return item;
}

#define CALL(name, ...) call(name, (rk_array[]){__VA_ARGS__}, RK_COUNT(((rk_array[]){__VA_ARGS__})))

static rk_case with(const char *attr, int64_t value, rk_case item) {
    rk_case_set_int(&arena, &item, attr, value);
    return item;
}

static rk_arrays outputs_of(const rk_case *item) {
    rk_arrays outputs;
    rk_message message;
    if (rk_reference_run(&arena, item, 0, &outputs, &message) != RK_OK)
        fail_msg("%s: %s", item->op, message.text);
    return outputs;
}

static void gives(rk_case item, rk_array expected) {
    const rk_array *actual = outputs_of(&item).items;
    assert_int_equal(actual->dtype, expected.dtype);
    assert_int_equal(rk_array_count(actual), rk_array_count(&expected));
    for (int64_t i = 0; i < rk_array_count(actual); i++)
        if (isnan(rk_array_real(&expected, i)))
            assert_true(isnan(rk_array_real(actual, i)));
        else
            assert_int_equal(rk_array_get(actual, i).uint, rk_array_get(&expected, i).uint);
}

static void is_rejected(rk_case item, const char *words) {
    rk_arrays outputs;
    rk_message message;
    assert_int_equal(rk_reference_run(&arena, &item, 0, &outputs, &message), RK_INVALID);
    assert_non_null(strstr(message.text, words));
}

/* `pattern` has a letter for each element: y where it is compared, n where it is not. */
static void compares(rk_case item, const char *pattern) {
    rk_arrays reference = outputs_of(&item);
    rk_array bounds = rk_array_new(&arena, RK_FLOAT64, reference.items->shape);
    rk_operator_find(item.op)->tolerance(&(rk_tolerance){&arena, &item, &reference, {&bounds, 1}});
    char actual[16] = "";
    for (int64_t i = 0; i < rk_array_count(&bounds); i++)
        actual[i] = isinf(rk_array_real(&bounds, i)) ? 'n' : 'y';
    assert_string_equal(actual, pattern);
}

static void nan_wins_on_either_side(void **state) {
    (void)state;
    rk_array a = REALS(RK_FLOAT16, NAN, 1, 2), b = REALS(RK_FLOAT16, 1, NAN, 3);
    gives(CALL("min", a, b), REALS(RK_FLOAT16, NAN, NAN, 2));
    gives(CALL("max", a, b), REALS(RK_FLOAT16, NAN, NAN, 3));
    gives(CALL("relu", a), a);
    gives(CALL("clip", a, shaped(RK_SCALAR_SHAPE, REALS(RK_FLOAT16, 1.5))), REALS(RK_FLOAT16, NAN, 1.5, 2));
    gives(CALL("equal", a, a), INTS(RK_BOOL, 0, 1, 1));
}

static void integer_division_truncates_or_floors(void **state) {
    (void)state;
    rk_array a = INTS(RK_INT64, -7, 7, -6, INT64_MIN, INT64_MAX), b = INTS(RK_INT64, 2, -2, 3, -1, 10);
    gives(CALL("div", a, b), INTS(RK_INT64, -3, -3, -2, INT64_MIN, INT64_MAX / 10));
    gives(CALL("mod", a, b), INTS(RK_INT64, 1, -1, 0, 0, 7));
    gives(with("fmod", 1, CALL("mod", a, b)), INTS(RK_INT64, -1, 1, 0, 0, 7));
    gives(CALL("div", INTS(RK_UINT64, -1), INTS(RK_UINT64, 2)), INTS(RK_UINT64, INT64_MAX));
}

static void powers_are_exact_on_integers(void **state) {
    (void)state;
    gives(CALL("pow", INTS(RK_INT64, 3, -1, 2, 0), INTS(RK_INT64, 39, -3, -1, 0)),
          INTS(RK_INT64, 4052555153018976267, -1, 0, 1));
    gives(CALL("pow", INTS(RK_INT64, 3, 9), REALS(RK_FLOAT32, 39, 0.5)),
          INTS(RK_INT64, 4052555153018976267, 3));
    gives(CALL("pow", REALS(RK_FLOAT32, -1), INTS(RK_INT64, INT64_MAX)), REALS(RK_FLOAT32, -1));
}

static void formulas_are_stable(void **state) {
    (void)state;
    gives(CALL("softplus", REALS(RK_FLOAT64, 1000, -100)), REALS(RK_FLOAT64, 1000, exp(-100)));
    gives(CALL("sigmoid", REALS(RK_FLOAT64, 1000, -720)), REALS(RK_FLOAT64, 1, exp(-720)));
    gives(CALL("gelu", REALS(RK_FLOAT32, -10)), REALS(RK_FLOAT32, -7.619853024160526e-23));
}

static void casts_round_once(void **state) {
    (void)state;
    /* Just above a float32 tie, by less than a double can hold. */
    rk_array above_tie = INTS(RK_INT64, (1LL << 60) + (1LL << 36) + 1);
    gives(with("to", RK_FLOAT32, CALL("cast", above_tie)), REALS(RK_FLOAT32, 0x1p60 + 0x1p37));
    gives(with("to", RK_INT8, CALL("cast", INTS(RK_INT16, 200))), INTS(RK_INT8, -56));
    gives(with("to", RK_BOOL, CALL("cast", INTS(RK_INT16, 256, 0))), INTS(RK_BOOL, 1, 0));
    gives(with("to", RK_BOOL, CALL("cast", REALS(RK_FLOAT32, NAN, -0.0, 0.25))), INTS(RK_BOOL, 1, 0, 1));
}

static void quantization_rounds_before_it_shifts(void **state) {
    (void)state;
    rk_array x = REALS(RK_FLOAT32, 1, 3, 5, -INFINITY, 1e30);
    gives(CALL("quantize_linear", x, REALS(RK_FLOAT32, 2), INTS(RK_INT8, 1)),
          INTS(RK_INT8, 1, 3, 3, -128, 127));
}

static void the_last_block_may_be_short(void **state) {
    (void)state;
    rk_case item =
        CALL("dequantize_linear", INTS(RK_UINT8, 1, 2, 3), REALS(RK_FLOAT32, 2, 10), INTS(RK_UINT8, 0, 5));
    gives(with("block_size", 2, with("axis", 0, item)), REALS(RK_FLOAT32, 2, 4, -20));
}

static void broken_rules_are_named(void **state) {
    (void)state;
    rk_array two = REALS(RK_FLOAT32, 1, 2), three = REALS(RK_FLOAT32, 1, 2, 3);
    is_rejected(CALL("add", two, three), "do not broadcast");
    is_rejected(CALL("add", two, INTS(RK_INT32, 1)), "the second input is int32");
    is_rejected(CALL("div", INTS(RK_INT32, 1), INTS(RK_INT32, 1, 0)), "element 1 of the divisor is 0");
    is_rejected(CALL("mod", two, two), "fmod is 0");
    is_rejected(CALL("prelu", REALS(RK_FLOAT32, 1), two), "slope has shape [2]");
    is_rejected(CALL("clip", two, two), "min has shape [2]");
    is_rejected(CALL("cast", two), "attribute to");
    is_rejected(CALL("quantize_linear", three, two), "axis 1");
    is_rejected(with("block_size", -1, CALL("quantize_linear", three, two)), "block_size is -1");
    is_rejected(with("block_size", INT64_MAX, with("axis", 0, CALL("quantize_linear", three, two))),
                "the scale has shape [2]");
}

static void open_results_are_not_compared(void **state) {
    (void)state;
    compares(CALL("add", INTS(RK_INT8, 126, 127), INTS(RK_INT8, 1)), "yn");
    compares(CALL("add", INTS(RK_UINT8, 254, 255), INTS(RK_UINT8, 1)), "yy");
    compares(CALL("mul", INTS(RK_INT64, INT64_MAX / 2, INT64_MAX), INTS(RK_INT64, 2)), "yn");
    compares(CALL("abs", INTS(RK_INT64, INT64_MIN + 1, INT64_MIN)), "yn");
    compares(CALL("log", REALS(RK_FLOAT32, 0, 1e-40, NAN)), "yny");
    compares(with("to", RK_UINT8, CALL("cast", REALS(RK_FLOAT32, 254.5, 256, -1, NAN))), "ynnn");
    compares(CALL("quantize_linear", REALS(RK_FLOAT32, 0.1, 0.15, 1e9, NAN), REALS(RK_FLOAT32, 0.1)), "ynyn");
    compares(CALL("quantize_linear", REALS(RK_FLOAT32, 1, 3), REALS(RK_FLOAT32, 2)), "yy");
}

static int release(void **state) {
    (void)state;
    rk_arena_free(&arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nan_wins_on_either_side),
        cmocka_unit_test(integer_division_truncates_or_floors),
        cmocka_unit_test(powers_are_exact_on_integers),
        cmocka_unit_test(formulas_are_stable),
        cmocka_unit_test(casts_round_once),
        cmocka_unit_test(quantization_rounds_before_it_shifts),
        cmocka_unit_test(the_last_block_may_be_short),
        cmocka_unit_test(broken_rules_are_named),
        cmocka_unit_test(open_results_are_not_compared),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
