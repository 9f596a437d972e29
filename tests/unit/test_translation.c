/* One description serves several native operators. */
#include "harnesses/decoder.h"
#include "harnesses/mutate/mutator.h"
#include "tests/unit/written_bounds.h"

#define ROW FLOATS("1,3", "1,2,3") INT64S("4", "0,1,0,2")
#define WORD(name, word) ATTR(name, "\"" word "\"")

static void a_synonym_takes_only_the_calls_that_it_means(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case mirrored = written_case(&arena, "pad", ROW, WORD("mode", "reflect"), ""), native;
    assert_non_null(rk_translate_to(&arena, &mirrored, "aten::reflection_pad1d", &native));
    assert_string_equal(native.op, "aten::reflection_pad1d");
    assert_int_equal(native.attr_count, 1);
    assert_int_equal(rk_case_attr(&native, "padding")->ints[1], 2);
    assert_null(rk_translate_to(&arena, &mirrored, "aten::reflection_pad2d", &native));
    assert_null(rk_translate_to(&arena, &mirrored, "aten::replication_pad1d", &native));
    assert_null(rk_translate_to(&arena, &mirrored, "aten::abs", &native));

    rk_case large = written_case(&arena, "pad",
                                 INT64S("1", "1") INT64S("2", "0,1") INT64S("", "9007199254740993"), "", "");
    assert_non_null(rk_translate_to(&arena, &large, "aten::constant_pad_nd", &native));
    assert_non_null(rk_translate_to(&arena, &large, "aten::pad", &native));
    assert_int_equal(rk_case_int(&native, "value", 0), 9007199254740993);
}

static void kernels_ignore_the_choice(void **state) {
    (void)state;
    assert_gives("pad", ROW, WORD("via", "aten::pad"), FLOATS("1,6", "0,1,2,3,0,0"));
    RK_SCOPED_ARENA(arena);
    rk_case native,
        item = written_case(&arena, "resize", FLOATS("1,1,1", "1") OMITTED FLOATS("3", "1,1,2"),
                            WORD("mode", "linear") WORD("via", "aten::upsample_linear1d.vec"), "");
    assert_non_null(rk_translate_to(&arena, &item, rk_via_of(&item), &native));
}

static void every_synonym_is_served_and_listed(void **state) {
    (void)state;
    for (const rk_synonym *row = rk_synonyms; row->op; row++) {
        const rk_operator *found[RK_MOST_DESCRIPTIONS + 1];
        assert_in_range(rk_descriptions_of(row->of, found, RK_COUNT(found)), 1, RK_MOST_DESCRIPTIONS);
        const char *natives[RK_MOST_NATIVES + 1];
        assert_in_range(rk_natives_of(found[0], natives, RK_COUNT(natives)), 2, RK_MOST_NATIVES);
    }
}

static void mutants_keep_to_the_operator_that_is_fuzzed(void **state) {
    (void)state;
    rk_subject subject = {.op = "aten::pad"};
    subject.served_by_count = rk_descriptions_of(subject.op, subject.served_by, RK_MOST_DESCRIPTIONS);
    int described = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        RK_SCOPED_ARENA(arena);
        rk_choices choices = rk_choices_of_seed(seed);
        rk_case parent = rk_draw_case(&arena, &subject, &choices);
        rk_bytes packed = rk_case_pack(&arena, &parent);
        rk_case child = rk_mutant(&arena, &subject, NULL, packed, seed + 1000);
        assert_true(rk_case_calls(&child, subject.op));
        assert_string_equal(rk_decode(&arena, &subject, packed).op, parent.op);
        described += strcmp(child.op, "onnx::Pad") == 0;
    }
    assert_in_range(described, 150, 250);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_synonym_takes_only_the_calls_that_it_means),
        cmocka_unit_test(kernels_ignore_the_choice),
        cmocka_unit_test(every_synonym_is_served_and_listed),
        cmocka_unit_test(mutants_keep_to_the_operator_that_is_fuzzed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
