/* What ONNX's node tests leave out of the layers' kernels, and what their error bounds allow. */
#include "harnesses/decoder.h"
#include "harnesses/families/moments.h"
#include "tests/unit/written_bounds.h"

#define WORD(name, word) ATTR(name, "\"" word "\"")
#define HEAD(steps, values) FLOATS("1,1," steps ",1", values)
#define BYTES(shape, values) TENSOR("uint8", shape, values)
#define TWO_KEYS HEAD("1", "0") HEAD("2", "1,1") HEAD("2", "2,4")
#define MASK(shape, values) TENSOR("bool", shape, values)

static void attention_hides_what_its_masks_say(void **state) {
    (void)state;
    assert_gives("attention", TWO_KEYS, "", HEAD("1", "3"));
    assert_gives("attention", TWO_KEYS, ATTR("is_causal", "1"), HEAD("1", "2"));
    assert_gives("attention", TWO_KEYS MASK("2", "false,true"), "", HEAD("1", "4"));
    assert_gives("attention", TWO_KEYS OMITTED OMITTED OMITTED INT64S("1", "1"), "", HEAD("1", "2"));
    /* The diagonal begins after the past. */
    assert_gives("attention", TWO_KEYS OMITTED HEAD("1", "1") HEAD("1", "8"), ATTR("is_causal", "1"),
                 HEAD("1", "5"));
    assert_refuses("attention", TWO_KEYS OMITTED HEAD("1", "1"), "", "given together");
    assert_refuses("attention", TWO_KEYS MASK("3", "true,true,true"), "", "must broadcast");
}

static void attention_is_not_judged_where_the_spec_is_open(void **state) {
    (void)state;
    assert_true(is_defined("attention", TWO_KEYS FLOATS("2", "0,\"-inf\""), ""));
    assert_false(is_defined("attention", TWO_KEYS FLOATS("2", "0,\"nan\""), ATTR("is_causal", "1")));
    assert_false(is_defined("attention", TWO_KEYS MASK("1", "true"), ""));
    assert_false(is_defined("attention", TWO_KEYS, ATTR("is_causal", "1") ATTR("softcap", "2")));
    assert_false(is_defined("attention", TWO_KEYS, ATTR("q_num_heads", "1")));
    assert_true(isinf(first_bound("attention", TWO_KEYS MASK("2", "false,false"), "")));
    assert_true(first_bound("attention", TWO_KEYS FLOATS("2", "0,-3e38"), "") < 1e-4);
}

static void einsum_reads_every_form_of_equation(void **state) {
    (void)state;
    assert_gives("einsum", INT64S("1,2", "1,2"), WORD("equation", "ba"), INT64S("2,1", "1,2"));
    assert_gives("einsum", INT64S("2,2", "9007199254740992,5,7,1"), WORD("equation", "ii"),
                 INT64S("", "9007199254740993"));
    assert_gives("einsum", INT64S("2,1", "1,2") INT64S("2,2", "1,2,3,4"),
                 WORD("equation", "i..., i... -> ..."), INT64S("2", "7,10"));
    assert_refuses("einsum", INT64S("1", "1"), WORD("equation", "i->j"), "must be an input's");
    assert_refuses("einsum", INT64S("1", "1"), WORD("equation", "i,i"), "a term for each");
    assert_refuses("einsum", INT64S("1", "1") INT64S("1", "1"), WORD("equation", "i"), "1 terms for 2");
    assert_refuses("einsum", INT64S("1", "1"), WORD("equation", "......"), "one ellipsis");
}

#define PIXELS FLOATS("1,1,4", "1,2,3,4")
#define AT(coordinate) FLOATS("1,1,1", coordinate)

static void a_sample_on_a_tie_has_one_answer(void **state) {
    (void)state;
    assert_gives("grid_sample", PIXELS AT("0"), WORD("mode", "nearest"), AT("3"));
    assert_gives("grid_sample", PIXELS AT("-0.5"), WORD("mode", "nearest"), AT("1"));
    assert_true(first_bound("grid_sample", PIXELS AT("0"), WORD("mode", "nearest")) == 0);
    assert_true(isinf(first_bound("grid_sample", PIXELS AT("1e-9"), WORD("mode", "nearest"))));
    assert_gives("grid_sample", AT("7") AT("3.5"),
                 WORD("padding_mode", "reflection") ATTR("align_corners", "1"), AT("7"));
}

/* With these activations and weights, a step adds its input to the state. */
static void a_reverse_sweep_starts_at_the_length(void **state) {
    (void)state;
    assert_gives("lstm",
                 FLOATS("3,1,1", "1,2,4") FLOATS("1,4,1", "0,0,0,1") FLOATS("1,4,1", "0,0,0,0")
                     FLOATS("1,8", "1,1,1,0,0,0,0,0") TENSOR("int32", "1", "2"),
                 WORD("direction", "reverse") ATTR("activations", "[\"Relu\",\"Relu\",\"Relu\"]"),
                 FLOATS("3,1,1,1", "3,2,0"));
}

#define UNIT FLOATS("", "1") BYTES("", "0")

static void quantised_products_are_exact(void **state) {
    (void)state;
    assert_gives("matmul_integer",
                 BYTES("2,1", "5,5") BYTES("1,2", "3,3") BYTES("2", "1,2") BYTES("2", "0,1"), "",
                 TENSOR("int32", "2,2", "12,8,9,6"));
    const char *halves = BYTES("3,1", "1,3,255") UNIT BYTES("1,1", "3") UNIT FLOATS("", "2") BYTES("", "1");
    assert_gives("qlinear_matmul", halves, "", BYTES("3,1", "3,5,255"));
    assert_true(first_bound("qlinear_matmul", halves, "") == 0);
    /* The first level is in the low bits: (1 - 8) x 1 + (2 - 8) x 10, by the scale. */
    assert_gives("matmul_nbits", FLOATS("2", "1,10") BYTES("1,1,8", "33,0,0,0,0,0,0,0") FLOATS("1", "2"),
                 ATTR("K", "2") ATTR("N", "1") ATTR("block_size", "16"), FLOATS("1", "-134"));
}

static void only_a_variance_that_cancels_is_excused(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case far = written_case(&arena, "group_norm", FLOATS("1,1,2", "4000,4001"), "", ""),
            near = written_case(&arena, "group_norm", FLOATS("1,1,2", "40,41"), "", "");
    assert_true(rk_groups_cancel(&far, 1));
    assert_false(rk_groups_cancel(&near, 1));
}

/* Of the defined cases that are not computed in another float dtype, the share with most of their first
 * result known to three digits. */
static double share_with_three_digits(const rk_operator *described) {
    rk_subject subject = rk_subject_of(described);
    rk_choices choices = rk_choices_of_seed(1);
    int cases = 0, tight = 0;
    while (cases < 60) {
        RK_SCOPED_ARENA(arena);
        rk_case item = rk_draw_plain_case(&arena, &subject, &choices);
        rk_arrays results = results_of(&arena, &item),
                  bounds = {RK_NEW(&arena, rk_array, results.count), results.count};
        int64_t count = rk_array_count(results.items), known = 0;
        if (count == 0 || rk_case_int(&item, "accuracy_level", 0) > 1 ||
            rk_dtype_in(results.items->dtype, RK_FLOATS & ~RK_ONLY(RK_FLOAT32)) ||
            (described->undefined && described->undefined(&item, &results)))
            continue;
        for (size_t i = 0; i < results.count; i++)
            bounds.items[i] = rk_array_new(&arena, RK_FLOAT64, results.items[i].shape);
        described->tolerance(&(rk_tolerance){&arena, &item, &results, bounds});
        for (int64_t i = 0; i < count; i++)
            known += rk_array_real(bounds.items, i) <= 1e-3 * rk_largest_magnitude(results.items);
        cases++;
        tight += 2 * known > count;
    }
    return (double)tight / cases;
}

static void bounds_leave_three_digits_of_most_results(void **state) {
    (void)state;
    static const char *const layers[] = {
        "attention",    "einsum",         "grid_sample", "group_norm",      "gru", "instance_norm", "lstm",
        "matmul_nbits", "qlinear_matmul", "rms_norm",    "rotary_embedding"};
    double least = 1;
    for (size_t i = 0; i < RK_COUNT(layers); i++) {
        double share = share_with_three_digits(rk_operator_find(layers[i]));
        print_message("%s: %.0f%%\n", layers[i], 100 * share);
        least = fmin(least, share);
    }
    assert_true(least > 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attention_hides_what_its_masks_say),
        cmocka_unit_test(attention_is_not_judged_where_the_spec_is_open),
        cmocka_unit_test(einsum_reads_every_form_of_equation),
        cmocka_unit_test(a_sample_on_a_tie_has_one_answer),
        cmocka_unit_test(a_reverse_sweep_starts_at_the_length),
        cmocka_unit_test(quantised_products_are_exact),
        cmocka_unit_test(only_a_variance_that_cancels_is_excused),
        cmocka_unit_test(bounds_leave_three_digits_of_most_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
