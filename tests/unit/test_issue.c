/* issue.md in each project's form, the unit test's name, and the variant that needs no checker. */
#include "case/formats/json.h"
#include "findings/causes.h"
#include "findings/issue_parts.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/privacy.h"
#include "tests/unit/check.h"
#include "tests/unit/json_case.h"
#include "triage/reproduce/issue.h"
#include "triage/reproduce/magnify.h"
#include "triage/reproduce/unit_test.h"

#include <string.h>

static void assert_has(const char *text, const char *words) {
    if (!strstr(text, words))
        fail_msg("no \"%s\" in:\n%s", words, text);
}

static void add_text(GHashTable *files, const char *name, const char *text) {
    g_hash_table_insert(files, g_strdup(name), g_bytes_new(text, strlen(text)));
}

static rk_finding *new_finding(const char *label, rk_kind kind, const char *input) {
    rk_finding *finding = rk_finding_new(label, kind, "signature");
    finding->op = g_strdup("x::Op");
    finding->summary = g_strdup("It failed at /build/work/src/op.cc:7.");
    finding->trigger = g_strdup("axis is -3 (expected 0)");
    finding->title = g_strdup("Op fails when axis is -3");
    finding->input = g_strdup(input);
    finding->library_version = g_strdup(strstr(label, "local") ? "3.0.0-dev20260101" : "3.0.0");
    rk_finding_rank(finding);
    return finding;
}

static char *issue_of(const char *label, rk_kind kind, const char *input) {
    g_autofree char *name = g_strndup(label, strcspn(label, "@")),
                    *targets = rk_home_path("share/rankle/targets"),
                    *plugin = g_build_filename(targets, name, "plugin.so", NULL);
    rk_target target = {(char *)label, name, plugin, .security_policy = "https://example.org/a/policy"};
    g_autoptr(rk_runner) runner = rk_runner_new(&target, "unused");
    g_autoptr(rk_finding) finding = new_finding(label, kind, input);
    g_autoptr(GHashTable) files = rk_tree_new_files();
    add_text(files, "log.txt",
             "    #0 in f() /opt/work/src/op.cc:7 (lib.so+0x1)\n    #1 in run (plugin.so+0x2)\n    #2 in "
             "serve (rankle-worker+0x3)\n");
    add_text(files, "repro.py", "pass\n");
    rk_reproduction reproduction = {.command.portable = "python repro.py"};
    char *issue = rk_issue_write(finding, runner, &reproduction, files, NULL);
    assert_non_null(issue);
    return issue;
}

static void each_form_has_its_required_fields(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"onnxruntime@3", "### ONNX Runtime Installation\n\nReleased Package\n"},
        {"onnxruntime@local", "### ONNX Runtime Installation\n\nBuilt from Source"},
        {"onnxruntime@3", "### Architecture\n\nX64\n"},
        {"tensorflow@3", "Nightly?\n\nNo\n\n### Source\n\nbinary\n"},
        {"tensorflow@local", "Nightly?\n\nYes\n\n### Source\n\nsource"},
        {"pytorch@3", "an ordinary bug"},
        {"onednn@3", "## To reproduce"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *issue = issue_of(rows[i][0], RK_CRASH, NULL), *command = rk_issue_command(issue);
        assert_has(issue, rows[i][1]);
        assert_true(g_str_has_prefix(issue, "# Op fails when axis is -3\n"));
        assert_has(issue, "<!-- Your own words go here");
        assert_has(issue, "It failed at op.cc:7.");
        assert_has(issue, "#0 in f() op.cc:7 (lib.so+0x1)\n```");
        assert_null(strstr(issue, "Validity"));
        assert_string_equal(command, "python repro.py");
    }
}

static void the_security_note_follows_the_project(void **state) {
    (void)state;
    static const struct {
        const char *label, *input;
        rk_kind kind;
        bool has_note;
    } rows[] = {
        {"pytorch@3", "invalid", RK_OUT_OF_BOUNDS, false},
        {"pytorch@3", NULL, RK_CRASH, false},
        {"pytorch@3", "valid", RK_OUT_OF_BOUNDS, true},
        {"pytorch@3", "valid", RK_WRONG_RESULT, false},
        {"tensorflow@3", "invalid", RK_OUT_OF_BOUNDS, false},
        {"tensorflow@3", "valid", RK_OUT_OF_BOUNDS, true},
        {"onnxruntime@3", "invalid", RK_OUT_OF_BOUNDS, true},
        {"onnxruntime@3", "valid", RK_MEMORY, false},
        {"onednn@3", NULL, RK_CRASH, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *issue = issue_of(rows[i].label, rows[i].kind, rows[i].input);
        if ((strstr(issue, RK_ISSUE_SECURITY) && strstr(issue, "https://example.org/a/policy")) !=
            rows[i].has_note)
            fail_msg("row %zu:\n%s", i, issue);
    }
}

static void paths_become_names_and_other_slashes_stay(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"at \"/home/ann/work/a.cpp\":12", "at \"a.cpp\":12"},
        {"(/srv/lib.so+0x1) ../../b/c.h:3 ~/d.c ./../e/f.c", "(lib.so+0x1) c.h:3 d.c f.c"},
        {"x=/a//b/../c.c file:///tmp/d/e", "x=c.c file://e"},
        {"https://example.org/a/b 1/2/3 a / b src/op.cc // c operator/(a) x[0]/y/z", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = rk_without_local_paths(rows[i][0]);
        assert_string_equal(text, rows[i][1] ? rows[i][1] : rows[i][0]);
    }
}

static void a_unit_test_has_its_own_name_and_says_what_it_needs(void **state) {
    (void)state;
    for (int is_overrun = 0; is_overrun <= 1; is_overrun++) {
        g_autoptr(rk_finding) finding = new_finding("t", is_overrun ? RK_OUT_OF_BOUNDS : RK_ABORT, NULL);
        g_autoptr(GHashTable) files = rk_tree_new_files();
        add_text(files, "repro_test.cc", "\nTEST(OpTest, FoundByFuzzing) {}");
        rk_unit_test_finish(files, finding, &(rk_evidence){.minimal = &(rk_case){.op = "x::Op"}}, NULL,
                            is_overrun);
        const char *text = g_bytes_get_data(g_hash_table_lookup(files, "repro_test.cc"), NULL);
        g_autofree char *line =
            g_strdup_printf("\nTEST(OpTest, AxisIsMinus3Fuzz%s) {}", finding->id + strlen(finding->id) - 6);
        assert_has(text, line);
        assert_int_equal(strstr(text, "needs AddressSanitizer") != NULL, is_overrun);
    }
}

static void only_the_one_difference_is_magnified(void **state) {
    (void)state;
    static const char form[] = "{'op':'x::Op','inputs':[{'dtype':'float32','shape':%s,'fill':1},"
                               "{'dtype':'int64','shape':[2],'values':%s}]}";
    static const char *const rows[][4] = {
        {"[4]", "[0,4]", "[4]", "[0,1000000000]"},
        {"[4]", "[0,-1]", "[4]", "[0,-1000000000]"},
        {"[5]", "[0,3]", "[33554432]", "[0,3]"},
        {"[4]", "[0,2]"},
        {"[3]", "[0,3]"},
        {"[5]", "[0,4]"},
        {"[4,1]", "[0,3]"},
        {"[4]", "[0,3]"},
    };
    RK_SCOPED_ARENA(arena);
    rk_case passing = json_case(&arena, form, "[4]", "[0,3]"), magnified;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        rk_case failing = json_case(&arena, form, rows[i][0], rows[i][1]);
        assert_int_equal(rk_magnify(&arena, &failing, &passing, &magnified), rows[i][2] != NULL);
        if (!rows[i][2])
            continue;
        rk_case wanted = json_case(&arena, form, rows[i][2], rows[i][3]);
        g_autofree char *left = rk_case_write_json(&magnified), *right = rk_case_write_json(&wanted);
        assert_string_equal(left, right);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_has_its_required_fields),
        cmocka_unit_test(the_security_note_follows_the_project),
        cmocka_unit_test(paths_become_names_and_other_slashes_stay),
        cmocka_unit_test(a_unit_test_has_its_own_name_and_says_what_it_needs),
        cmocka_unit_test(only_the_one_difference_is_magnified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
