/* A Case as an ONNX model, and back. */
#include "case/graph.h"
#include "case/onnx/whole.h"
#include "tests/conformance/rig.h"

#include <glib.h>
#include <glib/gstdio.h>

enum { SEED = 5 };

static const char graph_text[] =
    "{'opset':17,'static_shapes':true,"
    "'tensors':{'x':{'dtype':'float32','shape':[2,2],'values':[1,2,3,4]},"
    "           'w':{'dtype':'float32','shape':[1,2],'values':[5,6],'constant':true}},"
    "'nodes':[{'op':'onnx::Split','inputs':['x',null],'outputs':[null,'row']},"
    "         "
    "{'op':'onnx::Gemm','name':'product','inputs':['row','w'],'outputs':['y'],'attrs':{'alpha':2.0,'transB':"
    "1}},"
    "         "
    "{'op':'com.example::Other','opset':3,'inputs':['y'],'outputs':['z'],'attrs':{'words':['a','b']}}],"
    "'results':['z','row']}";

static rk_case case_of(rk_arena *arena, const char *text) {
    return case_of_json(arena, g_strdelimit(rk_arena_string(arena, text), "'", '"'));
}

static int make_folder(void **state) {
    *state = g_dir_make_tmp(NULL, NULL);
    return *state ? 0 : -1;
}

static int remove_folder(void **state) {
    g_autofree char *folder = *state;
    return g_rmdir(folder);
}

static rk_status read_model(const char *folder, rk_arena *arena, rk_bytes bytes, rk_case *item,
                            rk_message *message) {
    g_autofree char *path = g_build_filename(folder, "model.onnx", NULL);
    assert_true(g_file_set_contents_full(path, (const char *)bytes.data, (gssize)bytes.size, 0, 0600, NULL));
    rk_onnx_model model;
    rk_status status = rk_onnx_read(arena, path, &model, message);
    g_remove(path);
    return status == RK_OK ? rk_onnx_to_case(&model, item, message) : status;
}

static rk_case through_onnx(const char *folder, rk_arena *arena, const rk_case *item) {
    rk_bytes bytes = {0};
    rk_case read = {0};
    rk_message message;
    if (rk_onnx_from_case(arena, item, &bytes, &message) != RK_OK ||
        read_model(folder, arena, bytes, &read, &message) != RK_OK)
        fail_msg("%s: %s", item->op, message.text);
    return read;
}

static void graphs_and_calls_come_back_whole(void **state) {
    static const char *const texts[] = {
        graph_text,
        "{'op':'onnx::Split','opset':18,'attrs':{'num_outputs':2},'outputs':['y',null],"
        "'inputs':[{'dtype':'int8','shape':[2],'values':[1,2]},null]}",
    };
    for (size_t i = 0; i < RK_COUNT(texts); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = case_of(&arena, texts[i]), read = through_onnx(*state, &arena, &item);
        assert_same_case(&item, &read);
    }
}

static void attributes_get_the_types_that_a_model_needs(void **state) {
    RK_SCOPED_ARENA(arena);
    rk_case item = case_of(
                &arena,
                "{'op':'onnx::Any','opset':1,'attrs':{'alpha':2,'axis':2,'to':'fp16','a':true,'b':null}}"),
            wanted =
                case_of(&arena, "{'op':'onnx::Any','opset':1,'attrs':{'alpha':2.0,'axis':2,'to':10,'a':1}}"),
            read = through_onnx(*state, &arena, &item);
    assert_same_case(&read, &wanted);
}

static void what_a_model_cannot_say_is_refused(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"{'op':'aten::add.Tensor'}", "not the full name of an ONNX operator"},
        {"{'op':'onnx::Abs'}", "needs an \"opset\""},
        {"{'op':'onnx::Abs','opset':13,'inputs':[{'dtype':'qint8','shape':[],'fill':1}]}", "qint8"},
        {"{'opset':13,'nodes':[{'op':'onnx::A','outputs':['a']},{'op':'onnx::B','opset':14,'outputs':['b']}]"
         "}",
         "one opset for each domain"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = case_of(&arena, rows[i][0]);
        rk_message message = {"accepted"};
        assert_int_equal(rk_onnx_from_case(&arena, &item, &(rk_bytes){0}, &message), RK_UNSUPPORTED);
        assert_mentions(message.text, rows[i][1]);
    }
}

static void edited_models_are_read_or_refused(void **state) {
    enum { ROUNDS = 2000 };
    print_message("seed %d\n", SEED);
    rk_choices choices = rk_choices_of_seed(SEED);
    RK_SCOPED_ARENA(lasting);
    rk_case sample = case_of(&lasting, graph_text);
    rk_bytes original;
    assert_int_equal(rk_onnx_from_case(&lasting, &sample, &original, NULL), RK_OK);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        RK_SCOPED_ARENA(arena);
        uint8_t *bytes = rk_arena_copy(&arena, original.data, original.size);
        for (uint64_t edits = 1 + rk_choose(&choices, 2); edits; edits--) {
            uint8_t *at = &bytes[rk_choose(&choices, original.size)];
            *at = rk_choose(&choices, 2) ? original.data[rk_choose(&choices, original.size)]
                                         : (uint8_t)(*at ^ 1 << rk_choose(&choices, 8));
        }
        rk_case item;
        rk_message message = {""};
        if (read_model(*state, &arena, (rk_bytes){bytes, original.size}, &item, &message) != RK_OK) {
            assert_true(message.text[0] && !strchr(message.text, '\n'));
            continue;
        }
        accepted++;
        rk_case again = case_of_json(&arena, json_of_case(&arena, &item));
        assert_same_case(&item, &again);
        run_kernel(&arena, &item);
        rk_onnx_from_case(&arena, &item, &(rk_bytes){0}, NULL);
    }
    assert_in_range(accepted, ROUNDS / 50, ROUNDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_and_calls_come_back_whole),
        cmocka_unit_test(attributes_get_the_types_that_a_model_needs),
        cmocka_unit_test(what_a_model_cannot_say_is_refused),
        cmocka_unit_test(edited_models_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
