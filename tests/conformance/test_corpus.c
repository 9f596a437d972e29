/* corpus/ and dictionaries/. tests/cli/coverage.bats holds the corpus to its share of the kernels' lines. */
#include "tests/conformance/rig.h"

#include <glib.h>

static size_t entries_in(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(listing))
        count++;
    return count;
}

static void the_corpus_replays_with_no_engine(void **state) {
    (void)state;
    size_t bytes = 0, operators = 0;
    for (rk_subject each = {0}; next_subject(&each); operators++) {
        g_autofree char *folder = g_build_filename("corpus", each.described->name, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        size_t accepted = 0;
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            RK_SCOPED_ARENA(arena);
            g_autofree char *path = g_build_filename(folder, name, NULL);
            rk_bytes stored = bytes_of_file(&arena, path);
            rk_case item;
            assert_int_equal(rk_case_unpack(&arena, stored, &item, NULL), RK_OK);
            assert_string_equal(item.op, each.op);
            accepted += run_kernel(&arena, &item).status == RK_OK;
            bytes += stored.size;
        }
        if (!accepted)
            fail_msg("%s holds no Case that is accepted; run `make seeds`", folder);
    }
    assert_true(bytes < 2000000);
    assert_int_equal(entries_in("corpus"), operators);
    assert_int_equal(entries_in("dictionaries"), operators);
}

static void assert_has_token(const char *dictionary, const char *token) {
    g_autofree char *quoted = g_strdup_printf("=\"%s\"\n", token);
    assert_mentions(dictionary, quoted);
}

static void dictionaries_hold_every_name_and_word(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);) {
        g_autofree char *path = g_strdup_printf("dictionaries/%s.dict", each.described->name), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            fail_msg("%s is missing; run `make seeds`", path);
        assert_true(
            g_regex_match_simple("\\A(#.*\n|\\w+=\"([^\"\\\\\n]|\\\\x[0-9a-f]{2})+\"\n)+\\z", text, 0, 0));
        assert_has_token(text, each.op);
        for (uint64_t seed = 0; seed < 30; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_case item = plain_case(&arena, &each, seed);
            for (size_t i = 0; i < item.attr_count; i++) {
                assert_has_token(text, item.attrs[i].name);
                if (&item.attrs[i] != rk_free_text_of(&item))
                    assert_has_token(text, rk_case_string(&item, item.attrs[i].name, each.op));
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_corpus_replays_with_no_engine),
        cmocka_unit_test(dictionaries_hold_every_name_and_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
