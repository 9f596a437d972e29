/* Values that are not dense numbers: their forms, their invariants, and generating and mutating them. */
#include "case/meaning.h"
#include "harnesses/decoder.h"
#include "harnesses/executor.h"
#include "harnesses/mutate/mutations.h"
#include "tests/conformance/rig.h"
#include "tests/unit/json_case.h"

#include <glib.h>
#include <math.h>

#define TENSOR(dtype, shape, values) "{'dtype':'" dtype "','shape':[" shape "],'values':[" values "]}"
#define INTS(shape, values) TENSOR("int64", shape, values)
#define FLOATS(shape, values) TENSOR("float32", shape, values)
#define COO(indices, values, shape) "{'sparse':{'indices':" indices ",'values':" values ",'shape':" shape "}}"
#define COMPRESSED(layout, ends, places, values, shape)                                                      \
    "{'sparse_" layout "':{'compressed_indices':" ends ",'plain_indices':" places ",'values':" values        \
    ",'shape':" shape "}}"

#define CALL "{'op':'any','inputs':[%s]}"

static rk_case case_with(rk_arena *arena, const char *input) {
    return json_case(arena, CALL, input);
}

static void each_layout_means_the_same_matrix(void **state) {
    (void)state;
    static const float matrix[] = {1, 2, 0, 0, 0, 3, 0, 4};
    static const char *const inputs[] = {
        COO(INTS("4,2", "0,0,0,1,1,1,1,3"), FLOATS("4", "1,2,3,4"), INTS("2", "2,4")),
        COO(INTS("2,1", "0,1"), FLOATS("2,4", "1,2,0,0,0,3,0,4"), INTS("2", "2,4")),
        COMPRESSED("csr", INTS("3", "0,2,4"), INTS("4", "0,1,1,3"), FLOATS("4", "1,2,3,4"), INTS("2", "2,4")),
        COMPRESSED("csc", INTS("5", "0,1,3,3,4"), INTS("4", "0,0,1,1"), FLOATS("4", "1,2,3,4"),
                   INTS("2", "2,4")),
        COMPRESSED("bsr", INTS("2", "0,2"), INTS("2", "0,1"), FLOATS("2,2,2", "1,2,0,3,0,0,0,4"),
                   INTS("2", "2,4")),
        COMPRESSED("bsc", INTS("3", "0,2,3"), INTS("3", "0,1,1"), FLOATS("3,1,2", "1,2,0,3,0,4"),
                   INTS("2", "2,4")),
    };
    for (size_t i = 0; i < RK_COUNT(inputs); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = case_with(&arena, inputs[i]);
        assert_non_null(item.inputs->outline);
        assert_true(rk_shape_equal(&item.inputs->items->shape, &RK_SHAPE(2, 4)));
        assert_memory_equal(item.inputs->items->values, matrix, sizeof matrix);
    }
}

static void repeated_entries_stay_as_given_and_add_up(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_array dense;
    rk_case item = case_with(&arena, COO(INTS("3,1", "1,0,1"), FLOATS("3", "1,2,4"), INTS("1", "3")));
    assert_true(rk_is_in_parts(item.inputs));
    assert_true(rk_sparse_densify(&arena, RK_VALUE_SPARSE, item.inputs->items, &dense));
    assert_memory_equal(dense.values, ((float[]){2, 5, 0}), 3 * sizeof(float));
    item = case_with(&arena, COO(INTS("2,1", "1,1"), FLOATS("2", "1e30,-1e30"), INTS("1", "3")));
    assert_false(rk_sparse_densify(&arena, RK_VALUE_SPARSE, item.inputs->items, &dense));
}

static void a_broken_invariant_is_named_by_part_and_rule(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {COO(INTS("1,1", "-1"), FLOATS("1", "1"), INTS("1", "3")), "indices holds -1, which is out of range"},
        {COO(INTS("1,2", "0,0"), FLOATS("2", "1,1"), INTS("2", "3,3")),
         "indices has shape [1, 2], where the other parts need [2, 2]"},
        {COO(INTS("1,1", "0"), FLOATS("1", "1"), INTS("1", "-3")), "shape holds -3"},
        {COMPRESSED("csr", INTS("2", "0,2"), INTS("2", "1,0"), FLOATS("2", "1,1"), INTS("2", "1,2")),
         "plain_indices does not rise within a row"},
        {COMPRESSED("csc", INTS("3", "0,3,2"), INTS("2", "0,1"), FLOATS("2", "1,1"), INTS("2", "2,2")),
         "compressed_indices falls"},
        {COMPRESSED("csr", INTS("2", "1,1"), INTS("1", "0"), FLOATS("1", "1"), INTS("2", "1,2")),
         "compressed_indices does not go from 0"},
        {COMPRESSED("csr", TENSOR("int32", "1", "0"), TENSOR("int32", "0", ""), FLOATS("0", ""),
                    INTS("2", "0,2147483648")),
         "its indices are int32, and a size does not fit"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = case_with(&arena, rows[i][0]);
        rk_message message = {"sound"};
        assert_int_equal(rk_case_check_invariants(&item, &(size_t){0}, &message), RK_INVALID);
        assert_mentions(message.text, rows[i][1]);
    }
}

static const rk_schema *no_schemas(size_t *count) {
    *count = 0;
    return NULL;
}

static rk_status refuse_broken_sparse(const rk_request *request, rk_reply *reply) {
    (void)reply;
    return request->has_broken_sparse ? RK_INVALID : RK_OK;
}

static rk_status status_after_a_broken_quantised_input(const char *second) {
    static const rk_plugin plugin = {
        .name = "probe", .abilities = RK_TAKES_PARTS, .schemas = no_schemas, .run = refuse_broken_sparse};
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena,
                             "{'op': 'any::Any', 'inputs': [{'quantised': {'integers': %s, 'scale': %s, "
                             "'zero_point': %s}}, %s]}",
                             TENSOR("uint8", "1", "1"), FLOATS("", "-1"), INTS("", "0"), second);
    size_t broken;
    assert_int_equal(rk_case_check_invariants(&item, &broken, NULL), RK_INVALID);
    assert_int_equal(broken, 0);
    rk_outcome outcome;
    rk_execute(&(rk_executor){.catalog = rk_catalog_open(&arena, &plugin)}, &arena, &item, &outcome);
    return outcome.status;
}

static void a_plugin_hears_of_a_broken_sparse_input_wherever_it_stands(void **state) {
    (void)state;
    assert_int_equal(
        status_after_a_broken_quantised_input(COO(INTS("1,1", "-1"), FLOATS("1", "1"), INTS("1", "3"))),
        RK_INVALID);
    assert_int_equal(
        status_after_a_broken_quantised_input(COO(INTS("1,1", "0"), FLOATS("1", "1"), INTS("1", "3"))),
        RK_OK);
}

static void malformed_values_are_refused(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {TENSOR("int4", "1", "8"), "int4: 8 does not fit"},
        {TENSOR("quint8", "1", "256"), "256 does not fit"},
        {TENSOR("float8_e4m3fn", "1", "500"), "500 does not fit float8_e4m3fn"},
        {TENSOR("float8_e4m3fn", "1", "'inf'"), "inf does not fit"},
        {TENSOR("float8_e5m2", "1", "'nan(0x1)'"), "is no NaN"},
        {TENSOR("string", "2", "'a',1"), "element 1 is no string"},
        {TENSOR("string", "1", "{'hex':'f'}"), "two hexadecimal digits"},
        {"{'dtype':'string','shape':[60000000],'fill':'abcdefgh'}", "above the limit of 256 MiB"},
        {"[" TENSOR("string", "", "'a'") "," FLOATS("", "1") "]", "item 1 is of another kind"},
        {"[" FLOATS("", "1") "," TENSOR("qint8", "", "1") "]", "only for an input, or for all tensors"},
        {"{'optional':[" FLOATS("", "1") "," FLOATS("", "1") "]}", "one tensor or none"},
        {COO(FLOATS("1,1", "0"), FLOATS("1", "1"), INTS("1", "3")), "sparse: indices cannot be float32"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_message message = {"accepted"};
        g_autofree char *text = g_strdup_printf(CALL, rows[i][0]);
        assert_int_equal(read_json_case(&arena, text, &(rk_case){0}, &message), RK_INVALID);
        assert_mentions(message.text, rows[i][1]);
    }
}

static void dtypes_are_read_as_libraries_spell_them(void **state) {
    (void)state;
    assert_int_equal(rk_value_kind_parse("tf.quint8"), RK_VALUE_QUINT8);
    assert_int_equal(rk_value_kind_parse("DT_STRING"), RK_VALUE_STRINGS);
    assert_int_equal(rk_value_kind_parse("np.str_"), RK_VALUE_STRINGS);
    assert_int_equal(rk_value_kind_parse("TensorProto.FLOAT8E4M3FNUZ"), RK_VALUE_FLOAT8_E4M3FNUZ);
    assert_int_equal(rk_value_kind_parse("uint8"), RK_VALUE_DENSE);
}

static void floats_of_eight_bits_have_their_ranges(void **state) {
    (void)state;
    static const struct {
        rk_value_kind kind;
        uint8_t one, greatest;
        double most, least;
    } rows[] = {{RK_VALUE_FLOAT8_E4M3FN, 0x38, 0x7E, 448, 0x1p-9},
                {RK_VALUE_FLOAT8_E4M3FNUZ, 0x40, 0x7F, 240, 0x1p-10},
                {RK_VALUE_FLOAT8_E5M2, 0x3C, 0x7B, 57344, 0x1p-16},
                {RK_VALUE_FLOAT8_E5M2FNUZ, 0x40, 0x7F, 57344, 0x1p-17}};
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        rk_value_kind kind = rows[i].kind;
        assert_true(rk_float8_value(kind, rows[i].one) == 1 && rk_float8_value(kind, 1) == rows[i].least &&
                    rk_float8_value(kind, rows[i].greatest) == rows[i].most);
        for (int code = 0; code <= UINT8_MAX; code++) {
            uint8_t bits;
            double value = rk_float8_value(kind, (uint8_t)code);
            assert_true(rk_float8_bits(kind, value, &bits));
            assert_true(isnan(value) ? isnan(rk_float8_value(kind, bits)) : bits == code);
        }
    }
}

static void assert_survives_both_forms(rk_arena *arena, const rk_case *item) {
    rk_case read = case_of_json(arena, json_of_case(arena, item));
    assert_same_case(item, &read);
    assert_int_equal(rk_case_unpack(arena, rk_case_pack(arena, item), &read, NULL), RK_OK);
    assert_same_case(item, &read);
}

static void generated_and_mutated_values_are_sound_and_survive(void **state) {
    (void)state;
    const rk_value_kinds all = ((rk_value_kinds)1 << RK_VALUE_KIND_END) - 1;
    const rk_input_schema inputs[] = {
        {.name = "x", .kinds = all & ~RK_VALUES(DENSE)},
        {.name = "others", .flags = RK_LIST, .kinds = all & ~RK_CONTAINER_VALUES}};
    const rk_schema schema = {.op = "any::Any", .inputs = inputs, .input_count = 2, .favoured_kinds = all};
    const rk_subject subject = {.op = schema.op, .schemas = &schema, .schema_count = 1};
    rk_value_kinds seen = 0;
    int broken = 0, loose = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = plain_case(&arena, &subject, seed);
        rk_message message;
        if (rk_case_check(&item, &message) != RK_OK || rk_parts_fit(item.inputs, &message) != RK_OK)
            fail_msg("seed %d: %s", (int)seed, message.text);
        seen |= (rk_value_kinds)1 << item.inputs->kind;
        rk_case stored = rk_case_copy(&arena, &item);
        stored.inputs[0] = rk_input_in_parts(&arena, item.inputs);
        assert_int_equal(rk_case_check_invariants(&stored, &(size_t){0}, NULL), RK_OK);
        assert_survives_both_forms(&arena, &item);
        item = rk_mutant(&arena, &subject, NULL, rk_case_pack(&arena, &item), seed);
        rk_choices choices = rk_choices_of_seed(seed);
        rk_mutate(&(rk_draft){.choices = &choices, .arena = &arena, .item = &item}, &subject,
                  seed % 2 ? RK_BREAKING : RK_PRESENTING);
        if (rk_case_check(&item, NULL) != RK_OK)
            continue;
        bool is_sound = rk_case_check_invariants(&item, &(size_t){0}, NULL) == RK_OK;
        broken += !is_sound;
        loose += is_sound && item.input_count && rk_is_in_parts(item.inputs);
        assert_survives_both_forms(&arena, &item);
    }
    assert_int_equal(seen, all & ~RK_VALUES(DENSE));
    assert_true(broken > 0 && loose > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layout_means_the_same_matrix),
        cmocka_unit_test(repeated_entries_stay_as_given_and_add_up),
        cmocka_unit_test(a_broken_invariant_is_named_by_part_and_rule),
        cmocka_unit_test(a_plugin_hears_of_a_broken_sparse_input_wherever_it_stands),
        cmocka_unit_test(malformed_values_are_refused),
        cmocka_unit_test(dtypes_are_read_as_libraries_spell_them),
        cmocka_unit_test(floats_of_eight_bits_have_their_ranges),
        cmocka_unit_test(generated_and_mutated_values_are_sound_and_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
