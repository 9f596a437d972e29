/* Prototypes: reading them, holding calls to them, and drawing calls from them. */
#include "harnesses/generate/generate.h"
#include "tests/unit/check.h"

#include <rankle/prototype.h>

#include <glib.h>

static const char *const examples[] = {
    "gather(float32|int32 table[rows, n], int32 ids[k] in [0, rows)) -> [k, n]",
    "top(float x[..., n], int k in [1, n], string order in {up, 'down'}) -> [..., k], int64[..., k]",
    "blocks(uint8_t data[32 * count], half scale[count] in (0, inf), half bias[]?) -> float32[count, 32]",
    "mix(float|double a[2, ..., inner], float|double b[..., inner], double share in [0, 1), bool flip)",
    "shift(int8 x[n], long by in [-n, n], float step in {0.1, 2}) -> [n]",
};

static rk_prototype prototype;

static const char *complaint_of(const char *text) {
    static rk_message message;
    return rk_prototype_parse("lib", text, &prototype, &message) == RK_OK ? "" : message.text;
}

static const char *objection_to(const rk_case *item) {
    static rk_call call;
    rk_tensor inputs[RK_PROTOTYPE_ITEMS] = {0};
    for (size_t i = 0; i < item->input_count; i++)
        if (rk_case_input(item, i))
            inputs[i] = rk_array_view(rk_case_input(item, i));
    call = (rk_call){.inputs = inputs,
                     .input_count = item->input_count,
                     .attrs = item->attrs,
                     .attr_count = item->attr_count};
    return rk_prototype_check(&prototype, &call, &(rk_sizes){0}) == RK_OK ? "" : call.message.text;
}

static void spelling_and_spaces_do_not_matter(void **state) {
    (void)state;
    assert_string_equal(complaint_of("\tf ( torch.Float16 | FP32 x [ n ] ,\r\n int64_t k )->[ n ]\r\n"), "");
    assert_string_equal(prototype.schema.op, "lib::f");
    assert_int_equal(prototype.inputs[0].dtypes, RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_FLOAT32));
    assert_int_equal(prototype.attrs[0].type, RK_TYPE_INT);
    assert_int_equal(prototype.result_count, 1);
}

static void a_mistake_is_named(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"f(flaot x[n])", "expected a type such as float32, int or string at \"flaot x[n])\""},
        {"f(float *x)", "expected the argument's name at \"*x)\""},
        {"f(float x[n]", "expected ',' or ')' at the end"},
        {"f(float x[-1])", "expected a length such as 4, n or 32 * n at \"-1])\""},
        {"f(float x[0 * n])", "expected a length such as 4, n or 32 * n at \"0 * n])\""},
        {"f(float x[n], int x)", "two arguments are named x"},
        {"f(float|half x)", "x has the type of a tensor, and needs a shape such as [n]"},
        {"f(float x[n]) -> [m]", "m must be an int argument, or an axis of a tensor that is not optional"},
        {"f(float x[n], float b[m]?)",
         "m must be an int argument, or an axis of a tensor that is not optional"},
        {"f(float x[n]) -> [...]", "a result has \"...\", and no input that is always given has"},
        {"f(int n) -> [n]", "expected the result's dtype at \"[n]\""},
        {"f(string s in [0, 1])", "expected a set such as {sum, mean} at \"[0, 1])\""},
        {"f(float x[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1])", "it has more than 16 axes in a shape"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(complaint_of(rows[i][0]), rows[i][1]);
}

static void a_call_that_breaks_it_is_told_the_rule(void **state) {
    (void)state;
    assert_string_equal(complaint_of("f(float x[..., 2 * n], int8 i[n] in [0, n), uint8 k, string s in {a})"),
                        "");
    static const struct {
        int64_t width, length, index, k;
        const char *word, *objection;
    } rows[] = {
        {4, 2, 1, 255, "a", ""},
        {5, 2, 1, 0, "a", "x has shape [3, 5]; it must have [3, 4]"},
        {4, 3, 1, 0, "a", "i has shape [3]; it must have [2]"},
        {4, 2, 2, 0, "a", "i holds 2, outside [0, 2)"},
        {4, 2, 0, 256, "a", "k is 256, which is no uint8"},
        {4, 2, 0, -1, "a", "k is -1, which is no uint8"},
        {4, 2, 0, 0, "b", "s is \"b\", which is not in its set"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = {.op = "lib::f"};
        rk_array x = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(3, rows[i].width)),
                 index = rk_array_filled(&arena, RK_INT8, RK_SHAPE(rows[i].length),
                                         (rk_scalar){.sint = rows[i].index});
        rk_case_add_input(&arena, &item, &x);
        rk_case_add_input(&arena, &item, &index);
        rk_case_set_int(&arena, &item, "k", rows[i].k);
        rk_case_set_string(&arena, &item, "s", rows[i].word);
        assert_string_equal(objection_to(&item), rows[i].objection);
    }
}

static bool draws_a_fit(uint64_t seed) {
    RK_SCOPED_ARENA(arena);
    rk_case item = {.op = prototype.schema.op};
    rk_choices choices = rk_choices_of_seed(seed);
    rk_generate_from_schema(&(rk_draft){.choices = &choices, .arena = &arena, .item = &item},
                            &prototype.schema, NULL);
    return rk_case_check(&item, NULL) == RK_OK && !*objection_to(&item);
}

static void most_drawn_calls_keep_to_it(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        assert_string_equal(complaint_of(examples[i]), "");
        int fits = 0;
        for (uint64_t seed = 0; seed < 1000; seed++)
            fits += draws_a_fit(seed);
        assert_in_range(fits, 900, 1000);
    }
}

static void mangled_text_is_refused_or_can_be_drawn_from(void **state) {
    (void)state;
    static const char letters[] = "()[]{},|?*-.>'\" 0129einfkx";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int accepted = 0;
    for (uint64_t round = 0; round < 100000; round++) {
        g_autoptr(GString) text = g_string_new(examples[round % G_N_ELEMENTS(examples)]);
        for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
            int at = g_rand_int_range(random, 0, (int)text->len);
            if (g_rand_boolean(random))
                g_string_erase(text, at, 1);
            else
                g_string_insert_c(text, at, letters[g_rand_int_range(random, 0, sizeof letters - 1)]);
        }
        if (!*complaint_of(text->str))
            accepted += draws_a_fit(round);
    }
    assert_in_range(accepted, 1000, 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_and_spaces_do_not_matter),
        cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(a_call_that_breaks_it_is_told_the_rule),
        cmocka_unit_test(most_drawn_calls_keep_to_it),
        cmocka_unit_test(mangled_text_is_refused_or_can_be_drawn_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
