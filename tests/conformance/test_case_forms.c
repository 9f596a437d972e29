/* The Case as JSON and as protobuf. */
#include "tests/conformance/rig.h"

#include <glib.h>

enum { SEED = 11 };

/* Each form is checked through the other, so a field that one of them drops cannot go unnoticed. */
static void assert_round_trips(const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    const char *text = json_of_case(&arena, item);
    rk_case read = case_of_json(&arena, text), unpacked;
    assert_same_case(item, &read);
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, item), &unpacked, NULL), RK_OK);
    assert_string_equal(json_of_case(&arena, &unpacked), text);
}

static void drawn_cases_round_trip(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);)
        for (uint64_t seed = 0; seed < 12; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_case item = any_case(&arena, &each, seed);
            assert_round_trips(&item);
        }
}

static void any_bits_round_trip(void **state) {
    (void)state;
    rk_choices choices = rk_choices_of_seed(SEED);
    for (int dtype = 1; dtype < RK_DTYPE_END; dtype++) {
        if (!rk_dtype_in((rk_dtype)dtype, RK_NUMBERS | RK_COMPLEX))
            continue;
        RK_SCOPED_ARENA(arena);
        size_t size = rk_dtype_size((rk_dtype)dtype), part = rk_dtype_size(rk_dtype_part((rk_dtype)dtype));
        uint8_t *bits = (uint8_t *)random_bytes(&arena, &choices, 400 * size).data;
        /* Half get the highest exponent, for NaNs of either sign with any payload, or else the lowest. */
        for (size_t i = part - 1; part > 1 && i < 200 * size; i += part) {
            bool highest = rk_choose(&choices, 2);
            uint8_t below = part == 2 ? 0x80 : 0xF0;
            bits[i] = highest ? bits[i] | 0x7F : bits[i] & 0x80;
            bits[i - 1] = highest ? bits[i - 1] | below : bits[i - 1] & (uint8_t)~below;
        }
        rk_array array = {.dtype = (rk_dtype)dtype, .shape = RK_SHAPE(400), .values = bits};
        rk_case item = {.op = "any"};
        rk_case_add_input(&arena, &item, &array);
        if (dtype == RK_FLOAT64)
            rk_case_set_reals(&arena, &item, "reals", array.values, 400);
        if (dtype == RK_INT64)
            rk_case_set_ints(&arena, &item, "ints", array.values, 400);
        assert_round_trips(&item);
    }
}

static void the_limits_of_every_dtype_round_trip(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = {.op = "any", .opset = INT64_MAX};
    for (int number = 1; number < RK_DTYPE_END; number++) {
        rk_dtype dtype = (rk_dtype)number;
        if (!rk_dtype_size(dtype))
            continue;
        rk_array array = rk_array_new(&arena, dtype, RK_SHAPE(3));
        rk_array_set(&array, 0, rk_scalar_lowest(dtype));
        rk_array_set(&array, 1, rk_scalar_highest(dtype));
        rk_array_set(&array, 2, rk_scalar_from_real(dtype, rk_dtype_huge(dtype)));
        rk_case_add_input(&arena, &item, &array);
    }
    rk_case_set_ints(&arena, &item, "limits", (int64_t[]){INT64_MIN, INT64_MAX}, 2);
    rk_case_set_string(&arena, &item, "word", "-Infinity");
    rk_case_set_string(&arena, &item, "escapes", "\"\\\n\x01 99999999999999999999999 \xF0\x9F\x98\x80");
    assert_round_trips(&item);
}

static void there_is_one_empty_list(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_attr empty = {.name = "scales", .kind = RK_ATTR_FLOAT, .is_list = true};
    rk_case item = {.op = "any", .attrs = &empty, .attr_count = 1};
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &item, NULL), RK_OK);
    assert_round_trips(&item);
}

static void a_tolerance_round_trips(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = case_of_json(&arena, "{\"op\": \"any\", \"tolerance\": {\"rtol\": 1e-3, \"atol\": 2}}");
    assert_true(item.tolerance.is_set && item.tolerance.relative == 1e-3 && item.tolerance.absolute == 2);
    assert_round_trips(&item);
    item = case_of_json(&arena, "{\"op\": \"any\", \"tolerance\": {\"atol\": 0}}");
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &item, NULL), RK_OK);
    assert_true(item.tolerance.is_set && item.tolerance.relative == 0 && item.tolerance.absolute == 0);
}

#define WITH_INPUT(members) "{\"op\": \"any\", \"inputs\": [{" members "}]}"
#define WITH_VALUES(dtype, shape, values)                                                                    \
    WITH_INPUT("\"dtype\": \"" dtype "\", \"shape\": " shape ", \"values\": " values)
#define FILLED(count) "{\"dtype\": \"int8\", \"shape\": [" count "], \"fill\": 1}"

static void other_spellings_mean_the_same(void **state) {
    (void)state;
    static const char *const spellings[] = {
        WITH_VALUES("torch.half", "[2, 1]", "[[1], [\"NaN\"]]"),
        WITH_INPUT("\"DType\": \"FP16\", \"shape\": [2.0, 1], \"values\": [1e0, \"nan\"], \"strides\": null"),
        "\xEF\xBB\xBF{\"case\": " WITH_VALUES("float16", "[2, 1]", "[1, \"nan\"]") ", \"note\": 1}\r\n",
    };
    RK_SCOPED_ARENA(arena);
    rk_case usual = case_of_json(&arena, WITH_VALUES("float16", "[2, 1]", "[1.0, \"nan\"]"));
    for (size_t i = 0; i < RK_COUNT(spellings); i++) {
        rk_case other = case_of_json(&arena, spellings[i]);
        assert_same_case(&usual, &other);
    }
}

static void bad_json_names_its_cause(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"", "line 1: malformed JSON"},
        {"{\n\"op\": \"any\",\n\"inputs\": [", "line 3: malformed JSON"},
        {"{\"op\": \"any\"} {}", "more text follows"},
        {"[]", "is not an object"},
        {"{}", "\"op\" is missing"},
        {"{\"op\": \"a\\u0000b\"}", "holds a NUL"},
        {"{\"op\": \"any\", \"OP\": \"any\"}", "given twice"},
        {"{\"a\\nb\": 1}", "key \"a?b\" is unknown"},
        {"{\"op\": \"any\", \"input\": []}", "key \"input\" is unknown"},
        {"{\"op\": \"any\", \"attrs\": {\"a\": [[1]]}}", "attribute a: a list holds only"},
        {"{\"op\": \"any\", \"attrs\": {\"a\": [1, \"x\"]}}", "\"x\" is not an integer"},
        {"{\"op\": \"any\", \"attrs\": {\"a\": " FILLED("268435457") "}}", "256 MiB"},
        {"{\"op\": \"any\", \"tolerance\": 0.1}", "tolerance: 0.1 is not an object"},
        {"{\"op\": \"any\", \"tolerance\": {}}", "tolerance: it needs"},
        {"{\"op\": \"any\", \"tolerance\": {\"rtol\": -1}}", "not negative"},
        {"{\"op\": \"any\", \"tolerance\": {\"atol\": \"inf\"}}", "must be finite"},
        {WITH_INPUT("\"dtype\": \"int8\", \"shape\": [1]"), "either \"values\" or \"fill\""},
        {WITH_VALUES("float8", "[]", "[1]"), "input 0: dtype \"float8\" is unknown"},
        {WITH_VALUES("int8", "[2, 2]", "[1, 2, 3]"), "3 values do not match shape [2, 2]"},
        {WITH_VALUES("int8", "[2, 2]", "[[1, 2], [3]]"), "on axis 1"},
        {WITH_VALUES("int8", "[-1]", "[]"), "negative or overflows"},
        {WITH_VALUES("int8", "[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]", "[1]"), "rank 17 is above"},
        {WITH_VALUES("int8", "[]", "[128]"), "128 does not fit int8"},
        {WITH_VALUES("uint64", "[]", "[-1]"), "-1 does not fit uint64"},
        {WITH_VALUES("int64", "[]", "[9223372036854775808]"), "does not fit int64"},
        {WITH_VALUES("int64", "[]", "[-9223372036854775809]"), "more than 64 bits"},
        {WITH_VALUES("uint64", "[]", "[18446744073709551616]"), "more than 64 bits"},
        {WITH_VALUES("int32", "[]", "[1.5]"), "not an integer"},
        {WITH_VALUES("bool", "[]", "[2]"), "does not fit bool"},
        {WITH_VALUES("float16", "[]", "[70000]"), "does not fit float16"},
        {WITH_VALUES("float32", "[]", "[\"nan(0x1)\"]"), "does not fit float32"},
        {WITH_VALUES("float32", "[]", "[\"one\"]"), "not a number"},
        {WITH_VALUES("complex64", "[1]", "[[1, 2, 3]]"), "not a pair"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_message message = {"accepted"};
        rk_status status = rk_case_read_json(&arena, bytes_of_text(rows[i][0]), &(rk_case){0}, &message);
        assert_mentions(message.text, rows[i][1]);
        assert_int_equal(status, RK_INVALID);
    }
}

static void a_large_attribute_reads_in_both_forms(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = case_of_json(&arena, "{\"op\": \"any\", \"attrs\": {\"a\": " FILLED("1048577") "}}");
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &item, NULL), RK_OK);
    assert_int_equal(item.attrs->tensor->shape.dims[0], 1048577);
}

typedef rk_status (*parser)(rk_arena *arena, rk_bytes bytes, rk_case *item, rk_message *message);

static void assert_prefixes_are_refused(parser parse, rk_bytes whole) {
    for (size_t size = 0; size < whole.size; size++) {
        RK_SCOPED_ARENA(arena);
        rk_bytes cut = {rk_arena_copy(&arena, whole.data, size), size};
        assert_int_equal(parse(&arena, cut, &(rk_case){0}, NULL), RK_INVALID);
    }
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    assert_prefixes_are_refused(rk_case_unpack, bytes_of_file(&arena, "tests/frozen/version-1.pb"));
    assert_prefixes_are_refused(rk_case_unpack, bytes_of_file(&arena, "tests/frozen/version-2-graph.pb"));
    assert_prefixes_are_refused(rk_case_unpack, bytes_of_file(&arena, "tests/frozen/version-2-call.pb"));
    rk_bytes text = bytes_of_file(&arena, "tests/frozen/version-1.json");
    assert_prefixes_are_refused(rk_case_read_json, (rk_bytes){text.data, text.size - strlen("\n")});
    for (rk_subject each = {0}; next_subject(&each);) {
        rk_case item = any_case(&arena, &each, SEED);
        assert_prefixes_are_refused(rk_case_unpack, rk_case_pack(&arena, &item));
    }
}

/* Changes a byte, cuts a run out, or repeats a run somewhere else. */
static void edit(GString *text, rk_choices *choices) {
    gssize at = (gssize)rk_choose(choices, text->len - 16), length = 1 + (gssize)rk_choose(choices, 12);
    char run[16];
    memcpy(run, text->str + rk_choose(choices, text->len - 16), sizeof run);
    uint64_t way = rk_choose(choices, 8);
    if (way < 5)
        text->str[at] = (char)(way < 3 ? text->str[at] ^ 1 << rk_choose(choices, 8) : *run);
    else if (way == 5)
        g_string_erase(text, at, length);
    else
        g_string_insert_len(text, at, run, length);
}

static void fuzz(parser parse, const char *path, int rounds) {
    print_message("seed %d\n", SEED);
    rk_choices choices = rk_choices_of_seed(SEED);
    RK_SCOPED_ARENA(lasting);
    rk_bytes original = bytes_of_file(&lasting, path);
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
        RK_SCOPED_ARENA(arena);
        g_autoptr(GString) text = g_string_new_len((const char *)original.data, (gssize)original.size);
        for (uint64_t edits = 1 + rk_choose(&choices, 2); edits; edits--)
            edit(text, &choices);
        rk_case item;
        rk_message message = {""};
        rk_bytes edited = {rk_arena_copy(&arena, text->str, text->len), text->len};
        if (parse(&arena, edited, &item, &message) != RK_OK) {
            assert_true(message.text[0] && !strchr(message.text, '\n'));
            continue;
        }
        accepted++;
        assert_int_equal(rk_case_check(&item, NULL), RK_OK);
        assert_round_trips(&item);
        if (item.graph)
            run_kernel(&arena, &item);
    }
    assert_in_range(accepted, rounds / 50, rounds / 2);
}

static void edited_protobuf_is_read_or_refused(void **state) {
    (void)state;
    fuzz(rk_case_unpack, "tests/frozen/version-1.pb", 4000);
    fuzz(rk_case_unpack, "tests/frozen/version-2-graph.pb", 3000);
    fuzz(rk_case_unpack, "tests/frozen/version-2-call.pb", 1500);
}

static void edited_json_is_read_or_refused(void **state) {
    (void)state;
    fuzz(rk_case_read_json, "tests/frozen/version-1.json", 3000);
    fuzz(rk_case_read_json, "tests/frozen/version-2-graph.json", 3000);
    fuzz(rk_case_read_json, "tests/frozen/version-2-call.json", 1500);
    fuzz(rk_case_read_json, "tests/cli/transpose-gemm.json", 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawn_cases_round_trip),
        cmocka_unit_test(any_bits_round_trip),
        cmocka_unit_test(the_limits_of_every_dtype_round_trip),
        cmocka_unit_test(there_is_one_empty_list),
        cmocka_unit_test(a_tolerance_round_trips),
        cmocka_unit_test(other_spellings_mean_the_same),
        cmocka_unit_test(bad_json_names_its_cause),
        cmocka_unit_test(a_large_attribute_reads_in_both_forms),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(edited_protobuf_is_read_or_refused),
        cmocka_unit_test(edited_json_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
