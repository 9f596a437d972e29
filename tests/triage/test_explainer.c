/* The explainer on graphs, whose faults and pass are injected as predicates; and on any case and any form of
 * failure. */
#include "tests/triage/random_case.h"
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

/* The pass takes up any graph. The context is a function like `run`, but of the case alone. */
typedef rk_attempt (*outcome)(const rk_case *item);

static rk_attempt run_outcome(void *context, const rk_case *item) {
    return (*(outcome *)context)(item);
}

static bool always(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const rk_case *item) {
    return true;
}

static void assert_explains(outcome fault, rk_explainer_options options, const char *json,
                            const char *trigger) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "%s", json);
    assert_int_equal(fault(&item), RK_FAILS_ALIKE);
    g_auto(rk_attempts) attempts = {.run = run_outcome, .context = &fault, .left = 400, .failures_left = 400};
    const char *found = rk_explain(&arena, &item, &attempts, &options).trigger;
    assert_string_equal(found ? found : "", trigger);
}

static rk_attempt fails_if(bool fails) {
    return fails ? RK_FAILS_ALIKE : RK_ACCEPTED;
}

static double first_of(const rk_case *item, size_t input) {
    const rk_array *array = rk_case_input(item, input);
    return array && rk_array_count(array) ? rk_array_real(array, 0) : 1;
}

#define TENSOR(dtype, shape, fill) "{'dtype': '" dtype "', 'shape': [" shape "], 'fill': " fill "}"
#define CONSTANT(dtype, shape, values)                                                                       \
    "{'dtype': '" dtype "', 'shape': [" shape "], 'values': [" values "], 'constant': true}"
#define FLOATS(shape) TENSOR("float32", shape, "1")

static const rk_explainer_options of_a_pass = {.is_rewritten = always, .is_valid = true, .is_wrong = true};

static rk_attempt takes_the_second_for_the_constant(const rk_case *item) {
    return fails_if(g_str_equal(*item->graph->nodes->inputs->names, "c") && first_of(item, 1) != 0);
}

static rk_attempt takes_any_permutation_for_a_swap(const rk_case *item) {
    const rk_node *node = item->graph->nodes;
    rk_shape shape = rk_case_input(item, 0)->shape;
    if (shape.rank != 2)
        return RK_REFUSED;
    bool is_square = shape.dims[0] == shape.dims[1];
    if (!node->attr_count || node->attrs->ints[0] != 0)
        return is_square ? RK_ACCEPTED : RK_REFUSED;
    return !is_square ? RK_FAILS_ALIKE : shape.dims[0] > 1 ? RK_FAILS_OTHERWISE : RK_ACCEPTED;
}

static rk_attempt mishandles_great_integers(const rk_case *item) {
    return !rk_dtype_in(rk_case_input(item, 1)->dtype, RK_ONLY(RK_UINT8) | RK_ONLY(RK_UINT16))
               ? RK_REFUSED
               : fails_if(first_of(item, 1) > 255);
}

static rk_attempt mishandles_any_padding(const rk_case *item) {
    const rk_array *pads = rk_case_input(item, 1);
    return fails_if(rk_array_real(pads, rk_array_count(pads) - 1) != 0);
}

static void a_graph_is_not_blamed_for_what_only_lets_the_fault_show(G_GNUC_UNUSED void **state) {
#define PAIR(op, constant, inputs)                                                                           \
    "{'tensors': {'x': " FLOATS("") ", 'c': " constant "}, 'nodes': [{'op': 'onnx::" op                      \
                                    "', 'inputs': [" inputs "], 'outputs': ['y']}]}"
    assert_explains(takes_the_second_for_the_constant, of_a_pass,
                    PAIR("Add", CONSTANT("float32", "", "0.5"), "'c', 'x'"),
                    "the operands of Add are swapped");
    assert_explains(
        takes_any_permutation_for_a_swap, of_a_pass,
        "{'tensors': {'x': " FLOATS("1, 2") "}, 'nodes': [{'op': 'onnx::Transpose', 'inputs': ['x'],"
                                            "'outputs': ['y'], 'attrs': {'perm': [0, 1]}}]}",
        "Transpose's perm is [0, 1]");
    assert_explains(mishandles_great_integers, of_a_pass,
                    PAIR("Pad", CONSTANT("uint16", "", "512"), "'x', 'c'"), "tensor \"c\" holds 512");
    assert_explains(mishandles_any_padding, of_a_pass,
                    PAIR("Pad", CONSTANT("int64", "10", "0, 0, 0, 0, 0, 0, 0, 0, 0, 1"), "'x', 'c'"),
                    "tensor \"c\" holds values such as 1");
}

/* The call that works, for the faults of lists and of division. */
static const char *drawn;

static bool draw_json(G_GNUC_UNUSED void *context, unsigned number, rk_case *item) {
    static rk_arena arena;
    rk_arena_reset(&arena);
    *item = json_case(&arena, "%s", drawn);
    return number == 0;
}

static rk_attempt skips_empty_members(const rk_case *item) {
    for (size_t i = 1; item->input_count && i < item->inputs->count; i++)
        if (!item->inputs->items[i].dtype || !rk_array_count(&item->inputs->items[i]))
            return RK_FAILS_ALIKE;
    return RK_ACCEPTED;
}

static rk_attempt trusts_the_first_rank(const rk_case *item) {
    return fails_if(item->input_count && item->inputs->count > 1 &&
                    item->inputs->items[1].shape.rank != item->inputs->items->shape.rank);
}

static void a_member_is_blamed_and_not_the_length_of_its_list(G_GNUC_UNUSED void **state) {
#define LIST(rest) "{'op': 'lib::join', 'inputs': [[" FLOATS("1, 1") rest "]]}"
    drawn = LIST("");
    rk_explainer_options options = {.draw = draw_json};
    assert_explains(skips_empty_members, options, LIST("," FLOATS("0")), "input 0[1] is empty");
    assert_explains(skips_empty_members, options, LIST(", null"), "input 0[1] is None");
    assert_explains(trusts_the_first_rank, options, LIST("," FLOATS("0")),
                    "input 0[1] has rank 1 but input 0[0] has rank 2");
}

static rk_attempt divides_by_default(const rk_case *item) {
    if (rk_case_attr(item, "exact"))
        return RK_ACCEPTED;
    return rk_case_input(item, 0) && rk_case_input(item, 0)->dtype == RK_INT8
               ? fails_if(first_of(item, 0) == 0)
               : RK_REFUSED;
}

static void a_divisor_comes_before_the_default_that_leads_to_it(G_GNUC_UNUSED void **state) {
    drawn = "{'op': 'lib::invert', 'inputs': [" FLOATS("") "], 'attrs': {'exact': 1}}";
    assert_explains(divides_by_default, (rk_explainer_options){.draw = draw_json, .form = RK_FORM_DIVISION},
                    "{'op': 'lib::invert', 'inputs': [" TENSOR("int8", "", "0") "]}",
                    "input 0 holds 0 and exact is omitted");
}

static const char *name_size(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const rk_case *item,
                             rk_argument_id argument) {
    return argument.input == 1 ? "size" : NULL;
}

static rk_attempt overflows_with_rows(const rk_case *item) {
    return fails_if(!rk_array_count(rk_case_input(item, 0)) && first_of(item, 1) > 1e18);
}

static rk_attempt writes_every_output(const rk_case *item) {
    return fails_if(rk_case_attr(item, "training") && rk_case_omits(item, 1));
}

static rk_attempt takes_a_logarithm(const rk_case *item) {
    return fails_if(rk_case_attr(item, "full") && first_of(item, 0) <= 0);
}

static rk_attempt reads_two_second_axes(const rk_case *item) {
    return rk_case_input(item, 0)->shape.rank < 2 || rk_case_input(item, 2)->shape.rank < 2 ? RK_FAILS_ALIKE
                                                                                            : RK_REFUSED;
}

static rk_attempt asserts_rank_four(const rk_case *item) {
    return rk_case_input(item, 1)->shape.rank ? RK_REFUSED
                                              : fails_if(rk_case_input(item, 0)->shape.rank != 4);
}

static void the_rule_that_is_broken_is_named(G_GNUC_UNUSED void **state) {
    assert_explains(asserts_rank_four, (rk_explainer_options){0},
                    "{'op': 'lib::scale', 'inputs': [" FLOATS("1") "," FLOATS("") "]}",
                    "input 0 has rank 1 (expected 4)");
    assert_explains(
        overflows_with_rows, (rk_explainer_options){.name = name_size},
        "{'op': 'lib::count', 'inputs': [" FLOATS("0") "," TENSOR("int64", "", "9223372036854775807") "]}",
        "size holds 9223372036854775807");
    assert_explains(writes_every_output,
                    (rk_explainer_options){.form = RK_FORM_NULL_ACCESS, .is_valid = true},
                    "{'op': 'lib::norm', 'inputs': [" FLOATS(
                        "") "], 'attrs': {'training': 1}, 'outputs': ['y', null, 'z']}",
                    "output 1 is omitted and training is 1");
    assert_explains(
        takes_a_logarithm,
        (rk_explainer_options){.form = RK_FORM_WRONG_VALUE, .is_valid = true, .is_wrong = true},
        "{'op': 'lib::loss', 'inputs': [" TENSOR("float32", "", "0") "], 'attrs': {'full': true}}",
        "full is true and input 0 holds 0.0");
    assert_explains(reads_two_second_axes, (rk_explainer_options){0},
                    "{'op': 'lib::embed', 'inputs': [" TENSOR("int32", "1", "0") "," FLOATS("") "," TENSOR(
                        "int32", "", "0") "]}",
                    "input 0 and input 2 have a rank below 2");
}

static rk_attempt overruns_with_long_blocks(const rk_case *item) {
    const rk_attr *block = rk_case_attr(item, "block");
    const rk_array *data = rk_case_input(item, 0), *packed = rk_case_input(item, 1);
    if (!block || !data || !packed || block->ints[0] != rk_array_count(data) ||
        block->ints[0] != 2 * rk_array_count(packed))
        return RK_REFUSED;
    return fails_if(block->ints[0] > 32 && first_of(item, 0) != 0);
}

static void a_size_that_an_attribute_states_is_named(G_GNUC_UNUSED void **state) {
    assert_explains(overruns_with_long_blocks, (rk_explainer_options){.is_valid = true, .is_wrong = true},
                    "{'op': 'lib::unpack', 'inputs': [" FLOATS("64") "," TENSOR(
                        "uint8", "32", "1") "], 'attrs': {'block': 64}}",
                    "block is 64 (32 works)");
}

static rk_attempt reads_two_axes_of_any_rank(const rk_case *item) {
    const rk_array *data = rk_case_input(item, 0);
    if (data->shape.rank < 2)
        return RK_REFUSED;
    return fails_if(data->shape.dims[0] * data->shape.dims[1] > rk_array_count(data));
}

static rk_attempt reads_a_first_element(const rk_case *item) {
    return fails_if(!rk_array_count(rk_case_input(item, 0)));
}

static rk_attempt packs_before_it_refuses(const rk_case *item) {
    return rk_has_huge_dimension(rk_case_input(item, 0)) ? RK_FAILS_ALIKE : RK_REFUSED;
}

static rk_attempt adds_up_lengths(const rk_case *item) {
    const rk_array *lengths = rk_case_input(item, 0);
    double sum = 0;
    for (int64_t i = 0; i < rk_array_count(lengths); i++)
        sum += rk_array_real(lengths, i);
    return rk_array_count(lengths) > 1 && sum > 1e18  ? RK_FAILS_ALIKE
           : rk_array_count(lengths) == 1 && sum == 1 ? RK_ACCEPTED
                                                      : RK_REFUSED;
}

static void an_empty_or_longer_tensor_does_not_take_the_blame_for_another_rule(G_GNUC_UNUSED void **state) {
#define CALL(input) "{'op': 'lib::call', 'inputs': [" input "]}"
    rk_explainer_options of_an_overrun = {.form = RK_FORM_BAD_ACCESS};
    assert_explains(reads_two_axes_of_any_rank, of_an_overrun, CALL(FLOATS("1, 1, 0")),
                    "input 0 has rank 3 (2 works), and its last axis is empty");
    assert_explains(reads_a_first_element, of_an_overrun, CALL(FLOATS("1, 0")),
                    "input 0 is empty (shape [1, 0])");
    assert_explains(packs_before_it_refuses, (rk_explainer_options){0}, CALL(FLOATS("2147483647, 0")),
                    "input 0 has the huge shape [2147483647, 0]");
    drawn = CALL(TENSOR("int64", "1", "1"));
    assert_explains(adds_up_lengths, (rk_explainer_options){.draw = draw_json},
                    CALL("{'dtype': 'int64', 'shape': [2], 'values': [1, 9223372036854775807]}"),
                    "input 0 holds [1, 9223372036854775807]");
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
    size_t count = operator_count();
    for (size_t round = 0; round < 4 * count; round++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = random_case(&arena, random, round);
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
        cmocka_unit_test(a_graph_is_not_blamed_for_what_only_lets_the_fault_show),
        cmocka_unit_test(a_member_is_blamed_and_not_the_length_of_its_list),
        cmocka_unit_test(a_divisor_comes_before_the_default_that_leads_to_it),
        cmocka_unit_test(the_rule_that_is_broken_is_named),
        cmocka_unit_test(an_empty_or_longer_tensor_does_not_take_the_blame_for_another_rule),
        cmocka_unit_test(a_size_that_an_attribute_states_is_named),
        cmocka_unit_test(odd_shapes_are_only_added_to_a_need),
        cmocka_unit_test(an_operator_that_always_fails_is_said_to),
        cmocka_unit_test(a_dtype_is_compared_with_data_and_not_with_a_mask),
        cmocka_unit_test(a_result_may_be_to_blame_where_no_call_works),
        cmocka_unit_test(any_form_of_failure_can_be_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
