#include "harnesses/condition.h"
#include "tests/unit/json_case.h"

static rk_case example(rk_arena *arena) {
    return json_case(
        arena,
        "{'op': 'x::Op', 'opset': 13, 'inputs': ["
        "{'dtype': 'float16', 'shape': [2, 3], 'values': [1, -7, 'nan', 2, 5, 0], 'strides': [1, 2]}, null,"
        "[{'dtype': 'int64', 'shape': [], 'fill': 3, 'constant': true}, {'dtype': 'bool', 'shape': [0, 4], "
        "'fill': 0}]],"
        "'attrs': {'axis': -1, 'pads': [4, -9, 2], 'mode': 'Reflect', 'to': 'half', 'a:b': 0.5, 'none': "
        "null}}");
}

static const char *const true_ones[] = {
    "inputs == 3 and opset >= 13 and threads == 1 and static_shapes == false",
    "rank(0) == 2 and count(0) == 6 and dim(0, 0) == 2 and dim(0, -1) == 3",
    "least(0) == -7 and greatest(0) == 5 and magnitude(0) == 7 and nans(0) == 1 and value(0, -2) == 5",
    "strided(0) == true and constant(0) == 0 and constant(2) == 1",
    "DTYPE(0) == FP16 AND dtype(0) == torch.half and dtype(0) != dtype(2) and dtype(2[1]) == bool",
    "omitted(1) == 1 and omitted(9) == 1 and length(1) == 0 and length(2) == 2 and count(2[1]) == 0",
    "value(2) == dim(0, axis) and value(axis) > -rank(0)",
    "length(pads) == 3 and least(pads) == -9 and value(pads, 2) == 2 and value(\"a:b\") < 1e0",
    "word(mode) == reflect and word(mode) != \"edge\" and word(to) == float16",
    "omitted(none) == 1 and omitted(absent) == 1 and omitted(axis) == 0",
    "omissions == 1 and empties == 1 and scalars == 1",
    "rank(0) == 9 and inputs == 3 or count(0)<inf",
    "rank(0) == 2 or inputs == 9 and opset == 9",
};

static bool holds(const char *text) {
    RK_SCOPED_ARENA(arena);
    rk_case item = example(&arena);
    const rk_condition *condition;
    rk_message message;
    if (rk_condition_parse(&arena, text, &condition, &message) != RK_OK)
        fail_msg("%s: %s", text, message.text);
    return rk_condition_holds(condition, &item);
}

static void terms_read_the_case(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(true_ones); i++)
        if (!holds(true_ones[i]))
            fail_msg("%s", true_ones[i]);
    assert_false(holds("rank(0) == 2 and rank(0) < 2"));
    assert_false(holds("rank(0) == 1 or inputs == 3 and opset == 1"));
}

static void what_is_missing_compares_false(void **state) {
    (void)state;
    assert_false(
        holds("rank(1) != 2 or rank(7) < 2 or dim(0, 2) != 1 or dim(0, -3) != 1 or least(2[1]) != 1 or "
              "value(absent) != 1 or word(axis) != edge or value(mode) != 0 or dim(0, pads) != 0"));
}

static void errors_give_the_column(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"", "column 1: expected a number, or a term such as rank(0)"},
        {"rnak(0) < 2", "column 1: expected a number, or a term such as rank(0)"},
        {"rank(0) = 2", "column 9: expected ==, !=, <, <=, > or >="},
        {"rank(-1) < 2", "column 6: expected an input's number or an attribute's name"},
        {"dim(0) < 2", "column 6: expected a comma and an axis"},
        {"dtype(0) == float17", "column 13: expected a dtype"},
        {"dtype(0) < float16", "column 10: expected == or !="},
        {"rank(0) < 2 rank(1) < 2", "column 13: expected \"and\", \"or\" or the end"},
    };
    RK_SCOPED_ARENA(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const rk_condition *condition;
        rk_message message;
        assert_int_equal(rk_condition_parse(&arena, rows[i][0], &condition, &message), RK_INVALID);
        assert_string_equal(message.text, rows[i][1]);
    }
}

static void damaged_text_parses_or_names_a_column(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "(", ")", "[", "\"", ",", "-", " and ", " or ", "99999999999999999999", "\xff", "dim", "nan", "<"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    RK_SCOPED_ARENA(kept);
    rk_case item = example(&kept);
    unsigned parsed = 0, held = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(true_ones[g_rand_int(random) % G_N_ELEMENTS(true_ones)]);
        for (int edits = g_rand_int_range(random, 1, 4); edits-- > 0;) {
            int at = g_rand_int_range(random, 0, (int)text->len);
            if (g_rand_boolean(random))
                g_string_erase(text, at, 1);
            else
                g_string_insert(text, at, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
        }
        RK_SCOPED_ARENA(arena);
        g_autofree char *exact = g_strdup(text->str);
        const rk_condition *condition;
        rk_message message;
        if (rk_condition_parse(&arena, exact, &condition, &message) == RK_OK) {
            parsed++;
            held += rk_condition_holds(condition, &item);
        } else {
            assert_in_range(g_ascii_strtoull(message.text + strlen("column "), NULL, 10), 1, text->len + 1);
        }
    }
    assert_in_range(held, 100, parsed - 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_read_the_case),
        cmocka_unit_test(what_is_missing_compares_false),
        cmocka_unit_test(errors_give_the_column),
        cmocka_unit_test(damaged_text_parses_or_names_a_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
