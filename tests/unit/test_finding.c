/* Findings in memory and on disk, and the text that goes into their files. */
#include "findings/store.h"
#include "host/files/tree.h"
#include "host/text/markdown.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"
#include "tests/unit/check.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define SIGNATURE "invalid access in at::native::gather"

static int make_campaign(void **state) {
    *state = g_dir_make_tmp("rankle finding XXXXXX", NULL);
    return *state ? 0 : -1;
}

static int remove_campaign(void **state) {
    rk_remove_tree(*state);
    g_free(*state);
    return 0;
}

static void count(rk_finding *finding, const char *campaign_id, const char *op, rk_dtype dtype) {
    RK_SCOPED_ARENA(arena);
    rk_case item = {.op = op};
    rk_array input = rk_array_new(&arena, dtype, RK_SHAPE(1));
    rk_case_add_input(&arena, &item, &input);
    rk_finding_count(finding, campaign_id, &item);
}

static rk_finding *sample(const char *campaign_id, const char *op, rk_dtype dtype) {
    rk_finding *finding = rk_finding_new("pytorch@1", RK_CRASH, SIGNATURE);
    finding->op = g_strdup("aten::gather");
    count(finding, campaign_id, op, dtype);
    return finding;
}

static GHashTable *one_file(const char *name, size_t size) {
    GHashTable *files = rk_tree_new_files();
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_take(g_strnfill(size, 'x'), size));
    return files;
}

static void assert_same(const rk_finding *left, const rk_finding *right) {
    json_object *first = rk_finding_to_json(left), *second = rk_finding_to_json(right);
    assert_string_equal(json_object_to_json_string(first), json_object_to_json_string(second));
    json_object_put(first);
    json_object_put(second);
}

static bool has_file(const rk_finding *finding, const char *campaign, const char *name) {
    g_autofree char *path = rk_finding_path(finding, campaign, name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void ids_are_stable_and_safe(void **state) {
    (void)state;
    g_autofree char *id = rk_finding_id("pytorch@1", SIGNATURE),
                    *other = rk_finding_id("pytorch@2", SIGNATURE);
    assert_string_equal(id, "invalid-access-in-native-gather-575cd38bd58a");
    assert_string_not_equal(id, other);
    g_autofree char *long_name = g_strnfill(5000, 'a');
    const char *const signatures[] = {"", "../../x", "-rf /", ".", "a\nb\xff", "日本語", long_name};
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        g_autofree char *odd = rk_finding_id("t", signatures[i]);
        assert_true(rk_pattern_matches("^[A-Za-z0-9][-\\w]{12,78}\\z", odd));
    }
}

static void a_finding_reads_back_as_written(void **state) {
    g_autoptr(rk_finding) finding = sample("a", "aten::gather", RK_FLOAT16);
    finding->summary = g_strdup("quotes \" and\nnewlines");
    finding->rate = 0.25;
    finding->replays = 77;
    finding->reproduced = true;
    g_tree_insert(finding->conditions, g_strdup("gather"), g_strdup("rank(0) == 0"));
    g_autoptr(GHashTable) files = one_file("log.txt", 0);
    assert_true(rk_finding_write(finding, *state, files, NULL));
    count(finding, "a", "aten::take", RK_INT8);
    assert_true(rk_finding_update(finding, *state, NULL));
    g_autoptr(GPtrArray) loaded = rk_findings_load(*state, NULL);
    assert_int_equal(loaded->len, 1);
    assert_same(loaded->pdata[0], finding);
    assert_int_equal(rk_finding_total(loaded->pdata[0]), 2);
}

static void a_failed_write_keeps_the_old_folder(void **state) {
    g_autoptr(rk_finding) finding = sample("a", "aten::gather", RK_FLOAT16);
    g_autoptr(GHashTable) old = one_file("old", 1), large = one_file("new", 1 << 16);
    assert_true(rk_finding_write(finding, *state, old, NULL));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    bool written = rk_finding_write(finding, *state, large, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_true(has_file(finding, *state, "old") && !has_file(finding, *state, "new"));

    assert_true(rk_finding_write(finding, *state, large, NULL));
    assert_true(!has_file(finding, *state, "old") && has_file(finding, *state, "new"));
    g_autofree char *parent = g_build_filename(*state, "findings", NULL);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    assert_string_equal(g_dir_read_name(listing), finding->id);
    assert_null(g_dir_read_name(listing));
}

static void malformed_findings_are_refused(void **state) {
#define WITH(more)                                                                                           \
    "{\"version\":1,\"op\":\"o\",\"target\":\"t\",\"kind\":\"hang\",\"signature\":\"s\"" more "}"
    static const char *const texts[] = {
        "",
        "null",
        "[]",
        "{\"version\":1}",
        "{\"version\":2}",
        WITH(",\"summary\":1"),
        WITH(",\"dtypes\":[1]"),
        WITH(",\"counts\":{\"a\":-1}"),
        WITH(",\"counts\":[]"),
        WITH(",\"conditions\":{\"a\":null}"),
        WITH(",\"reproduced\":\"yes\""),
        WITH(",\"rate\":2"),
        WITH(",\"kind\":\"sulk\""),
    };
    g_autofree char *path = g_build_filename(*state, "finding.json", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_file_set_contents(path, texts[i], -1, NULL);
        assert_null(rk_finding_load(*state, &error));
        assert_true(g_str_has_prefix(error->message, path));
    }
    g_file_set_contents(path, WITH(",\"id\":\"../../elsewhere\""), -1, NULL);
    g_autoptr(rk_finding) finding = rk_finding_load(*state, NULL);
    assert_string_equal(finding->id, strrchr(*state, '/') + 1);
}

static void joining_commutes_and_never_counts_twice(void **state) {
    (void)state;
    g_autoptr(rk_finding) left = sample("a", "x", RK_INT8), right = sample("b", "y", RK_BOOL);
    g_autoptr(rk_finding) first = sample("a", "x", RK_INT8);
    count(right, "b", "y", RK_BOOL);
    for (int i = 0; i < 2; i++) {
        rk_finding_join(left, right);
        rk_finding_join(right, first);
    }
    assert_same(left, right);
    assert_int_equal(rk_finding_total(left), 3);
    assert_int_equal(g_tree_nnodes(left->operators), 2);
}

static void a_campaign_keeps_its_id(void **state) {
    g_autofree char *other = g_build_filename(*state, "other", NULL);
    g_autofree char *first = rk_campaign_id(*state, NULL), *again = rk_campaign_id(*state, NULL);
    g_autofree char *second = rk_campaign_id(other, NULL);
    assert_string_equal(first, again);
    assert_string_not_equal(first, second);
}

static void markup_stays_text(void **state) {
    (void)state;
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    rk_markdown_text(out, "- `a` <b>\n# index_select _x_ [l](u) @all t@1");
    fputc('\n', out);
    rk_markdown_block(out, "text", "x\n````\n");
    fclose(out);
    assert_string_equal(text, "\\- \\`a\\` \\<b\\> \\# index_select \\_x\\_ \\[l\\](u) @&#8288;all t@1\n"
                              "`````text\nx\n````\n`````\n");
}

static void homes_and_names_are_taken_out(void **state) {
    (void)state;
    g_autofree char *log =
        g_strdup_printf("/srv/me/a.c:1 /home/kim/b.c /scratch/%s/c src/home/d", g_get_user_name());
    g_autofree char *public = rk_without_private_paths(log), *word = rk_shell_word("/srv/me/a b:/srv/me/$c");
    assert_string_equal(public, "~/a.c:1 ~/b.c /scratch/USER/c src/home/d");
    assert_string_equal(word, "\"$HOME\"/'a b:'\"$HOME\"/'$c'");
}

#define IN_CAMPAIGN(test) cmocka_unit_test_setup_teardown(test, make_campaign, remove_campaign)

int main(void) {
    g_setenv("HOME", "/srv/me", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_stable_and_safe),
        IN_CAMPAIGN(a_finding_reads_back_as_written),
        IN_CAMPAIGN(a_failed_write_keeps_the_old_folder),
        IN_CAMPAIGN(malformed_findings_are_refused),
        cmocka_unit_test(joining_commutes_and_never_counts_twice),
        IN_CAMPAIGN(a_campaign_keeps_its_id),
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(homes_and_names_are_taken_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
