/* Each limit and rule of the gate, from both sides. */
#include "tests/conformance/rig.h"

#include <stdio.h>

#define PASSES NULL

/* `words` must be part of the refusal. */
static void expect(rk_case item, const char *words) {
    rk_message message = {"it passes"};
    item.op = item.op ? item.op : "any";
    rk_status status = rk_case_check(&item, &message);
    assert_mentions(message.text, words ? words : "it passes");
    assert_int_equal(status, words ? RK_INVALID : RK_OK);
}

static void expect_of_attr(rk_attr attr, const char *words) {
    attr.name = attr.name ? attr.name : "a";
    expect((rk_case){.attrs = &attr, .attr_count = 1}, words);
}

/* Without values, the array is a fill of zeros. The rules are the same for an input and an expected tensor.
 */
static void expect_of_array(rk_array array, const char *words) {
    static double zeros[2];
    array.is_fill = !array.values;
    array.values = array.values ? array.values : zeros;
    expect((rk_case){.inputs = &(rk_input){.count = 1, .items = &array}, .input_count = 1}, words);
    expect((rk_case){.expected = {&array, 1}}, words);
}

static rk_array laid_out(rk_shape shape, rk_shape strides) {
    rk_array array = {.dtype = RK_INT8, .shape = shape, .has_strides = true};
    memcpy(array.strides, strides.dims, sizeof array.strides);
    return array;
}

static void names_are_printable_and_short(void **state) {
    (void)state;
    char name[202] = "";
    expect((rk_case){.op = memset(name, 'x', 200)}, PASSES);
    const char *bad[] = {"", "two words", "line\n", "\xC3\xA9", memset(name, 'x', 201)};
    for (size_t i = 0; i < RK_COUNT(bad); i++) {
        expect((rk_case){.op = bad[i]}, "no name");
        expect_of_attr((rk_attr){.name = bad[i]}, "no name");
        expect((rk_case){.transformations = &(rk_transformation){.name = bad[i]}, .transformation_count = 1},
               "no name");
    }
    assert_int_equal(rk_case_check(&(rk_case){0}, NULL), RK_INVALID);
    expect((rk_case){.opset = -1}, "opset is negative");
    expect((rk_case){.attrs = (rk_attr[]){{.name = "a"}, {.name = "a"}}, .attr_count = 2}, "of its own");
}

static void counts_have_limits(void **state) {
    (void)state;
    static rk_input omitted[257];
    static rk_array nones[257];
    static rk_attr attrs[257];
    static char names[257][8];
    rk_transformation steps[17];
    for (size_t i = 0; i < RK_COUNT(attrs); i++) {
        snprintf(names[i], sizeof names[i], "a%zu", i);
        attrs[i].name = names[i];
        steps[i % RK_COUNT(steps)] = (rk_transformation){.name = "step"};
    }
    for (size_t over = 0; over < 2; over++) {
        const char *words = over ? "above the limit" : PASSES;
        rk_input lists[] = {{.is_list = true, .count = 200, .items = nones},
                            {.is_list = true, .count = 56 + over, .items = nones}};
        expect((rk_case){.inputs = omitted, .input_count = 256 + over}, words);
        expect((rk_case){.inputs = lists, .input_count = 2}, words);
        expect((rk_case){.attrs = attrs, .attr_count = 256 + over}, words);
        expect((rk_case){.outputs = 256 + over}, words);
        expect((rk_case){.expected = {nones, 256 + over}}, words);
        expect((rk_case){.options.threads = 64 + (int)over}, words);
        expect((rk_case){.transformations = steps, .transformation_count = 16 + over}, words);
        expect_of_attr((rk_attr){.kind = RK_ATTR_INT, .is_list = true, .count = (1 << 20) + over}, words);
    }
    expect((rk_case){.options.threads = -1}, "threads");
}

static void an_input_is_one_tensor_or_a_list(void **state) {
    (void)state;
    rk_array arrays[] = {{.dtype = RK_INT8, .shape = RK_SHAPE(0)}, {.dtype = RK_NO_DTYPE}};
    expect((rk_case){.inputs = &(rk_input){.is_list = true, .count = 2, .items = arrays}, .input_count = 1},
           PASSES);
    expect((rk_case){.inputs = &(rk_input){.is_list = false, .count = 2, .items = arrays}, .input_count = 1},
           "neither one tensor");
    expect(
        (rk_case){.inputs = &(rk_input){.is_list = false, .count = 1, .items = arrays + 1}, .input_count = 1},
        "neither one tensor");
}

static void shapes_and_dtypes_are_sound(void **state) {
    (void)state;
    expect_of_array((rk_array){.dtype = RK_INT8, .shape.rank = 16}, PASSES);
    expect_of_array((rk_array){.dtype = RK_INT8, .shape.rank = 17}, "rank is above 16");
    expect_of_array((rk_array){.dtype = RK_INT8, .shape.rank = -1}, "rank");
    expect_of_array((rk_array){.dtype = (rk_dtype)8}, "dtype is unknown");
    expect_of_array((rk_array){.dtype = RK_DTYPE_END}, "dtype is unknown");
    expect_of_array((rk_array){.dtype = RK_INT8, .shape = RK_SHAPE(INT64_MAX, INT64_MAX, 0)}, PASSES);
    expect_of_array((rk_array){.dtype = RK_INT8, .shape = RK_SHAPE(0, -1)}, "negative or overflows");
    expect_of_array((rk_array){.dtype = RK_INT8, .shape = RK_SHAPE(1LL << 32, 1LL << 32)}, "overflows");
    expect_of_array((rk_array){.dtype = RK_BOOL, .shape = RK_SHAPE(2), .values = "\0\1"}, PASSES);
    expect_of_array((rk_array){.dtype = RK_BOOL, .shape = RK_SHAPE(2), .values = "\0\2"}, "neither 0 nor 1");
}

static void all_tensor_data_shares_256_mib(void **state) {
    (void)state;
    expect_of_array((rk_array){.dtype = RK_FLOAT32, .shape = RK_SHAPE(64 << 20)}, PASSES);
    expect_of_array((rk_array){.dtype = RK_FLOAT32, .shape = RK_SHAPE(64 << 20), .offset = 1}, "256 MiB");
    expect_of_array((rk_array){.dtype = RK_FLOAT64, .shape = RK_SHAPE(1LL << 61)}, "256 MiB");
    expect_of_array(laid_out(RK_SHAPE(2), RK_SHAPE((256 << 20) - 1)), PASSES);
    expect_of_array(laid_out(RK_SHAPE(2), RK_SHAPE(256 << 20)), "256 MiB");
    expect_of_array(laid_out(RK_SHAPE((256 << 20) + 1), RK_SHAPE(0)), "256 MiB");

    rk_array half = {.dtype = RK_INT8, .shape = RK_SHAPE(128 << 20), .values = "", .is_fill = true};
    rk_tensor byte = rk_tensor_dense(RK_INT8, RK_SCALAR_SHAPE, "");
    rk_case item = {.inputs = &(rk_input){.is_list = false, .count = 1, .items = &half},
                    .input_count = 1,
                    .expected = {&half, 1}};
    expect(item, PASSES);
    item.attrs = &(rk_attr){.name = "a", .kind = RK_ATTR_TENSOR, .count = 1, .tensor = &byte};
    item.attr_count = 1;
    expect(item, "256 MiB");
}

static void layouts_stay_in_their_buffers(void **state) {
    (void)state;
    expect_of_array(laid_out(RK_SHAPE(2), RK_SHAPE(-1)), "negative or overflow");
    expect_of_array(laid_out(RK_SHAPE(3), RK_SHAPE(1LL << 62)), "negative or overflow");
    expect_of_array((rk_array){.dtype = RK_INT8, .offset = -1}, "negative or overflow");
    expect_of_array((rk_array){.dtype = RK_INT8, .offset = INT64_MAX}, "negative or overflow");
    expect_of_array(laid_out(RK_SHAPE(2, 3), RK_SHAPE(1, 2)), PASSES);
    expect_of_array(laid_out(RK_SHAPE(1, 3), RK_SHAPE(1, 1)), PASSES);
    expect_of_array(laid_out(RK_SHAPE(2, 3), RK_SHAPE(2, 1)), "overlap");
    expect_of_array(laid_out(RK_SHAPE(2, 2), RK_SHAPE(1, 1)), "overlap");

    rk_array repeated = laid_out(RK_SHAPE(2, 2), RK_SHAPE(0, 1));
    repeated.values = "abab";
    expect_of_array(repeated, PASSES);
    repeated.values = "abac";
    expect_of_array(repeated, "differ along a stride of 0");
}

static void attributes_match_their_kinds(void **state) {
    (void)state;
    const rk_attr wrong[] = {
        {.kind = RK_ATTR_INT},
        {.kind = RK_ATTR_FLOAT, .count = 2},
        {.kind = RK_ATTR_NONE, .count = 1},
        {.kind = RK_ATTR_NONE, .is_list = true},
        {.kind = RK_ATTR_TENSOR, .is_list = true},
        {.kind = (rk_attr_kind)(RK_ATTR_TENSOR + 1), .count = 1},
    };
    for (size_t i = 0; i < RK_COUNT(wrong); i++)
        expect_of_attr(wrong[i], "does not match its kind");
    expect_of_attr((rk_attr){.kind = RK_ATTR_BOOL, .count = 1, .ints = &(int64_t){-1}}, "neither 0 nor 1");
}

static void strings_are_utf8(void **state) {
    (void)state;
    const char *good = "a\xC2\x80\xED\x9F\xBF\xEE\x80\x80\xF4\x8F\xBF\xBF";
    const char *bad[] = {"\x80", "\xC3", "\xC0\x80", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                         "\xFF"};
    expect_of_attr((rk_attr){.kind = RK_ATTR_STRING, .count = 1, .strings = &good}, PASSES);
    for (size_t i = 0; i < RK_COUNT(bad); i++)
        expect_of_attr((rk_attr){.kind = RK_ATTR_STRING, .count = 1, .strings = &bad[i]}, "not UTF-8");
}

static void a_file_has_a_limit(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    /* The size alone decides, before any byte is read. */
    rk_bytes vast = {(const uint8_t *)"", RK_MAX_BYTES + (2 << 20)};
    rk_message message;
    assert_int_equal(rk_case_read_json(&arena, vast, &(rk_case){0}, &message), RK_INVALID);
    assert_mentions(message.text, "256 MiB");
    assert_int_equal(rk_case_unpack(&arena, vast, &(rk_case){0}, &message), RK_INVALID);
    assert_mentions(message.text, "256 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_printable_and_short),
        cmocka_unit_test(counts_have_limits),
        cmocka_unit_test(an_input_is_one_tensor_or_a_list),
        cmocka_unit_test(shapes_and_dtypes_are_sound),
        cmocka_unit_test(all_tensor_data_shares_256_mib),
        cmocka_unit_test(layouts_stay_in_their_buffers),
        cmocka_unit_test(attributes_match_their_kinds),
        cmocka_unit_test(strings_are_utf8),
        cmocka_unit_test(a_file_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
