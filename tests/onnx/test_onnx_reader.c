#include "tests/unit/check.h"

#include "case/onnx/walk.h"
#include "tests/onnx/encode.h"

#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define INPUT_FILE "test_data_set_0/input_0.pb"
#define OUTPUT_FILE "test_data_set_0/output_0.pb"

static rk_arena arena;
static rk_onnx_model model;
static rk_message message;
static char *folder, *start_folder;

static int enter_folder(void **state) {
    (void)state;
    start_folder = g_get_current_dir();
    folder = g_dir_make_tmp("rankle-onnx-XXXXXX", NULL);
    return folder ? chdir(folder) : -1;
}

static int leave_folder(void **state) {
    (void)state;
    const char *paths[] = {"model.onnx", "outside.pb", "link", INPUT_FILE, OUTPUT_FILE, "test_data_set_0"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        remove(paths[i]);
    int status = chdir(start_folder) || rmdir(folder);
    g_free(folder);
    g_free(start_folder);
    encode_reset();
    rk_arena_free(&arena);
    return status;
}

static void put(const char *path, rk_bytes bytes) {
    if (strchr(path, '/'))
        mkdir("test_data_set_0", 0700);
    remove(path);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
}

static rk_status read_again(void) {
    rk_arena_reset(&arena);
    message.text[0] = '\0';
    return rk_onnx_read(&arena, "model.onnx", &model, &message);
}

static rk_status read_model(rk_bytes bytes) {
    put("model.onnx", bytes);
    return read_again();
}

static void assert_says(rk_status status, rk_status expected, const char *words) {
    assert_int_equal(status, expected);
    if (!strstr(message.text, words))
        fail_msg("\"%s\" lacks \"%s\"", message.text, words);
}

static rk_case case_of(size_t index) {
    rk_case item;
    if (rk_onnx_node_case(&model, index, &item, &message) != RK_OK)
        fail_msg("node %zu is skipped: %s", index, message.text);
    return item;
}

static void assert_skipped(rk_bytes bytes, const char *words) {
    rk_case item;
    assert_int_equal(read_model(bytes), RK_OK);
    assert_says(rk_onnx_node_case(&model, 0, &item, &message), RK_UNSUPPORTED, words);
}

static rk_bytes pair(float first, float second) {
    return tensor("", RK_FLOAT32, RK_SHAPE(2), RAW(TENSOR_FLOATS, float, first, second));
}

static rk_bytes one_node(void) {
    return model_of(JOIN(node("Neg", "x", "y", NOTHING), declared(GRAPH_INPUT, "x", RK_FLOAT32, RK_SHAPE(2)),
                         declared(GRAPH_OUTPUT, "y", RK_FLOAT32, RK_SHAPE(2))));
}

static rk_bytes four_nodes(void) {
    rk_bytes attributes =
        JOIN(attribute("count", number(ATTR_INT, -3)), attribute("mode", text(ATTR_STRING, "edge")),
             attribute("scales", RAW(ATTR_FLOATS, float, 0.5F, 2)),
             attribute("value", nested(ATTR_TENSOR, pair(3, 4))));
    rk_bytes weights =
        tensor("w", RK_INT8, RK_SHAPE(2), JOIN(number(TENSOR_INT32S, -7), number(TENSOR_INT32S, 9)));
    rk_bytes graph = JOIN(
        node("Constant", "", "c", attribute("value_ints", JOIN(number(ATTR_INTS, 5), number(ATTR_INTS, 6)))),
        node("Mix", "x-wc", "ab-",
             JOIN(text(NODE_DOMAIN, "com.microsoft"), text(NODE_NAME, "two\nlines"), attributes)),
        node("Relu", "a", "r", NOTHING), node("Relu", "b", "s", NOTHING), nested(GRAPH_INITIALIZER, weights),
        declared(GRAPH_INPUT, "x", RK_FLOAT16, RK_SHAPE(-1, 8)),
        declared(GRAPH_VALUE_INFO, "a", RK_INT32, RK_SHAPE(4)));
    return JOIN(model_of(graph), nested(MODEL_OPSET, JOIN(text(1, "com.microsoft"), number(2, 1))));
}

static void a_node_becomes_a_case(void **state) {
    (void)state;
    assert_int_equal(read_model(four_nodes()), RK_OK);
    assert_int_equal(model.node_count, 4);
    assert_string_equal(model.nodes[1].name, "two?lines");
    assert_string_equal(model.nodes[2].name, "r");
    assert_string_equal(case_of(0).op, "onnx::Constant");
    assert_int_equal(case_of(0).opset, 13);

    rk_case item = case_of(1);
    assert_string_equal(item.op, "com.microsoft::Mix");
    assert_int_equal(item.opset, 1);
    assert_int_equal(item.outputs, 2);
    assert_false(item.options.static_shapes || rk_case_input(&item, 0)->constant);
    assert_true(rk_shape_equal(&rk_case_input(&item, 0)->shape, &RK_SHAPE(1, 8)));
    assert_null(rk_case_input(&item, 1));
    assert_true(rk_case_input(&item, 2)->constant && rk_case_input(&item, 3)->constant);
    assert_int_equal(rk_array_int(rk_case_input(&item, 2), 0), -7);
    assert_int_equal(rk_array_int(rk_case_input(&item, 3), 1), 6);
    assert_int_equal(rk_case_int(&item, "count", 0), -3);
    assert_string_equal(rk_case_string(&item, "mode", ""), "edge");
    assert_true(rk_case_attr(&item, "scales")->is_list && rk_case_attr(&item, "scales")->floats[1] == 2);
    assert_true(rk_load(RK_FLOAT32, rk_case_attr(&item, "value")->tensor->data, 1).real == 4);
}

static void made_up_inputs_are_the_same_each_time(void **state) {
    (void)state;
    uint16_t first[8];
    assert_int_equal(read_model(four_nodes()), RK_OK);
    memcpy(first, case_of(1).inputs->items->values, sizeof first);
    assert_true(model.nodes[1].made_up);
    assert_memory_not_equal(first, first + 4, sizeof first / 2);
    assert_int_equal(read_again(), RK_OK);
    case_of(2);
    assert_memory_equal(first, case_of(1).inputs->items->values, sizeof first);
}

static void results_replace_declared_types(void **state) {
    (void)state;
    rk_case item;
    assert_int_equal(read_model(four_nodes()), RK_OK);
    assert_int_equal(rk_array_count(case_of(2).inputs->items), 4);
    assert_says(rk_onnx_node_case(&model, 3, &item, &message), RK_UNSUPPORTED, "input \"b\" has no value");

    int64_t values[] = {11, 12};
    rk_array result = {.dtype = RK_INT64, .shape = RK_SHAPE(2), .values = values};
    rk_onnx_set_results(&model, 0, &(rk_case){.op = "onnx::Neg"}, &(rk_arrays){&result, 1}, NULL);
    rk_onnx_set_results(&model, 1, &(rk_case){.op = "onnx::Split"},
                        &(rk_arrays){(rk_array[]){result, result}, 2}, NULL);
    values[1] = 0;
    assert_int_equal(rk_array_int(case_of(2).inputs->items, 1), 12);
    assert_int_equal(rk_array_int(case_of(3).inputs->items, 1), 12);
    assert_false(model.nodes[2].made_up);
    assert_true(case_of(1).inputs[3].items->constant);
}

static void test_data_gives_inputs_and_expected(void **state) {
    (void)state;
    put(OUTPUT_FILE, pair(-1, -2));
    assert_int_equal(read_model(one_node()), RK_OK);
    assert_int_equal(case_of(0).expected.count, 0);

    put(INPUT_FILE, pair(1, 2));
    assert_int_equal(read_again(), RK_OK);
    rk_case item = case_of(0);
    assert_true(item.options.static_shapes);
    assert_true(rk_array_real(item.inputs->items, 1) == 2);
    assert_int_equal(item.expected.count, 1);
    assert_true(rk_array_real(item.expected.items, 1) == -2);
    assert_true(item.tolerance.is_set && item.tolerance.relative == 1e-3 && item.tolerance.absolute == 1e-7);

    put(INPUT_FILE, (rk_bytes){pair(1, 2).data, 9});
    assert_says(read_again(), RK_INVALID, INPUT_FILE ": truncated");
}

static void links_and_pipes_are_not_read(void **state) {
    (void)state;
    put("outside.pb", pair(1, 2));
    assert_int_equal(symlink(".", "test_data_set_0"), 0);
    assert_says(read_model(one_node()), RK_INVALID, "not followed");
    assert_int_equal(remove("test_data_set_0") || mkdir("test_data_set_0", 0700) ||
                         symlink("../outside.pb", INPUT_FILE),
                     0);
    assert_says(read_again(), RK_INVALID, "not followed");
    assert_int_equal(remove(INPUT_FILE) || mkfifo(INPUT_FILE, 0600), 0);
    assert_says(read_again(), RK_INVALID, "not a regular file");
}

static rk_bytes with_weights(int dtype, rk_shape shape, rk_bytes values) {
    return model_of(
        JOIN(node("Neg", "w", "y", NOTHING), nested(GRAPH_INITIALIZER, tensor("w", dtype, shape, values))));
}

static rk_bytes external_entry(const char *key, const char *value) {
    return nested(TENSOR_EXTERNAL, JOIN(text(1, key), text(2, value)));
}

static rk_bytes with_external(const char *location, rk_bytes more) {
    return with_weights(RK_INT8, RK_SHAPE(2),
                        JOIN(external_entry("location", location), more, number(TENSOR_LOCATION, 1)));
}

static void external_data_is_read_from_the_models_folder_alone(void **state) {
    (void)state;
    put("outside.pb", (rk_bytes){(const uint8_t *)"\1\2\3\4\5", 5});
    assert_int_equal(read_model(with_external("./outside.pb", external_entry("offset", "1"))), RK_OK);
    assert_memory_equal(case_of(0).inputs->items->values, "\2\3", 2);

    g_autofree char *absolute = g_build_filename(folder, "outside.pb", NULL),
                    *name = g_path_get_basename(folder);
    g_autofree char *around = g_build_filename("..", name, "outside.pb", NULL);
    assert_skipped(with_external(absolute, NOTHING), "only a path down from the model's folder");
    assert_skipped(with_external(around, NOTHING), "only a path down from the model's folder");
    assert_skipped(with_external("outside.pb", external_entry("length", "6")), "too short");
    assert_skipped(with_external("outside.pb", external_entry("offset", "18446744073709551615")),
                   "too short");
    assert_skipped(with_external("outside.pb", external_entry("offset", "-1")), "no number");
    assert_skipped(with_external(".", NOTHING), "not a regular file");
    assert_int_equal(symlink("outside.pb", "link"), 0);
    assert_skipped(with_external("link", NOTHING), "not followed");
    assert_int_equal(remove("link") || symlink(".", "link"), 0);
    assert_skipped(with_external("link/outside.pb", NOTHING), "not followed");
    assert_int_equal(remove("link") || mkfifo("link", 0600), 0);
    assert_skipped(with_external("link", NOTHING), "not a regular file");
}

static void skipped_nodes_say_why(void **state) {
    (void)state;
    rk_bytes location = nested(TENSOR_EXTERNAL, JOIN(text(1, "location"), text(2, "outside.pb")));
    rk_bytes negation = node("Neg", "x", "y", NOTHING);
    assert_skipped(with_weights(RK_INT8, RK_SHAPE(1), JOIN(location, number(TENSOR_LOCATION, 1))),
                   "external data");
    assert_skipped(with_weights(8, RK_SHAPE(1), NOTHING), "has 0 strings");
    assert_skipped(with_weights(23, RK_SHAPE(1), RAW(TENSOR_RAW, char, 1)), "unsupported type, number 23");
    assert_skipped(with_weights(22, RK_SHAPE(3), RAW(TENSOR_RAW, char, 1)), "needs 2");
    assert_skipped(with_weights(RK_INT16, RK_SHAPE(2), RAW(TENSOR_RAW, char, 1)), "needs 4");
    assert_skipped(with_weights(RK_INT8, RK_SHAPE(-1), NOTHING), "negative");
    assert_skipped(with_weights(RK_BOOL, RK_SHAPE(1), RAW(TENSOR_RAW, char, 2)), "neither 0 nor 1");
    assert_skipped(with_weights(RK_INT8, (rk_shape){.rank = RK_MAX_RANK}, number(1, 0)), "rank 17");
    assert_skipped(
        model_of(JOIN(negation, declared(GRAPH_INPUT, "x", RK_FLOAT32, RK_SHAPE(1 << 20, 1 << 20)))),
        "256 MiB");
    assert_skipped(model_of(node("If", "x", "y", attribute("then_branch", nested(ATTR_GRAPH, negation)))),
                   "is a subgraph");
    assert_skipped(model_of(node("Neg", "x", "y", text(NODE_DOMAIN, "other"))), "no opset of \"other\"");
    assert_skipped(JOIN(one_node(), nested(MODEL_FUNCTION, text(1, "Neg"))), "function");
}

static void broken_files_name_the_cause(void **state) {
    (void)state;
    assert_says(read_again(), RK_INVALID, "No such file");
    rk_bytes whole = one_node();
    for (size_t size = 0; size < whole.size; size++)
        assert_says(read_model((rk_bytes){whole.data, size}), RK_INVALID, "truncated");
    assert_says(read_model(model_of((rk_bytes){(const uint8_t *)"\x0a\x7f", 2})), RK_INVALID, "malformed");
    assert_says(read_model(JOIN(whole, whole)), RK_INVALID, "given twice");
    assert_int_equal(truncate("model.onnx", (off_t)RK_ONNX_MAX_BYTES + 1), 0);
    assert_says(read_again(), RK_INVALID, "limit of 2048 MiB");

    rk_bytes graph = NOTHING;
    for (int depth = 0; depth < 40; depth++)
        graph = node("If", "x", "y", attribute("then_branch", nested(ATTR_GRAPH, graph)));
    assert_says(read_model(model_of(graph)), RK_INVALID, "nested more than 100 deep");

    rk_bytes empty_nodes = nested(GRAPH_NODE, NOTHING);
    for (int doubling = 0; doubling < 20; doubling++)
        empty_nodes = JOIN(empty_nodes, empty_nodes);
    assert_says(read_model(model_of(empty_nodes)), RK_INVALID, "far more memory");
}

/* Counts the nodes that become Cases, and those that are skipped. */
static void take_all_nodes(size_t *cases, size_t *skipped) {
    for (size_t i = 0; i < model.node_count; i++) {
        rk_case item;
        message.text[0] = '\0';
        bool taken = rk_onnx_node_case(&model, i, &item, &message) == RK_OK;
        ++*(taken ? cases : skipped);
        if (!taken) {
            assert_true(message.text[0] && !strchr(message.text, '\n'));
            continue;
        }
        rk_case stored;
        assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &stored, &message), RK_OK);
    }
}

static rk_status read_mutated(GRand *random, rk_bytes original) {
    g_autofree uint8_t *bytes = g_memdup2(original.data, original.size);
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
        uint8_t *byte = &bytes[g_rand_int(random) % original.size];
        uint32_t choice = g_rand_int(random);
        *byte = (uint8_t)(choice & 256 ? *byte ^ 1U << choice % 8 : choice);
    }
    return read_model((rk_bytes){bytes, original.size});
}

static void mutated_models_are_read_or_refused(void **state) {
    (void)state;
    enum { SEED = 20, ROUNDS = 10000 };
    print_message("seed %d\n", SEED);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    rk_bytes original = four_nodes();
    size_t refused = 0, cases = 0, skipped = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (read_mutated(random, original) == RK_OK) {
            take_all_nodes(&cases, &skipped);
        } else {
            assert_true(message.text[0]);
            refused++;
        }
    }
    assert_in_range(refused, ROUNDS / 10, ROUNDS * 9 / 10);
    assert_true(cases > ROUNDS / 10 && skipped > ROUNDS / 10);
}

/* Twice, a Loop has an If choose between a function's Neg and its own Abs. */
static rk_bytes nested_bodies(void) {
    enum { FUNCTION_NAME = 1, FUNCTION_INPUT = 4, FUNCTION_OUTPUT = 5, FUNCTION_NODE = 7 };
    rk_bytes result = declared(GRAPH_OUTPUT, "r", RK_FLOAT32, RK_SHAPE(2));
    rk_bytes branches =
        JOIN(attribute("then_branch", nested(ATTR_GRAPH, JOIN(node("F", "v", "r", NOTHING), result))),
             attribute("else_branch", nested(ATTR_GRAPH, JOIN(node("Abs", "v", "r", NOTHING), result))));
    rk_bytes body =
        JOIN(node("If", "b", "w", branches), declared(GRAPH_INPUT, "i", RK_INT64, RK_SCALAR_SHAPE),
             declared(GRAPH_INPUT, "c", RK_BOOL, RK_SCALAR_SHAPE),
             declared(GRAPH_INPUT, "v", RK_FLOAT32, RK_SHAPE(2)),
             declared(GRAPH_OUTPUT, "c", RK_BOOL, RK_SCALAR_SHAPE),
             declared(GRAPH_OUTPUT, "w", RK_FLOAT32, RK_SHAPE(2)),
             declared(GRAPH_OUTPUT, "w", RK_FLOAT32, RK_SHAPE(2)));
    rk_bytes graph =
        JOIN(node("Loop", "n-x", "ys", attribute("body", nested(ATTR_GRAPH, body))),
             nested(GRAPH_INITIALIZER, tensor("n", RK_INT64, RK_SCALAR_SHAPE, RAW(TENSOR_RAW, int64_t, 2))),
             declared(GRAPH_INPUT, "b", RK_BOOL, RK_SCALAR_SHAPE),
             declared(GRAPH_INPUT, "x", RK_FLOAT32, RK_SHAPE(2)));
    rk_bytes negation = JOIN(text(NODE_OP, "Neg"), text(NODE_INPUT, "p"), text(NODE_OUTPUT, "q"));
    return JOIN(model_of(graph),
                nested(MODEL_FUNCTION, JOIN(text(FUNCTION_NAME, "F"), text(FUNCTION_INPUT, "p"),
                                            text(FUNCTION_OUTPUT, "q"), nested(FUNCTION_NODE, negation))));
}

/* Each node's result is its first input. */
static bool note_step(void *names, rk_arena *scratch, const rk_onnx_step *step, rk_arrays *results) {
    (void)scratch;
    assert_true(step->item || *step->why_skipped);
    g_string_append_printf(names, "%s%s ", step->name, step->item ? "" : "?");
    if (step->item && rk_case_input(step->item, 0))
        *results = (rk_arrays){rk_case_input(step->item, 0), 1};
    return true;
}

static void mutated_bodies_are_walked_or_skipped(void **state) {
    (void)state;
    enum { SEED = 21, ROUNDS = 10000 };
    print_message("seed %d\n", SEED);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) names = g_string_new(NULL);
    rk_bytes original = nested_bodies();
    assert_int_equal(read_model(original), RK_OK);
    assert_true(rk_onnx_walk(&model, note_step, names));
    assert_string_equal(names->str, "y/w/r/q y/w/r y/w/r/q y/w/r ");
    assert_true(rk_shape_equal(&rk_onnx_value(model.graph, "s")->array->shape, &RK_SHAPE(2, 2)));
    size_t whole = 0, partial = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (read_mutated(random, original) != RK_OK)
            continue;
        assert_true(rk_onnx_walk(&model, note_step, g_string_truncate(names, 0)));
        ++*(strchr(names->str, '?') ? &partial : &whole);
    }
    assert_true(whole > ROUNDS / 50 && partial > ROUNDS / 50);
}

/* RANKLE_ONNX_TESTS is the absolute path of a folder of ONNX's own node tests. */
static void conformance_tests_are_read(void **state) {
    (void)state;
    const char *tests = g_getenv("RANKLE_ONNX_TESTS");
    if (!tests || !*tests)
        skip();
    g_autoptr(GDir) listing = g_dir_open(tests, 0, NULL);
    assert_non_null(listing);
    size_t cases = 0, skipped = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(tests, name, "model.onnx", NULL);
        if (!g_str_has_prefix(name, "test_"))
            continue;
        rk_arena_reset(&arena);
        if (rk_onnx_read(&arena, path, &model, &message) != RK_OK)
            fail_msg("%s: %s", path, message.text);
        /* The later nodes of a larger model mostly need the results of the earlier ones. */
        size_t uncounted = 0;
        bool is_single = model.node_count == 1;
        take_all_nodes(is_single ? &cases : &uncounted, is_single ? &skipped : &uncounted);
    }
    print_message("%zu single nodes became Cases, and %zu were skipped\n", cases, skipped);
    assert_true(cases > 2 * skipped);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_node_becomes_a_case),
        IN_FOLDER(made_up_inputs_are_the_same_each_time),
        IN_FOLDER(results_replace_declared_types),
        IN_FOLDER(test_data_gives_inputs_and_expected),
        IN_FOLDER(links_and_pipes_are_not_read),
        IN_FOLDER(skipped_nodes_say_why),
        IN_FOLDER(broken_files_name_the_cause),
        IN_FOLDER(mutated_models_are_read_or_refused),
        IN_FOLDER(conformance_tests_are_read),
        IN_FOLDER(external_data_is_read_from_the_models_folder_alone),
        IN_FOLDER(mutated_bodies_are_walked_or_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
