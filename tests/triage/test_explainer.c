/* The explainer on graphs, whose faults and pass are injected as predicates; and on any case and any form of
 * failure. */
#include "harnesses/decoder.h"
#include "tests/unit/json_case.h"
#include "triage/explain/explainer.h"
#include "triage/explain/variants.h"

typedef bool (*predicate)(const rk_case *item);

/* The pass takes up any graph whose scale is a constant, and whose data has rank 2. */
static bool is_rewritten(G_GNUC_UNUSED void *context, const rk_case *item) {
    return item->input_count > 1 && rk_case_input(item, 0)->shape.rank == 2 &&
           rk_case_input(item, 1)->constant;
}

/* Zeros in the data hide any of the faults. */
static rk_attempt run(void *context, const rk_case *item) {
    bool shows = is_rewritten(NULL, item) && rk_array_real(rk_case_input(item, 0), 0) != 0;
    return shows && (*(predicate *)context)(item) ? RK_FAILS_ALIKE : RK_ACCEPTED;
}

static void assert_trigger(predicate fault, rk_failure_form form, const char *trigger) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(
        &arena, "{'opset': 10, 'tensors': {"
                "'x': {'dtype': 'uint8', 'shape': [1, 1], 'fill': 200},"
                "'s': {'dtype': 'float32', 'shape': [1], 'fill': -0.5, 'constant': true}},"
                "'nodes': [{'op': 'onnx::DequantizeLinear', 'inputs': ['x', 's'], 'outputs': ['d']},"
                "{'op': 'onnx::Neg', 'inputs': ['d'], 'outputs': ['n']},"
                "{'op': 'onnx::Relu', 'inputs': ['n'], 'outputs': ['y']}]}");
    g_auto(rk_attempts) attempts = {.run = run, .context = &fault, .left = 400, .failures_left = 400};
    rk_explanation explanation =
        rk_explain(&arena, &item, &attempts,
                   &(rk_explainer_options){
                       .is_rewritten = is_rewritten, .form = form, .is_valid = true, .is_wrong = true});
    assert_true(explanation.is_overlooked);
    assert_string_equal(explanation.trigger, trigger);
}

static bool has_vector_scale(const rk_case *item) {
    return rk_case_input(item, 1)->shape.rank > 0;
}

static bool has_negative_scale(const rk_case *item) {
    return rk_array_real(rk_case_input(item, 1), 0) < 0;
}

static bool is_old(const rk_case *item) {
    return item->opset < 12;
}

static bool lacks_zero_point(const rk_case *item) {
    return item->graph->nodes->input_count < 3;
}

static bool has_negation(const rk_case *item) {
    return g_str_equal(item->graph->nodes[1].op, "onnx::Neg");
}

static void a_graph_is_blamed_for_what_its_pass_overlooks(G_GNUC_UNUSED void **state) {
    assert_trigger(has_vector_scale, RK_FORM_OTHER, "tensor \"s\" has rank 1 (0 works)");
    assert_trigger(has_negative_scale, RK_FORM_WRONG_VALUE, "tensor \"s\" holds -0.5");
    assert_trigger(is_old, RK_FORM_OTHER, "the opset is 10 (12 works)");
    assert_trigger(lacks_zero_point, RK_FORM_OTHER, "input 2 of DequantizeLinear is omitted");
    assert_trigger(has_negation, RK_FORM_WRONG_VALUE, "the data goes through Neg");
}

static rk_attempt always_works(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const rk_case *item) {
    return RK_ACCEPTED;
}

static void odd_shapes_are_only_added_to_a_need(G_GNUC_UNUSED void **state) {
    RK_SCOPED_ARENA(arena);
    g_auto(rk_attempts) attempts = {.run = always_works, .left = 9, .failures_left = 9};
    g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(rk_need));
    rk_explain_odd_shapes(&(rk_variants){
        .arena = &arena,
        .attempts = &attempts,
        .options = &(rk_explainer_options){0},
        .failing = json_case(
            &arena, "{'op': 'onnx::Neg', 'inputs': [{'dtype': 'float32', 'shape': [0], 'fill': 0}]}"),
        .needs = needs});
    assert_int_equal(needs->len, 0);
}

static rk_attempt always_fails(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const rk_case *item) {
    return RK_FAILS_ALIKE;
}

static bool draw_vector(void *arena, unsigned number, rk_case *item) {
    *item =
        json_case(arena, "{'op': 'onnx::Neg', 'inputs': [{'dtype': 'float32', 'shape': [1], 'fill': 3}]}");
    rk_edit_dim(arena, item, 0, 0, number + 2, false);
    return true;
}

static void an_operator_that_always_fails_is_said_to(G_GNUC_UNUSED void **state) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    draw_vector(&arena, 0, &item);
    for (int draws = 0; draws < 2; draws++) {
        g_auto(rk_attempts)
            attempts = {.run = always_fails, .context = &arena, .left = 400, .failures_left = 400};
        rk_explainer_options options = {.draw = draws ? draw_vector : NULL, .is_wrong = true};
        const char *trigger = rk_explain(&arena, &item, &attempts, &options).trigger;
        assert_string_equal(trigger ? trigger : "", draws ? "it is given any input that was tried" : "");
    }
}

static rk_attempt needs_two_outputs(G_GNUC_UNUSED void *context, const rk_case *item) {
    return item->outputs < 2 ? RK_FAILS_ALIKE : RK_REFUSED;
}

static bool is_second(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const rk_case *item, size_t input) {
    return input == 1;
}

static void a_result_may_be_to_blame_where_no_call_works(G_GNUC_UNUSED void **state) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    draw_vector(&arena, 0, &item);
    rk_case_add_input(&arena, &item, rk_case_input(&item, 0));
    g_auto(rk_attempts) attempts = {.run = needs_two_outputs, .left = 800, .failures_left = 800};
    rk_explainer_options optional = {.form = RK_FORM_BAD_ACCESS, .most_outputs = 3},
                         checked = {.is_result = is_second, .check = "result.is_dense()"};
    assert_string_equal(rk_explain(&arena, &item, &attempts, &optional).trigger,
                        "it has fewer than 2 outputs");
    assert_string_equal(rk_explain(&arena, &item, &attempts, &checked).trigger,
                        "the check result.is_dense() fails");
}

static rk_attempt fails_if_mixed(G_GNUC_UNUSED void *context, const rk_case *item) {
    const rk_array *left = rk_case_input(item, 1), *right = rk_case_input(item, 2);
    return !left || !right ? RK_REFUSED : left->dtype != right->dtype ? RK_FAILS_ALIKE : RK_ACCEPTED;
}

static void a_dtype_is_compared_with_data_and_not_with_a_mask(G_GNUC_UNUSED void **state) {
    RK_SCOPED_ARENA(arena);
    rk_case item =
        json_case(&arena, "{'op': 'onnx::Where', 'inputs': [{'dtype': 'bool', 'shape': [], 'fill': true},"
                          "{'dtype': 'float64', 'shape': [], 'fill': 1},"
                          "{'dtype': 'float32', 'shape': [], 'fill': 1}]}");
    g_auto(rk_attempts) attempts = {.run = fails_if_mixed, .left = 400, .failures_left = 400};
    assert_string_equal(rk_explain(&arena, &item, &attempts, &(rk_explainer_options){0}).trigger,
                        "input 2 is float32 but input 1 is float64");
}

static rk_attempt mostly_fails(void *random, const rk_case *item) {
    assert_int_equal(rk_case_check(item, NULL), RK_OK);
    return g_rand_int(random) % 16 ? RK_FAILS_ALIKE : g_rand_boolean(random) ? RK_ACCEPTED : RK_REFUSED;
}

static void any_form_of_failure_can_be_explained(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t count;
    const rk_operator *const *operators = rk_operator_list(&count);
    for (size_t round = 0; round < 4 * count; round++) {
        RK_SCOPED_ARENA(arena);
        uint8_t bytes[200];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)g_rand_int(random);
        rk_subject subject = rk_subject_of(operators[round % count]);
        rk_case item = rk_decode(&arena, &subject, (rk_bytes){bytes, sizeof bytes});
        g_auto(rk_attempts)
            attempts = {.run = mostly_fails, .context = random, .left = 200, .failures_left = 200};
        rk_explanation explanation = rk_explain(
            &arena, &item, &attempts,
            &(rk_explainer_options){.form = (rk_failure_form)(round / count), .check = "axis < dtype()"});
        assert_int_equal(rk_case_check(&explanation.failing, NULL), RK_OK);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_is_blamed_for_what_its_pass_overlooks),
        cmocka_unit_test(odd_shapes_are_only_added_to_a_need),
        cmocka_unit_test(an_operator_that_always_fails_is_said_to),
        cmocka_unit_test(a_dtype_is_compared_with_data_and_not_with_a_mask),
        cmocka_unit_test(a_result_may_be_to_blame_where_no_call_works),
        cmocka_unit_test(any_form_of_failure_can_be_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
