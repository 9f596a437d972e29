#include "triage/reproduce/unit_test.h"

#include "host/text/pattern.h"

#include <string.h>

static const char FILE_NAME[] = "repro_test.cc";

/* A script has only to show a crash, but a unit test stays after the fix, and should check the result. */
static void expect_reference(GHashTable *files, const rk_case *minimal, rk_worker *worker) {
    RK_SCOPED_ARENA(arena);
    if (!g_str_has_prefix(minimal->op, "onnx::") || minimal->transformation_count)
        return;
    rk_run reference = rk_worker_reference(worker, &arena, minimal);
    if (!reference.compared)
        return;
    rk_wrong claim = {
        RK_WRONG_RESULT, "reference", "value", "", "", .element = -1, .expected = reference.outputs};
    g_autoptr(GHashTable) checking = rk_worker_reproduce(worker, minimal, &claim, NULL);
    if (checking && g_hash_table_contains(checking, FILE_NAME))
        g_hash_table_insert(files, g_strdup(FILE_NAME),
                            g_bytes_ref(g_hash_table_lookup(checking, FILE_NAME)));
}

/* "XHasRank0" and the end of the ID, for two findings of an operator may have one trigger. */
static char *name_of(const rk_finding *finding) {
    enum { LONGEST_WORDS = 48, ID_DIGITS = 6 };
    const char *words = finding->trigger ? finding->trigger : rk_kinds[finding->kind].title;
    GString *name = g_string_new(NULL);
    for (const char *at = words; *at && !g_str_has_prefix(at, " (expected"); at++) {
        bool starts_word = at == words || !g_ascii_isalnum(at[-1]);
        if (starts_word && name->len >= LONGEST_WORDS)
            break;
        if (*at == '-' && starts_word && g_ascii_isdigit(at[1]))
            g_string_append(name, "Minus");
        else if (g_ascii_isalnum(*at))
            g_string_append_c(name, starts_word ? g_ascii_toupper(*at) : *at);
    }
    g_string_append(name, "Fuzz");
    for (const char *at = finding->id + strlen(finding->id) - MIN(ID_DIGITS, strlen(finding->id)); *at; at++)
        g_string_append_c(name, g_ascii_isalnum(*at) ? *at : '0');
    return g_string_free(name, FALSE);
}

static const char *needs_of(const rk_finding *finding, bool needs_checker) {
    if (finding->kind == RK_UNINITIALIZED)
        return "// This needs MemorySanitizer, or an expected result: the output comes from unwritten "
               "memory.\n";
    if (finding->kind == RK_MEMORY)
        return "// This asks for a great deal of memory, and passes if it gets it.\n";
    bool may_go_on = needs_checker || finding->kind == RK_OUT_OF_BOUNDS || finding->kind == RK_USE_AFTER_FREE;
    return may_go_on && !finding->after_refusal
               ? "// This needs AddressSanitizer. Without it, the test may pass in spite of the bad access.\n"
               : "";
}

void rk_unit_test_finish(GHashTable *files, const rk_finding *finding, const rk_evidence *evidence,
                         rk_worker *worker, bool needs_checker) {
    if (!g_hash_table_contains(files, FILE_NAME))
        return;
    if (!evidence->wrong)
        expect_reference(files, evidence->minimal, worker);
    size_t size;
    const char *data = g_bytes_get_data(g_hash_table_lookup(files, FILE_NAME), &size);
    g_autofree char *text = g_utf8_make_valid(size ? data : "", (gssize)size), *name = name_of(finding);
    g_auto(GStrv) parts = rk_pattern_groups("(?ms)\\A(.*?)^(TEST\\(\\w+, )FoundByFuzzing(\\).*)", text);
    if (!parts)
        return;
    char *named = g_strconcat(parts[1], needs_of(finding, needs_checker), parts[2], name, parts[3], NULL);
    g_hash_table_insert(files, g_strdup(FILE_NAME), g_bytes_new_take(named, strlen(named)));
}
