/* ONNX Runtime's adapter, on the release that the argument names, with many calls in one process. */
#include "tests/unit/check.h"

#include "case/formats/json.h"
#include "host/install/install.h"

#include <rankle/plugin.h>

#include <dlfcn.h>
#include <sys/wait.h>

#define FLOATS "{'dtype': 'float32', 'shape': [2], 'values': [-2, 4]}"

static rk_target *target;
static const rk_plugin *plugin;
static char *plugin_folder, *repro_folder;
static rk_arena arena;
static rk_array results[8];
static size_t result_count, loads;
static rk_reply reply;

static void take_output(rk_reply *to, const DLTensor *tensor) {
    (void)to;
    rk_tensor view = tensor ? rk_dlpack_to(tensor) : (rk_tensor){0};
    results[result_count++] = rk_array_of_tensor(&arena, &view);
}

static void count_load(rk_reply *to, size_t model_bytes) {
    (void)to;
    loads += model_bytes > 0;
}

/* `text` is a Case in JSON, without its outer braces, and with ' for ". */
static rk_request request_of(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup_printf("{%s}", text), "'", '"');
    rk_case item;
    rk_message message;
    if (rk_case_read_json(&arena, (rk_bytes){(uint8_t *)json, strlen(json)}, &item, &message) != RK_OK)
        fail_msg("%s: %s", json, message.text);
    rk_argument *inputs = RK_NEW(&arena, rk_argument, item.input_count);
    for (size_t i = 0; i < item.input_count; i++) {
        if (!item.inputs[i].count)
            continue;
        rk_array array = rk_array_unshared(&arena, item.inputs[i].items);
        rk_tensor view = rk_array_view(&array);
        rk_operand operand = {rk_dlpack_from(rk_arena_copy(&arena, &view, sizeof view)),
                              (size_t)rk_array_count(&array) * rk_dtype_size(array.dtype), array.constant};
        inputs[i] = (rk_argument){.is_list = item.inputs[i].is_list,
                                  .count = 1,
                                  .kind = item.inputs[i].kind,
                                  .items = rk_arena_copy(&arena, &operand, sizeof operand)};
    }
    return (rk_request){.op = item.op,
                        .opset = item.opset,
                        .inputs = inputs,
                        .input_count = item.input_count,
                        .attrs = item.attrs,
                        .attr_count = item.attr_count,
                        .outputs = item.outputs,
                        .threads = MAX(item.options.threads, 1),
                        .static_shapes = item.options.static_shapes,
                        .unoptimized = item.options.unoptimized};
}

__attribute__((format(printf, 1, 2))) static rk_status run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    rk_request request = request_of(text);
    result_count = loads = 0;
    reply = (rk_reply){.output = take_output, .loading = count_load};
    return plugin->run(&request, &reply);
}

static void assert_first(rk_status status, rk_dtype dtype, double value) {
    if (status != RK_OK)
        fail_msg("%s", reply.message.text);
    assert_int_equal(results[0].dtype, dtype);
    /* assert_float_equal takes NaN for equal to anything. */
    assert_true((float)rk_array_real(results, 0) == (float)value);
}

static void one_session_serves_every_shape(void **state) {
    (void)state;
#define NEGATION "'op': 'onnx::Neg', 'opset': 13, 'inputs': [{'dtype': '%s', 'shape': [%d], 'fill': 3%s}]%s"
    for (int size = 1; size < 4; size++) {
        assert_first(run(NEGATION, "int32", size, "", ""), RK_INT32, -3);
        assert_int_equal(rk_array_count(results), size);
        assert_int_equal(loads, size == 1);
    }
    assert_first(run(NEGATION, "float32", 1, "", ""), RK_FLOAT32, -3);
    const char *variants[][2] = {{"", ", 'unoptimized': true"},
                                 {"", ", 'threads': 2"},
                                 {"", ", 'static_shapes': true"},
                                 {", 'constant': true", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        for (int size = 1; size < 3; size++) {
            assert_first(run(NEGATION, "int32", size, variants[i][0], variants[i][1]), RK_INT32, -3);
            assert_int_equal(loads, size == 1 || i >= 2);
        }
    }
}

static void attributes_are_part_of_the_key_and_old_sessions_go(void **state) {
    (void)state;
    enum { MORE_THAN_ARE_KEPT = 1500 };
#define LEAKY "'op': 'onnx::LeakyRelu', 'opset': 16, 'inputs': [" FLOATS "], 'attrs': {'alpha': %d}"
    for (int alpha = 1; alpha <= MORE_THAN_ARE_KEPT; alpha++)
        assert_first(run(LEAKY, alpha), RK_FLOAT32, -2.0 * alpha);
    assert_first(run(LEAKY, 1), RK_FLOAT32, -2);
    assert_int_equal(loads, 1);
    for (int fill = 1; fill < 3; fill++)
        assert_first(run("'op': 'onnx::ConstantOfShape', 'opset': 9, 'inputs': [{'dtype': 'int64', 'shape': "
                         "[1], 'fill': 2}],"
                         "'attrs': {'value': {'dtype': 'int32', 'shape': [1], 'fill': %d}}",
                         fill),
                     RK_INT32, fill);
}

static void sessions_are_kept_apart_by_kind(void **state) {
    (void)state;
    assert_first(run("'op': 'onnx::Identity', 'opset': 16, 'inputs': [" FLOATS "]"), RK_FLOAT32, -2);
    assert_first(run("'op': 'onnx::Identity', 'opset': 16, 'inputs': [{'sequence': [" FLOATS "]}]"),
                 RK_FLOAT32, -2);
    assert_int_equal(loads, 1);
}

static void a_refusal_to_load_is_kept(void **state) {
    (void)state;
    for (size_t round = 0; round < 2; round++) {
        assert_int_equal(run("'op': 'onnx::Abs', 'opset': 13, 'inputs': [" FLOATS "], 'attrs': {'extra': 1}"),
                         RK_INVALID);
        assert_non_null(strstr(reply.message.text, "extra"));
        assert_int_equal(loads, round == 0);
    }
}

static const char *const conversions[] = {
    "'op': 'onnx::Cast', 'opset': 13, 'inputs': [" FLOATS "], 'attrs': {'to': 'int8'}",
    "'op': 'onnx::ReduceMax', 'opset': 13, 'inputs': [" FLOATS "], 'attrs': {'axes': 0, 'keepdims': false}",
    "'op': 'onnx::Clip', 'opset': 13, 'inputs': [" FLOATS
    ", null, {'dtype': 'float32', 'shape': [], 'fill': -5}]",
    "'op': 'onnx::TopK', 'opset': 11, 'inputs': [" FLOATS ", {'dtype': 'int64', 'shape': [1], 'fill': 1}]",
    "'op': 'com.microsoft::QuickGelu', 'opset': 1, 'inputs': [" FLOATS "], 'attrs': {'alpha': 0}",
    "'op': 'onnx::SplitToSequence', 'opset': 11, 'inputs': [" FLOATS "]",
};

static void requests_are_fitted_to_the_schema(void **state) {
    (void)state;
    assert_first(run("%s", conversions[0]), RK_INT8, -2);
    assert_first(run("%s", conversions[1]), RK_FLOAT32, 4);
    assert_int_equal(results[0].shape.rank, 0);
    assert_first(run("%s", conversions[2]), RK_FLOAT32, -5);
    assert_first(run("%s", conversions[3]), RK_FLOAT32, 4);
    assert_int_equal(result_count, 2);
    assert_first(run("%s", conversions[4]), RK_FLOAT32, -1);
    assert_int_equal(run("%s", conversions[5]), RK_OK);
    assert_true(result_count == 2 && rk_array_real(&results[1], 0) == 4);
}

/* Older releases refuse every empty list, and name the type that they were given. */
static void an_empty_list_takes_the_schemas_type(void **state) {
    (void)state;
    if (run("'op': 'ai.onnx.ml::Imputer', 'inputs': [{'dtype': 'int64', 'shape': [1], 'fill': 3}],"
            "'attrs': {'imputed_value_floats': [], 'imputed_value_int64s': [7], 'replaced_value_int64': "
            "3}") == RK_OK)
        assert_first(RK_OK, RK_INT64, 7);
    else
        assert_non_null(strstr(reply.message.text, "expected to have field 'floats'"));
}

static void failures_are_told_apart(void **state) {
    (void)state;
#define UNARY "'op': 'onnx::%s', 'opset': %d, 'inputs': [{'dtype': '%s', 'shape': [%s], 'fill': %s}]"
    assert_int_equal(run(UNARY, "Acos", 7, "float64", "1", "1"), RK_UNSUPPORTED);
    assert_int_equal(run(UNARY, "Neg", 999, "int32", "1", "1"), RK_UNSUPPORTED);
    assert_int_equal(run(UNARY, "NoSuchOperator", 13, "int32", "1", "1"), RK_UNSUPPORTED);
    assert_int_equal(run(UNARY, "Identity", 13, "complex64", "1", "[1, 0]"), RK_UNSUPPORTED);
    assert_int_equal(run(UNARY, "Neg", 13, "int32", "0, 4611686018427387904", "1"), RK_UNSUPPORTED);
    assert_int_equal(run(UNARY, "ConstantOfShape", 9, "int64", "1", "-1"), RK_INVALID);
    assert_int_equal(run(UNARY, "ConstantOfShape", 9, "int64", "2", "268435456"), RK_OVER_BUDGET);
}

static const rk_schema *newest(const char *op) {
    size_t count;
    const rk_schema *schemas = plugin->schemas(&count);
    while (count && strcmp(schemas[count - 1].op, op) != 0)
        count--;
    assert_true(count > 0);
    return &schemas[count - 1];
}

static void schemas_describe_the_kernels(void **state) {
    (void)state;
    const rk_schema *pad = newest("onnx::Pad"), *cast = newest("onnx::Cast"), *min = newest("onnx::Min");
    assert_string_equal(pad->attrs->preset->strings[0], "constant");
    assert_true(g_strv_contains(pad->attrs->choices, "reflect"));
    assert_true(pad->inputs[2].flags & RK_OPTIONAL && pad->inputs[2].type_group == pad->inputs[0].type_group);
    assert_int_equal(cast->attrs[cast->attr_count - 1].type, RK_TYPE_DTYPE_NUMBER);
    assert_true(min->inputs->flags & RK_VARIADIC && min->inputs->minimum == 1);
    assert_true(rk_dtype_in(RK_INT32, min->inputs->dtypes) && !rk_dtype_in(RK_INT16, min->inputs->dtypes));
    assert_true(newest("onnx::RandomNormal")->flags & RK_RANDOM);
    assert_null(newest("onnx::HardSwish")->left_out);
    assert_string_equal(newest("onnx::If")->left_out, "takes a subgraph");
}

static void add_file(rk_files *files, const char *name, const void *bytes, size_t size) {
    (void)files;
    g_autofree char *path = g_build_filename(repro_folder, name, NULL);
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

static void assert_script(const char *text, const rk_expectation *expectation, int exit_status,
                          const char *words) {
    rk_request request = request_of(text);
    rk_message message;
    assert_int_equal(plugin->reproduce(&request, expectation,
                                       &(rk_files){.folder = plugin_folder, .add = add_file}, &message),
                     RK_OK);
    g_autofree char *output = NULL, *errors = NULL;
    int status;
    assert_true(g_spawn_sync(repro_folder, (char *[]){target->python, "repro.py", NULL}, NULL,
                             G_SPAWN_DEFAULT, NULL, NULL, &output, &errors, &status, NULL));
    if (!WIFEXITED(status) || WEXITSTATUS(status) != exit_status ||
        !strstr(exit_status ? errors : output, words))
        fail_msg("%s gave status %#x and: %s%s", text, status, output, errors);
}

static void reproducers_make_the_same_call(void **state) {
    (void)state;
    const char *printed[] = {"[-2,  4], dtype=int8", "array(4.,",    "[-5., -5.]", "array([1]",
                             "[-1.,  2.]",           "[[array([-2.]"};
    for (size_t i = 0; i < G_N_ELEMENTS(conversions); i++)
        assert_script(conversions[i], NULL, 0, printed[i]);
    assert_script("'op': 'onnx::Abs', 'opset': 13, 'inputs': [" FLOATS
                  "], 'attrs': {'a)\\'': '\\'\\n{{op_type}}'}",
                  NULL, 1, "Unrecognized attribute");
    assert_script("'op': 'onnx::Neg', 'opset': 13, 'inputs': [{'dtype': 'int32', 'shape': [], 'fill': 1, "
                  "'constant': true}]",
                  NULL, 0, "peak memory");
}

static void reproducers_check_the_expectation(void **state) {
    (void)state;
    rk_tensor expected = rk_tensor_dense(RK_FLOAT32, RK_SHAPE(2), (float[]){-5, -5.25F});
    rk_expectation expectation = {.tensor = rk_dlpack_from(&expected), .element = 1, .tolerance = 0.125};
    assert_script(conversions[2], &expectation, 1, "wrong result");
    expectation.tolerance = 0.5;
    assert_script(conversions[2], &expectation, 0, "[-5., -5.]");
}

int main(int count, char **arguments) {
    if (count != 3) {
        g_printerr("usage: %s TARGET FOLDER_FOR_REPRODUCERS\n", arguments[0]);
        return 2;
    }
    GError *error = NULL;
    target = rk_target_resolve(arguments[1], &error);
    g_assert_no_error(error);
    repro_folder = arguments[2];
    plugin_folder = g_path_get_dirname(target->plugin);
    void *library = dlopen(target->plugin, RTLD_NOW);
    if (!library)
        g_error("%s", dlerror());
    plugin = ((const rk_plugin *(*)(void))dlsym(library, "rk_plugin_entry"))();
    if (plugin->load(plugin_folder, &reply.message) != RK_OK)
        g_error("%s", reply.message.text);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_session_serves_every_shape),
        cmocka_unit_test(attributes_are_part_of_the_key_and_old_sessions_go),
        cmocka_unit_test(sessions_are_kept_apart_by_kind),
        cmocka_unit_test(a_refusal_to_load_is_kept),
        cmocka_unit_test(requests_are_fitted_to_the_schema),
        cmocka_unit_test(an_empty_list_takes_the_schemas_type),
        cmocka_unit_test(failures_are_told_apart),
        cmocka_unit_test(schemas_describe_the_kernels),
        cmocka_unit_test(reproducers_make_the_same_call),
        cmocka_unit_test(reproducers_check_the_expectation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
