/* Cases of several nodes, omitted outputs, and values made of parts. */
#include "case/graph.h"
#include "harnesses/oracles/graph.h"
#include "tests/conformance/rig.h"
#include "tests/unit/json_case.h"

#include <glib.h>

#define FLOATS(shape, values) "{'dtype':'float32','shape':[" shape "],'values':[" values "]}"
#define NODE(op, inputs, outputs) "{'op':'onnx::" op "','inputs':[" inputs "],'outputs':[" outputs "]}"
#define GRAPH(nodes) "{'opset':17,'tensors':{'x':" FLOATS("4", "1,-2,3,-4") "},'nodes':[" nodes "]"
#define NEG(input, output) NODE("Neg", "'" input "'", "'" output "'")

static void assert_floats(const rk_array *array, const float *values, int64_t count) {
    assert_true(array->dtype == RK_FLOAT32 && rk_array_count(array) == count);
    assert_memory_equal(array->values, values, (size_t)count * sizeof *values);
}

static void bad_graphs_name_the_node(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {GRAPH(NEG("b", "tail") "," NEG("c", "b") "," NEG("b", "c")) "}",
         "node \"b\" (onnx::Neg) is part of a cycle"},
        {GRAPH(NEG("y", "y")) "}", "node \"y\" (onnx::Neg) is part of a cycle"},
        {GRAPH(NEG("X", "y")) "}", "node \"y\" (onnx::Neg): \"X\" is unknown"},
        {GRAPH("{'op':'abs','name':'mine','inputs':[['x','q']],'outputs':['y']}") "}",
         "node \"mine\" (abs): \"q\" is unknown"},
        {GRAPH(NEG("x", "y") "," NODE("Abs", "'x'", "'y'")) "}",
         "node \"y\" (onnx::Abs): \"y\" is defined twice"},
        {GRAPH(NEG("x", "x")) "}", "node \"x\" (onnx::Neg): \"x\" is defined twice"},
        {GRAPH(NODE("Split", "'x'", "'a','a'")) "}", "\"a\" is defined twice"},
        {"{'tensors':{'x':" FLOATS("", "1") ", /* {': */\n'\\u0078':" FLOATS("", "2") "},'nodes':[" NEG(
             "x", "y") "]}",
         "line 2: \"x\" is defined twice"},
        {GRAPH(NEG("x", "y")) ",'results':['z']}", "result \"z\" is unknown"},
        {GRAPH(NEG("x", "y")) ",'results':['y','y']}", "result \"y\" is given twice"},
        {GRAPH(NEG("x", "y")) ",'results':[null]}", "result 0: a name must be"},
        {GRAPH(NEG("x", "y")) ",'results':[]}", "no results"},
        {GRAPH(NODE("Neg", "'x'", "null")) "}", "it names no output"},
        {GRAPH(NODE("Neg", "1", "'y'")) "}", "node \"y\" (onnx::Neg): input 0: 1 is not a name"},
        {GRAPH(NEG("x", "a\\nb")) "}", "no control character"},
        {GRAPH("{'outputs':['y']}") "}", "\"op\" is missing"},
        {GRAPH("") "}", "no nodes"},
        {GRAPH(NEG("x", "y")) ",'op':'abs'}", "\"op\" belongs to one call"},
        {"{'op':'abs','results':['y']}", "\"results\" belongs to a graph"},
        {"{'tensors':{'x':null},'nodes':[" NEG("x", "y") "]}", "tensor \"x\" is null or a list"},
        {"{'op':'split','outputs':[null,null]}", "every output is omitted"},
        {"{'op':'any','inputs':[{'sparse':{'values':" FLOATS("", "1") "}}]}",
         "sparse: \"indices\" is missing"},
        {"{'op':'any','inputs':[{'sequence':[null]}]}", "sequence: an item cannot be none"},
        {"{'op':'any','inputs':[{'strings':{'offsets':{'dtype':'int64','shape':[1],'fill':3},"
         "'bytes':{'dtype':'uint8','shape':[2],'fill':97}}}]}",
         "beyond its bytes"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_message message = {"accepted"};
        rk_status status = read_json_case(&arena, rows[i][0], &(rk_case){0}, &message);
        assert_mentions(message.text, rows[i][1]);
        assert_int_equal(status, RK_INVALID);
    }
}

/* The nodes are written last first, so that sorting goes as deep as it can. */
static rk_status parse_chain(rk_arena *arena, int length, rk_case *item, rk_message *message) {
    g_autoptr(GString) text = g_string_new("{'tensors':{'v0':" FLOATS("1", "3") "},'nodes':[");
    for (int i = length; i > 0; i--)
        g_string_append_printf(text, NEG("v%d", "v%d") "%s", i - 1, i, i > 1 ? "," : "]}");
    return read_json_case(arena, text->str, item, message);
}

static void the_longest_graph_runs_and_a_longer_one_is_refused(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item;
    rk_message message;
    assert_int_equal(parse_chain(&arena, RK_MAX_NODES + 9, &item, &message), RK_INVALID);
    assert_mentions(message.text, "node \"v9\" (onnx::Neg) is beyond the limit of 4096 nodes");
    assert_int_equal(parse_chain(&arena, RK_MAX_NODES, &item, &message), RK_OK);
    rk_outcome outcome = run_kernel(&arena, &item);
    assert_true(outcome.status == RK_OK && outcome.outputs.count == 1);
    assert_floats(outcome.outputs.items, (float[]){3}, 1);
}

static void the_gate_refuses_nodes_out_of_order(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "%s", GRAPH(NEG("x", "a") "," NEG("a", "b")) "}");
    rk_graph swapped = *item.graph;
    rk_node nodes[] = {swapped.nodes[1], swapped.nodes[0]};
    swapped.nodes = nodes;
    item.graph = &swapped;
    rk_message message;
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &(rk_case){0}, &message),
                     RK_INVALID);
    assert_mentions(message.text, "node \"b\" (onnx::Neg): \"a\" is not made before it");
}

static void results_come_in_the_order_that_is_asked(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "%s",
                             GRAPH(NODE("Split", "'x'", "null,'half'") "," NEG("half", "n") "," NODE(
                                 "Mul", "'half','n'", "'y'")) ",'results':['y','x','half']}");
    rk_outcome outcome = run_kernel(&arena, &item);
    assert_true(outcome.status == RK_OK && outcome.outputs.count == 3);
    assert_floats(&outcome.outputs.items[0], (float[]){-9, -16}, 2);
    assert_floats(&outcome.outputs.items[1], (float[]){1, -2, 3, -4}, 4);
    assert_floats(&outcome.outputs.items[2], (float[]){3, -4}, 2);
}

static void a_node_that_gives_no_result_is_named(void **state) {
    (void)state;
    static const struct {
        const char *text, *words;
        rk_status status;
    } rows[] = {
        {GRAPH(NEG("x", "a") "," NODE("Gemm", "'a','a'", "'y'")) "}",
         "node \"y\" (onnx::Gemm): ", RK_INVALID},
        {GRAPH(NODE("Unheard", "'x'", "'y'")) "}", "node \"y\" (onnx::Unheard): ", RK_UNSUPPORTED},
        {GRAPH(NODE("Neg", "'x'", "'a','b'") "," NEG("b", "y")) "}", "no dense tensor for \"b\"",
         RK_UNSUPPORTED},
        {GRAPH(NODE("Neg", "'x'", "'a','b'")) "}", "no dense tensor for \"b\"", RK_UNSUPPORTED},
        {"{'op':'onnx::Neg','inputs':[{'sequence':[]}]}", "takes only dense tensors", RK_UNSUPPORTED},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = json_case(&arena, "%s", rows[i].text);
        rk_outcome outcome = run_kernel(&arena, &item);
        assert_mentions(outcome.message.text, rows[i].words);
        assert_int_equal(outcome.status, rows[i].status);
    }
}

static void an_omitted_output_keeps_its_place_and_is_no_difference(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item =
        json_case(&arena, "%s",
                  "{'op':'onnx::Split','opset':13,'inputs':[" FLOATS("2", "1,2") "],'outputs':[null,'b']}");
    rk_outcome outcome = run_kernel(&arena, &item);
    assert_true(outcome.outputs.count == 2 && outcome.outputs.items[0].dtype == RK_NO_DTYPE);
    assert_floats(&outcome.outputs.items[1], (float[]){2}, 1);
    rk_executor executor = {.catalog = rk_catalog_open(&arena, rk_plugin_entry()), .budget = RIG_BUDGET};
    rk_judgement judgement;
    rk_judge_case(&(rk_judge){.executor = &executor, .oracles = RK_ALL_ORACLES}, &arena, &item, &outcome,
                  &judgement);
    assert_true(judgement.compared && !judgement.wrong.kind);
}

static rk_status keep_call(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                           rk_arrays *outputs, rk_message *message) {
    (void)node, (void)message;
    g_ptr_array_add(context, rk_case_write_json(call));
    *outputs = run_kernel(arena, call).outputs;
    return RK_OK;
}

static void a_node_projects_to_a_call_of_format_1(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "%s",
                             GRAPH(NEG("x", "a") ",{'op':'onnx::Concat','inputs':['a','x'],'outputs':['y'],"
                                                 "'attrs':{'axis':0}}") ",'threads':2}");
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);
    assert_int_equal(rk_graph_run(&arena, &item, keep_call, calls, NULL, NULL), RK_OK);
    assert_int_equal(calls->len, 2);
    rk_case call = case_of_json(&arena, calls->pdata[1]),
            wanted =
                json_case(&arena, "%s",
                          "{'op':'onnx::Concat','opset':17,'attrs':{'axis':0},'threads':2,'inputs':[" FLOATS(
                              "4", "-1,2,-3,4") "," FLOATS("4", "1,-2,3,-4") "]}");
    assert_same_case(&call, &wanted);
    assert_int_equal(rk_case_pack(&arena, &call).data[1], 1);
}

static void what_edits_the_tensors_of_a_call_reaches_a_graph(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "%s", GRAPH(NEG("x", "y")) "}"), copy = rk_case_copy(&arena, &item);
    rk_array *arrays[RK_MAX_INPUTS];
    assert_int_equal(rk_case_arrays(&copy, arrays), 1);
    *arrays[0] = rk_array_resized(&arena, arrays[0], RK_SHAPE(1));
    assert_int_equal(rk_case_check(&copy, NULL), RK_OK);
    assert_floats(run_kernel(&arena, &copy).outputs.items, (float[]){-1}, 1);
    assert_floats(run_kernel(&arena, &item).outputs.items, (float[]){-1, 2, -3, 4}, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_graphs_name_the_node),
        cmocka_unit_test(the_longest_graph_runs_and_a_longer_one_is_refused),
        cmocka_unit_test(the_gate_refuses_nodes_out_of_order),
        cmocka_unit_test(results_come_in_the_order_that_is_asked),
        cmocka_unit_test(a_node_that_gives_no_result_is_named),
        cmocka_unit_test(an_omitted_output_keeps_its_place_and_is_no_difference),
        cmocka_unit_test(a_node_projects_to_a_call_of_format_1),
        cmocka_unit_test(what_edits_the_tensors_of_a_call_reaches_a_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
