/* Rounding and conversion of single elements. */
#include "tests/conformance/rig.h"

#include <math.h>
#include <stdlib.h>

static uint16_t half_bits(rk_dtype dtype, double value) {
    uint16_t bits;
    rk_store(dtype, &bits, 0, (rk_scalar){.real = value});
    return bits;
}

/* From the format's definition. The bits of infinity give the next power of two. */
static double half_value(int fraction_bits, unsigned bits) {
    int exponent = (int)(bits >> fraction_bits), bias = (1 << (14 - fraction_bits)) - 1;
    unsigned significand = (bits & ((1U << fraction_bits) - 1)) | (unsigned)(exponent > 0) << fraction_bits;
    return ldexp(significand, (exponent ? exponent : 1) - bias - fraction_bits);
}

/* A double just beside a tie is what rounding twice, through float32, gets wrong. */
static void assert_rounds_once(rk_dtype dtype, int fraction_bits, uint16_t infinity) {
    for (uint16_t bits = 0; bits < infinity; bits++) {
        double value = half_value(fraction_bits, bits),
               tie = (value + half_value(fraction_bits, bits + 1U)) / 2;
        assert_true(rk_load(dtype, &bits, 0).real == value);
        assert_int_equal(half_bits(dtype, -value), bits | 0x8000);
        assert_int_equal(half_bits(dtype, nextafter(tie, 0)), bits);
        assert_int_equal(half_bits(dtype, tie), bits + bits % 2);
        assert_int_equal(half_bits(dtype, nextafter(tie, INFINITY)), bits + 1);
    }
    assert_int_equal(half_bits(dtype, 1e300), infinity);
    assert_int_equal(half_bits(dtype, -INFINITY), infinity | 0x8000);
    assert_int_equal(half_bits(dtype, 1e-300), 0);
    assert_true((half_bits(dtype, NAN) & 0x7FFF) > infinity);
    assert_true(rk_dtype_huge(dtype) == half_value(fraction_bits, infinity - 1U));
    assert_true(rk_dtype_tiny(dtype) == half_value(fraction_bits, 1U << fraction_bits));
    assert_true(rk_dtype_epsilon(dtype) == ldexp(1, -fraction_bits));
}

static void every_half_rounds_once_to_nearest_even(void **state) {
    (void)state;
    assert_rounds_once(RK_FLOAT16, 10, 0x7C00);
    assert_rounds_once(RK_BFLOAT16, 7, 0x7F80);
}

static void reals_truncate_and_saturate(void **state) {
    (void)state;
    static const struct {
        rk_dtype dtype;
        double value;
        int64_t wanted;
    } rows[] = {
        {RK_INT8, -1.9, -1},
        {RK_INT8, 127.9, 127},
        {RK_INT8, -1e9, -128},
        {RK_UINT8, -0.5, 0},
        {RK_UINT16, INFINITY, 65535},
        {RK_INT32, NAN, 0},
        {RK_INT64, 0x1p63, INT64_MAX},
        {RK_INT64, -INFINITY, INT64_MIN},
        {RK_UINT64, 0x1p63, INT64_MIN},
        {RK_UINT64, 0x1p64, -1},
        {RK_BOOL, 0.25, 1},
        {RK_BOOL, -0.0, 0},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++)
        assert_int_equal(rk_scalar_from_real(rows[i].dtype, rows[i].value).sint, rows[i].wanted);
}

static void integers_wrap_and_compare_exactly(void **state) {
    (void)state;
    uint8_t unaligned[17];
    rk_store(RK_INT16, unaligned + 1, 1, (rk_scalar){.sint = 0x18000});
    assert_int_equal(rk_load(RK_INT16, unaligned + 1, 1).sint, INT16_MIN);
    rk_store(RK_INT64, unaligned + 1, 1, (rk_scalar){.sint = INT64_MAX - 1});
    assert_true(rk_scalar_less(RK_INT64, rk_load(RK_INT64, unaligned + 1, 1), rk_scalar_highest(RK_INT64)));
    assert_true(rk_scalar_less(RK_UINT64, (rk_scalar){.uint = 1}, (rk_scalar){.uint = UINT64_MAX}));
    assert_false(rk_scalar_less(RK_INT64, (rk_scalar){.sint = 1}, (rk_scalar){.sint = -1}));
}

static void reals_are_written_with_few_digits(void **state) {
    (void)state;
    assert_string_equal(rk_real_format(RK_FLOAT32, 0.1F).text, "0.1");
    assert_string_equal(rk_real_format(RK_FLOAT64, 0.1F).text, "0.10000000149011612");
    assert_string_equal(rk_real_format(RK_FLOAT16, 0x1p-24).text, "6e-08");
    assert_string_equal(rk_real_format(RK_FLOAT32, -0.0).text, "-0.0");
    assert_string_equal(rk_real_format(RK_FLOAT32, 1e10).text, "1.0e+10");
    for (uint16_t bits = 0; bits < 0x7C00; bits += 3) {
        rk_real_text written = rk_real_format(RK_FLOAT16, rk_load(RK_FLOAT16, &bits, 0).real);
        assert_non_null(strpbrk(written.text, ".e"));
        assert_int_equal(half_bits(RK_FLOAT16, strtod(written.text, NULL)), bits);
    }
}

static void dtypes_are_known_by_their_names(void **state) {
    (void)state;
    for (int dtype = 0; dtype < RK_DTYPE_END; dtype++)
        assert_int_equal(rk_dtype_parse(rk_dtype_name((rk_dtype)dtype)),
                         rk_dtype_in((rk_dtype)dtype, RK_ALL_DTYPES) ? dtype : RK_NO_DTYPE);
    assert_int_equal(rk_dtype_parse("DT_FLOAT"), RK_FLOAT32);
    assert_int_equal(rk_dtype_parse("torch.long"), RK_INT64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_rounds_once_to_nearest_even),
        cmocka_unit_test(reals_truncate_and_saturate),
        cmocka_unit_test(integers_wrap_and_compare_exactly),
        cmocka_unit_test(reals_are_written_with_few_digits),
        cmocka_unit_test(dtypes_are_known_by_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
